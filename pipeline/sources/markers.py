"""What a row says about itself: that it was withdrawn, is a comment, is not safe for work, or is by a moderator."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any

from chiaroscuro.pipeline.files.entries import as_text, column_name

Fields = Mapping[str, Any]
NSFW_FLAGS = ("over_18", "over18", "nsfw", "is_nsfw")
_MODERATOR_FLAGS = ("stickied", "is_meta")
_FLAIRS = ("link_flair_text", "flair", "post_flair", "verdict", "judgement")
_META = re.compile(
    r"\W{0,3}(META\b|(?i:meta|mod post|announcement)\s?[\]):-])|(?i:.{0,40}\b(monthly|open) (open )?forum\b)"
)
_UNSET = re.compile(
    r"(?i)|0|0\.0|-1?|f|n|no|non|nein|false|falsch|faux|falso|none|null|nil|nan|nat|<?na>?|n/a|\\n|\[\]|\{\}|unknown"
    r"|not[ _-]?\w+|active|live|visible|available|present|public|published|ok|kept|intact|approved"
)

# A flag's name is one of these words with only small words around it, so that `urls_removed` is none.
_GONE = "removed|removal|deleted|deletion|withdrawn|retracted|purged|taken_?down|takedown"
_EITHER = "later|post|mods?|moderators?|admins?|reddit|user|author|op|date|time|flag"
_BEFORE = f"is|was|has|been|got|now|submission|self|selftext|body|text|content|meta|data|{_EITHER}"
_AFTER = f"by|at|on|since|utc|timestamp|status|type|reason|category|or|and|{_EITHER}"
_REMOVAL_FLAG = re.compile(rf"(?:(?:{_BEFORE})_?)*(?:{_GONE})(?:_?(?:{_AFTER}|{_GONE}))*|banned_(?:by|at_utc)")
_STATUS = re.compile(r"(?:\w+_)?(?:status|state|visibility|availability)")
_IS_GONE = re.compile(rf"(?:\w+_)?(?:{_GONE})(?:_\w+)?")
_NOT_ABOUT_THE_POST = re.compile(r"author|user|speaker|account|subreddit|comment|repl|media|preview")
# Reddit sets this to false on a post that is gone.
_INDEXABLE = "is_robot_indexable"

_PLACEHOLDER = re.compile(
    r"\W{0,3}(removed|deleted|redacted|overwritten)( by [\w ]{1,30})?\W{0,3}$"
    r"|\\?\[ ?(removed|deleted)\b[^\]\n]{0,80}\]",
    re.I,
)
_NOTICE = re.compile(
    r"\W*(sorry\W+|unfortunately\W+)?((this|the|your|original)( \w+)? )?"
    r"(post|comment|submission|content|text|thread)( content)? ((has|have) been |was |is |got )?(\w+ )?"
    r"(deleted|removed|overwritten|redacted|erased|wiped|scrubbed|anonymi[sz]ed|taken down|no longer available"
    r"|edited (in protest|to protest|out|by a script))"
    r"|\W*(deleted|removed|redacted|overwritten|edited) (in protest|to protest|for privacy|because of reddit)",
    re.I,
)
_LONGEST_NOTICE = 700
_REPOST = re.compile(r"\b(aita|wibta|re-?post\w*|again|short(er|ened)? version)\b", re.I)
_TOOL_HINTS = ("redact", "delete", "overwrit", "shreddit", "ereddicator", "nuke")
_TOOL = re.compile(
    r"mass (deleted|edited)( and anonymi[sz]ed)? (with|using)|(with|using|via|by) redact\b|power ?delete ?suite"
    r"|\bshreddit\b|ereddicator|nuke reddit history|reddit overwrite|overwritten by an? [\w -]{0,20}script"
)

_KIND = re.compile(r"(?:data|record|post|item|entry|content|row|object|text|source)?_?(?:type|kind)")
_PARENT = re.compile(r"parent(?:_?id)?|link_?id|(?:in_)?reply_?to(?:_id)?|comment_?id|is_?comment|is_?reply")
_POSTS_OWN_TEXT = re.compile(r"self_?text|(?:post|submission)_?(?:self_?text|body|text|content)")


def is_set(value: object) -> bool:
    return value is not None and value is not False and not _UNSET.fullmatch(as_text(value))


def any_set(fields: Fields, names: Iterable[str]) -> bool:
    return any(is_set(fields.get(name)) for name in names)


def removal_flags(fields: Fields, within: str = "") -> Iterator[tuple[str, bool]]:
    """Each column that is taken as a flag, nested ones too, and whether it marks this row as withdrawn."""
    for name in _matching(tuple(fields), _REMOVAL_FLAG):
        # A text with something removed from it is no flag.
        if not re.match("(self)?text|body|content", name) or " " not in as_text(fields[name]):
            yield within + name, is_set(fields[name])
    for name in _matching(tuple(fields), _STATUS):
        if not _NOT_ABOUT_THE_POST.match(name) and _IS_GONE.fullmatch(said := column_name(as_text(fields[name])[:40])):
            yield within + name, is_set(said)
    if _INDEXABLE in fields:
        yield within + _INDEXABLE, as_text(fields[_INDEXABLE]).lower() in ("false", "0")
    if isinstance(meta := fields.get("meta"), str) and meta.startswith("{"):
        # A table holds the nested part as text.
        fields = {"meta": dict(re.findall(r"""["'](\w+)["']: *["']?([^"',}]*)""", meta))}
    for name, inner in fields.items():
        if type(inner) is dict and inner and within.count(".") < 2 and not _NOT_ABOUT_THE_POST.search(name):
            yield from removal_flags({column_name(key): value for key, value in inner.items()}, f"{within}{name}.")


def is_notice(title: str, body: str) -> bool:
    """Whether the text is what Reddit, or a tool that overwrites posts, leaves in a post's place."""
    if _PLACEHOLDER.match(body) or _PLACEHOLDER.match(title) or body.endswith(("[removed]", "[deleted]")):
        return True
    if len(body) <= _LONGEST_NOTICE and _NOTICE.match(body) and not _REPOST.search(body):
        return True
    ends = f"{body[:200]}\n{body[-200:]}".lower()
    return any(hint in ends for hint in _TOOL_HINTS) and bool(_TOOL.search(ends))


def is_comment(fields: Fields) -> bool:
    names = tuple(fields)
    if any(
        as_text(fields[name]).lower() in ("t1", "more", "comment", "comments", "reply")
        for name in _matching(names, _KIND)
    ):
        return True
    # A table may set a post beside each of its comments.
    if any_set(fields, _matching(names, _POSTS_OWN_TEXT)):
        return False
    id = as_text(fields.get("id"))
    parents = [as_text(fields[name]) for name in _matching(names, _PARENT) if is_set(fields[name])]
    return (
        any(parent.removeprefix("t3_") != id.removeprefix("t3_") for parent in parents)
        or any(as_text(fields.get(name)).startswith("t1_") for name in ("id", "name"))
        or any(as_text(fields.get(name)).lower() in ("false", "0") for name in ("is_post", "is_submission"))
        or fields.get("title") == "Comment"
    )


def is_meta(fields: Fields, title: str) -> bool:
    by_moderator = as_text(fields.get("distinguished")).lower() in ("moderator", "admin")
    by_robot = as_text(fields.get("author")).lower() == "automoderator"
    flaired = any(re.match(r"(?i)meta\b|open forum", as_text(fields[name])) for name in _FLAIRS if name in fields)
    return by_moderator or by_robot or flaired or any_set(fields, _MODERATOR_FLAGS) or bool(_META.match(title))


@lru_cache(maxsize=512)
def _matching(names: tuple[str, ...], pattern: re.Pattern[str]) -> list[str]:
    return [name for name in names if len(name) < 50 and pattern.fullmatch(name)]

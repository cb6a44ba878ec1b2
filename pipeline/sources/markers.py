"""What a row says about itself: that it was withdrawn, is a comment, is not safe for work, or is by a moderator."""

import re
from collections.abc import Iterable, Iterator, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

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


class RemovalFlag(NamedTuple):
    column: str
    # Whether it marks this row as withdrawn.
    is_set: bool


def is_set(value: object) -> bool:
    """Tell whether a cell says yes. Anything does that is not a usual way to write no, or nothing."""
    if value is None or value is False:
        return False
    return not _UNSET.fullmatch(as_text(value))


def any_set(fields: Fields, names: Iterable[str]) -> bool:
    return any(is_set(fields.get(name)) for name in names)


def removal_flags(fields: Fields, within: str = "") -> Iterator[RemovalFlag]:
    """Yield each column that is taken as a flag of removal. `within` is the path to nested fields, such as "meta."."""
    names = tuple(fields)
    for name in _matching(names, _REMOVAL_FLAG):
        # A text with something removed from it is no flag.
        holds_text = re.match("(self)?text|body|content", name) and " " in as_text(fields[name])
        if not holds_text:
            yield RemovalFlag(within + name, is_set(fields[name]))
    for name in _matching(names, _STATUS):
        if _NOT_ABOUT_THE_POST.match(name):
            continue
        status = column_name(as_text(fields[name])[:40])
        if _IS_GONE.fullmatch(status):
            yield RemovalFlag(within + name, is_set(status))
    if _INDEXABLE in fields:
        yield RemovalFlag(within + _INDEXABLE, _is_false(fields[_INDEXABLE]))
    if within.count(".") < 2:
        yield from _nested_removal_flags(fields, within)


def _nested_removal_flags(fields: Fields, within: str) -> Iterator[RemovalFlag]:
    meta = fields.get("meta")
    if isinstance(meta, str) and meta.startswith("{"):
        # A table holds the nested part as text.
        fields = {**fields, "meta": dict(re.findall(r"""["'](\w+)["']: *["']?([^"',}]*)""", meta))}
    for name, inner in fields.items():
        if type(inner) is dict and inner and not _NOT_ABOUT_THE_POST.search(name):
            inner_fields = {column_name(key): value for key, value in inner.items()}
            yield from removal_flags(inner_fields, f"{within}{name}.")


def _is_false(value: object) -> bool:
    return as_text(value).lower() in ("false", "0")


def is_notice(title: str, body: str) -> bool:
    """Tell whether the text is what Reddit, or a tool that overwrites posts, leaves in a post's place."""
    if _PLACEHOLDER.match(body) or _PLACEHOLDER.match(title) or body.endswith(("[removed]", "[deleted]")):
        return True
    if len(body) <= _LONGEST_NOTICE and _NOTICE.match(body) and not _REPOST.search(body):
        return True
    ends = f"{body[:200]}\n{body[-200:]}".lower()
    return any(hint in ends for hint in _TOOL_HINTS) and bool(_TOOL.search(ends))


def is_comment(fields: Fields) -> bool:
    names = tuple(fields)
    for name in _matching(names, _KIND):
        if as_text(fields[name]).lower() in ("t1", "more", "comment", "comments", "reply"):
            return True
    # A table may set a post beside each of its comments.
    if any_set(fields, _matching(names, _POSTS_OWN_TEXT)):
        return False
    # Reddit's ids begin with t3_ for a post and t1_ for a comment. A post may be given as its own parent.
    id = as_text(fields.get("id")).removeprefix("t3_")
    for name in _matching(names, _PARENT):
        if is_set(fields[name]) and as_text(fields[name]).removeprefix("t3_") != id:
            return True
    if any(as_text(fields.get(name)).startswith("t1_") for name in ("id", "name")):
        return True
    if _is_false(fields.get("is_post")) or _is_false(fields.get("is_submission")):
        return True
    return fields.get("title") == "Comment"


def is_nsfw(fields: Fields, title: str) -> bool:
    return any_set(fields, NSFW_FLAGS) or bool(re.search(r"\bNSFW\b", title))


def is_meta(fields: Fields, title: str) -> bool:
    """Tell whether a post is a moderator's, or is about the forum itself."""
    if as_text(fields.get("distinguished")).lower() in ("moderator", "admin"):
        return True
    if as_text(fields.get("author")).lower() == "automoderator":
        return True
    for name in _FLAIRS:
        if name in fields and re.match(r"(?i)meta\b|open forum", as_text(fields[name])):
            return True
    return any_set(fields, _MODERATOR_FLAGS) or bool(_META.match(title))


@lru_cache(maxsize=512)
def _matching(names: tuple[str, ...], pattern: re.Pattern[str]) -> list[str]:
    return [name for name in names if len(name) < 50 and pattern.fullmatch(name)]

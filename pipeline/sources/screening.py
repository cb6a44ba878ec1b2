"""Turn a record into a clean post, or give the reason why it is left out."""

import re
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Ingest
from chiaroscuro.pipeline.files.entries import MAX_RECORD, Entry, as_text, too_large
from chiaroscuro.pipeline.records import Post
from chiaroscuro.pipeline.sources.cleaning import clean, without_afterwords
from chiaroscuro.pipeline.sources.columns import Columns
from chiaroscuro.pipeline.support.phrases import Phrases, words_of
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.lexicon import Words
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.taxonomy.yaml_file import load_yaml, suggestion

# Reddit's own limit on a post.
MAX_BODY = 40_000
MIN_BODY_WORDS = 5
MIN_ENGLISH_SHARE = 0.12
_PLACEHOLDER = re.compile(r"\W{0,3}(removed|deleted)( by \w+)?\W{0,3}$|\\?\[ ?(removed|deleted)\b[^\]\n]{0,80}\]", re.I)
_META = re.compile(
    r"\W{0,3}(META\b|(?i:meta|mod post|announcement)\s?[\]):-])|(?i:.{0,40}\b(monthly|open) (open )?forum\b)"
)
_REMOVED_FLAGS = ("removed", "deleted", "is_removed", "is_deleted", "removed_by_category", "removed_by", "was_removed")
_NSFW_FLAGS = ("over_18", "over18", "nsfw", "is_nsfw")
_MODERATOR_FLAGS = ("stickied", "is_meta")
_FLAIRS = ("link_flair_text", "flair", "post_flair", "verdict", "judgement")
_UNSET = {"", "0", "0.0", "false", "f", "no", "n", "none", "null", "nan", "na", "n/a", "-", "falsch", "faux", "falso"}


class _Filters(Record):
    topics: dict[str, tuple[str, ...]]
    english: Words


class Screen:
    def __init__(self, settings: Ingest) -> None:
        filters = load_yaml(Path(__file__).with_name("filters.yaml"), _Filters)
        for topic in set(settings.exclude_topics) - filters.topics.keys():
            raise InputError(
                f"ingest.exclude_topics: unknown topic '{topic}'. {suggestion(topic, list(filters.topics))}"
            )
        self._settings, self._english = settings, filters.english
        self._subreddits = {_subreddit(name) for name in settings.subreddits}
        topics = {topic: filters.topics[topic] for topic in settings.exclude_topics}
        self._excluded = Phrases(topics | {"excluded_term": settings.exclude_terms})

    def post_or_reason(self, entry: Entry, columns: Columns) -> Post | str:
        fields = entry.fields
        if self._subreddits and "subreddit" in fields and _subreddit(fields["subreddit"]) not in self._subreddits:
            return "other_subreddit"
        if fields.get("kind") in ("t1", "more"):
            return "comment"
        title, body = as_text(fields.get(columns.title or "")), as_text(fields.get(columns.body))
        parents = fields.get("crosspost_parent_list")
        if not body and isinstance(parents, list) and parents and isinstance(parents[0], dict):
            body = as_text(parents[0].get("selftext"))
            fields = fields | {flag: parents[0][flag] for flag in _NSFW_FLAGS if parents[0].get(flag)}
        if len(title) + len(body) > MAX_RECORD:
            raise too_large(entry.place)
        title, body = clean(title[:MAX_BODY]), clean(body[:MAX_BODY])
        fused_placeholder = body.endswith(("[removed]", "[deleted]"))
        if (
            _flagged(fields, _REMOVED_FLAGS)
            or _PLACEHOLDER.match(body)
            or _PLACEHOLDER.match(title)
            or fused_placeholder
        ):
            return "removed"
        if self._is_meta(fields, title or body):
            return "meta"
        if not self._settings.keep_nsfw and (_flagged(fields, _NSFW_FLAGS) or re.search(r"\bNSFW\b", title)):
            return "nsfw"
        story = without_afterwords(body)
        return self._fault(title, story, body) or Post(
            id=digest(words_of(story)),
            title=title,
            body=story,
            origin=entry.place.rpartition("/")[2].encode(errors="replace").decode(),
            external_id=as_text(fields.get(columns.id or ""))[:100].encode(errors="replace").decode() or None,
        )

    def _is_meta(self, fields: dict[str, Any], title: str) -> bool:
        by_moderator = as_text(fields.get("distinguished")).lower() in ("moderator", "admin")
        by_robot = as_text(fields.get("author")).lower() == "automoderator"
        flaired = any(re.match(r"(?i)meta\b|open forum", as_text(fields.get(flair))) for flair in _FLAIRS)
        return by_moderator or by_robot or flaired or _flagged(fields, _MODERATOR_FLAGS) or bool(_META.match(title))

    def _fault(self, title: str, story: str, whole_body: str) -> str | None:
        if not story:
            return "empty"
        own = words_of(story)
        words = words_of(title) + own
        # Scripts that put no spaces between words would otherwise count as short.
        unspaced = len(story) > 40 and sum(map(str.isascii, story[:200])) < len(story[:200]) / 2
        if not unspaced and (len(words) < self._settings.min_words or len(own) < MIN_BODY_WORDS):
            return "too_short"
        if sum(word in self._english for word in own) < MIN_ENGLISH_SHARE * max(len(own), 1):
            return "not_english"
        return next(iter(self._excluded.groups_in(words + words_of(whole_body[len(story) :]))), None)


def _flagged(fields: dict[str, Any], flags: tuple[str, ...]) -> bool:
    return any(as_text(fields[flag]).lower() not in _UNSET for flag in flags if flag in fields)


def _subreddit(name: object) -> str:
    return str(name).lower().rpartition("/")[2]

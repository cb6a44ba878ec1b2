"""Turn a record into a clean post, and give the reason if it is left out."""

import re
from itertools import product
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Ingest
from chiaroscuro.pipeline.files.entries import MAX_RECORD, Entry, as_text, too_large
from chiaroscuro.pipeline.records import Post
from chiaroscuro.pipeline.sources import markers
from chiaroscuro.pipeline.sources.afterwords import without_afterwords
from chiaroscuro.pipeline.sources.cleaning import clean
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
_AUTHORS = ("author", "author_name", "username", "user_name", "user", "speaker")


class _Filters(Record):
    topics: dict[str, tuple[str, ...]]
    harmless: tuple[str, ...]
    english: Words


class Screened(NamedTuple):
    place: str
    post: Post
    # The cleaned text with its edits and updates, and the length of the text as it was read.
    whole: str
    length: int
    # Why it is left out, if it is.
    reason: str | None


class Screen:
    def __init__(self, settings: Ingest) -> None:
        filters = load_yaml(Path(__file__).with_name("filters.yaml"), _Filters)
        for topic in set(settings.exclude_topics) - filters.topics.keys():
            raise InputError(
                f"ingest.exclude_topics: unknown topic '{topic}'. {suggestion(topic, list(filters.topics))}"
            )
        self._settings, self._english = settings, filters.english
        self._subreddits = {_subreddit(name) for name in settings.subreddits}
        topics = {topic: _spelt_out(filters.topics[topic]) for topic in settings.exclude_topics}
        self._excluded = Phrases(topics | {"excluded_term": settings.exclude_terms})
        self._harmless = re.compile(rf"\b(?:{'|'.join(filters.harmless)})\b")
        # The columns that were taken as removal flags, each with the number of rows that it marked.
        self.flags: dict[str, int] = {}

    def not_a_post(self, entry: Entry) -> str | None:
        """What can be told before the columns are chosen, so that such rows have no say in the choice."""
        fields = entry.fields
        if self._subreddits and "subreddit" in fields and _subreddit(fields["subreddit"]) not in self._subreddits:
            return "other_subreddit"
        return "comment" if markers.is_comment(fields) else None

    def screened(self, entry: Entry, columns: Columns, is_alone: bool) -> Screened:
        """`is_alone` says that its file holds no other post."""
        fields, flags = entry.fields, [*markers.removal_flags(entry.fields)]
        title, raw = as_text(fields.get(columns.title or "")), as_text(fields.get(columns.body))
        parents = fields.get("crosspost_parent_list")
        if not raw and isinstance(parents, list) and parents and isinstance(parents[0], dict):
            raw = as_text(parents[0].get("selftext"))
            fields = fields | {flag: parents[0][flag] for flag in markers.NSFW_FLAGS if parents[0].get(flag)}
            flags += markers.removal_flags(parents[0])
        if len(title) + len(raw) > MAX_RECORD:
            raise too_large(entry.place)
        for name, is_set in flags:
            self.flags[name] = self.flags.get(name, 0) + is_set
        title, whole = clean(title[:MAX_BODY]), clean(raw[:MAX_BODY])
        story = without_afterwords(whole)
        words = words_of(story)
        if any(is_set for _, is_set in flags) or markers.is_notice(title, whole):
            reason: str | None = "removed"
        elif markers.is_meta(fields, title or whole):
            reason = "meta"
        elif not self._settings.keep_nsfw and (
            markers.any_set(fields, markers.NSFW_FLAGS) or re.search(r"\bNSFW\b", title)
        ):
            reason = "nsfw"
        else:
            reason = self._fault(title, story, words)
        external_id = as_text(fields.get(columns.id or ""))[:100].encode(errors="replace").decode() or None
        post = Post(id=digest(words), title=title, body=story, origin=_origin(entry, is_alone), external_id=external_id)
        return Screened(entry.place, post, whole, len(raw), reason)

    def _fault(self, title: str, story: str, own: list[str]) -> str | None:
        if not story:
            return "empty"
        words = words_of(title) + own
        # Scripts that put no spaces between words would otherwise count as short.
        unspaced = len(story) > 40 and sum(map(str.isascii, story[:200])) < len(story[:200]) / 2
        if not unspaced and (len(words) < self._settings.min_words or len(own) < MIN_BODY_WORDS):
            return "too_short"
        if sum(word in self._english for word in own) < MIN_ENGLISH_SHARE * max(len(own), 1):
            return "not_english"
        if not (found := self._excluded.groups_in(words)):
            return None
        meant = self._excluded.groups_in(self._harmless.sub("_", " ".join(words)).split())
        return next((name for name in found if name in meant or name == "excluded_term"), None)


def _spelt_out(phrases: tuple[str, ...]) -> list[str]:
    return [" ".join(words) for one in phrases for words in product(*(word.split("|") for word in one.split()))]


def _origin(entry: Entry, is_alone: bool) -> str:
    """Where the post was read, less its author. Downloaders put that in the name of a post's or a user's file."""
    if is_alone:
        return "a file of its own"
    origin = re.sub(r"(?i)^(u|user)[_-][^,.]+", "[user]", entry.place.rpartition("/")[2])
    for name in _AUTHORS:
        if len(author := as_text(entry.fields.get(name))) > 2 and author.lower() in origin.lower():
            origin = re.sub(re.escape(author), "[user]", origin, flags=re.I)
    return origin.encode(errors="replace").decode()


def _subreddit(name: object) -> str:
    return str(name).lower().rpartition("/")[2]

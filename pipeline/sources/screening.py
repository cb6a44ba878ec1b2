"""Turn a record into a clean post, and give the reason if it is left out."""

import re
from itertools import product
from pathlib import Path
from typing import Any, NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Ingest
from chiaroscuro.pipeline.files.entries import MAX_RECORD, Entry, as_text, is_review_row, too_large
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
CHARACTERS_FOR_LANGUAGE = 400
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
        for topic in settings.exclude_topics:
            if topic not in filters.topics:
                raise InputError(
                    f"ingest.exclude_topics: unknown topic '{topic}'. {suggestion(topic, list(filters.topics))}"
                )
        self._settings = settings
        self._english = filters.english
        self._subreddits = {_subreddit(name) for name in settings.subreddits}
        topics = {topic: _spelt_out(filters.topics[topic]) for topic in settings.exclude_topics}
        self._excluded = Phrases(topics | {"excluded_term": settings.exclude_terms})
        self._harmless = re.compile(rf"\b(?:{'|'.join(filters.harmless)})\b")
        # The columns that were taken as removal flags, each with the number of rows that it marked.
        self.flags: dict[str, int] = {}

    def not_a_post(self, entry: Entry) -> str | None:
        """Return the reason if a row is no post of the wanted kind. It then has no say in the columns."""
        fields = entry.fields
        if self._subreddits and "subreddit" in fields and _subreddit(fields["subreddit"]) not in self._subreddits:
            return "other_subreddit"
        if is_review_row(fields):
            return "review_sheet"
        return "comment" if markers.is_comment(fields) else None

    def screened(self, entry: Entry, columns: Columns, is_alone: bool) -> Screened:
        """Clean a record into a post, and judge it. `is_alone` says that its file holds no other post."""
        fields = entry.fields
        flags = list(markers.removal_flags(fields))
        raw_title = as_text(fields.get(columns.title or ""))
        raw_body = columns.text_of(entry)
        original = _crossposted(fields)
        if not raw_body and original is not None:
            raw_body = as_text(original.get("selftext"))
            fields = fields | {name: original[name] for name in markers.NSFW_FLAGS if original.get(name)}
            flags += markers.removal_flags(original)
        if len(raw_title) + len(raw_body) > MAX_RECORD:
            raise too_large(entry.place)
        self._count_flags(flags)

        title = clean(raw_title[:MAX_BODY])
        whole = clean(raw_body[:MAX_BODY])
        story = without_afterwords(whole)
        words = words_of(story)
        reason = self._reason_in_markers(fields, flags, title, whole) or self._reason_in_text(title, story, words)
        external_id = _storable(as_text(fields.get(columns.id or ""))[:100]) or None
        post = Post(id=digest(words), title=title, body=story, origin=_origin(entry, is_alone), external_id=external_id)
        return Screened(entry.place, post, whole, len(raw_body), reason)

    def _count_flags(self, flags: list[markers.RemovalFlag]) -> None:
        for flag in flags:
            self.flags.setdefault(flag.column, 0)
            if flag.is_set:
                self.flags[flag.column] += 1

    def _reason_in_markers(
        self, fields: markers.Fields, flags: list[markers.RemovalFlag], title: str, whole: str
    ) -> str | None:
        if any(flag.is_set for flag in flags) or markers.is_notice(title, whole):
            return "removed"
        if markers.is_meta(fields, title or whole):
            return "meta"
        if not self._settings.keep_nsfw and markers.is_nsfw(fields, title):
            return "nsfw"
        return None

    def _reason_in_text(self, title: str, story: str, story_words: list[str]) -> str | None:
        if not story:
            return "empty"
        words = words_of(title) + story_words
        min_words = self._settings.min_words
        has_few_words = len(words) < min_words or len(story_words) < min(min_words, MIN_BODY_WORDS)
        if has_few_words and not _may_be_unspaced(story):
            return "too_short"
        english_words = sum(1 for word in story_words if word in self._english)
        if english_words < MIN_ENGLISH_SHARE * max(len(story_words), 1) and not _is_terse_english(story, story_words):
            return "not_english"
        return self._excluded_topic(words)

    def _excluded_topic(self, words: list[str]) -> str | None:
        """Return the first excluded topic in these words. An idiom excuses a topic, but no term of the user's."""
        mentioned = self._excluded.groups_in(words)
        if not mentioned:
            return None
        without_idioms = self._harmless.sub("_", " ".join(words)).split()
        meant = self._excluded.groups_in(without_idioms)
        for topic in mentioned:
            if topic in meant or topic == "excluded_term":
                return topic
        return None


def _crossposted(fields: markers.Fields) -> dict[str, Any] | None:
    """Return the fields of the post that this one is a crosspost of, if it is one."""
    parents = fields.get("crosspost_parent_list")
    if isinstance(parents, list) and parents and isinstance(parents[0], dict):
        return parents[0]
    return None


def _is_terse_english(story: str, words: list[str]) -> bool:
    """Ask a classifier about a text with few of the common English words. It is too slow to ask about all."""
    import py3langid

    if len(words) < MIN_BODY_WORDS:
        return story.isascii()  # It is too short to tell.
    language, _ = py3langid.classify(story[:CHARACTERS_FOR_LANGUAGE])
    return bool(language == "en")


def _may_be_unspaced(story: str) -> bool:
    """Tell whether a text may be in a script with no spaces between words, which would make it count as short."""
    opening = story[:200]
    ascii_characters = sum(1 for character in opening if character.isascii())
    return len(story) > 40 and ascii_characters < len(opening) / 2


def _spelt_out(phrases: tuple[str, ...]) -> list[str]:
    """Expand the alternatives in phrases, so that "sexual|sex abuse" gives two."""
    spelt_out = []
    for phrase in phrases:
        alternatives = [word.split("|") for word in phrase.split()]
        spelt_out += [" ".join(words) for words in product(*alternatives)]
    return spelt_out


def _origin(entry: Entry, is_alone: bool) -> str:
    """Say where the post was read, less its author. Downloaders put that in the name of a post's or a user's file."""
    if is_alone:
        return "a file of its own"
    _, _, origin = entry.place.rpartition("/")
    origin = re.sub(r"(?i)^(u|user)[_-][^,.]+", "[user]", origin)
    for column in _AUTHORS:
        author = as_text(entry.fields.get(column))
        if len(author) > 2 and author.lower() in origin.lower():
            origin = re.sub(re.escape(author), "[user]", origin, flags=re.I)
    return _storable(origin)


def _storable(text: str) -> str:
    """Replace lone surrogates, which SQLite refuses."""
    return text.encode(errors="replace").decode()


def _subreddit(name: object) -> str:
    return str(name).lower().rpartition("/")[2]

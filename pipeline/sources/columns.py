"""Which columns hold a post's text, title and id."""

import re
from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from statistics import mean
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.entries import Entry, as_text, column_name

_BODY = re.compile(
    r"(\d+_)?((post|submission|story|original|full|raw|main|reddit|aita)_?)?"
    r"(self_?text|body|text|content|prompt|story|post|submission|narrative|description|message|document|situation)(_html)?"
)
_TITLE = re.compile(r"((post|submission|story|thread)_?)?(title|headline|subject)")
_PART = re.compile(r"(\w*(?:sent|sentence|part|para|paragraph|line|text|story))_?(\d{1,3})")
_IDS = ("id", "post_id", "submission_id", "reddit_id")
PROSE_CHARACTERS = 80


class _UsualNames:
    """Every name that a column of texts or of titles usually has."""

    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and _is_usual(name)


@lru_cache(maxsize=1024)
def _is_usual(name: str) -> bool:
    """This is asked for the same few names on every line of a dump."""
    return bool(_BODY.fullmatch(name) or _TITLE.fullmatch(name) or _PART.fullmatch(name))


USUAL_NAMES = _UsualNames()


class Columns(NamedTuple):
    # Several if a story is split over them.
    body: tuple[str, ...]
    title: str | None
    id: str | None

    def __str__(self) -> str:
        title = f"title from '{self.title}'" if self.title else "no title"
        names = ", ".join(f"'{column}'" for column in self.body)
        return f"text from {'columns' if len(self.body) > 1 else 'column'} {names}, {title}"

    def text_of(self, entry: Entry) -> str:
        return " ".join(filter(None, (as_text(entry.fields.get(column)) for column in self.body)))


def choose(sample: Sequence[Entry], name: str, body: Sequence[str], title: str | None) -> Columns:
    """Choose the columns that the user named, or else by their names, or else by what they hold."""
    columns = _texts_by_column(sample)
    for given in (*body, title):
        if given and column_name(given) not in columns:
            raise InputError(f"{name}: there is no column '{given}'. Use one of: {', '.join(list(columns)[:40])}.")
    title_column = column_name(title) if title else _title_by_name(columns)
    body_columns = tuple(map(column_name, body)) or _body(_without(columns, title_column), name)
    if title_column is None and len(body_columns) == 1 and body_columns[0] not in USUAL_NAMES:
        title_column = _title_by_content(_without(columns, body_columns[0]))
    id_column = next((column for column in _IDS if column in columns), None)
    return Columns(body_columns, title_column, id_column)


def _texts_by_column(sample: Sequence[Entry]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for entry in sample:
        for column, value in entry.fields.items():
            texts = columns.setdefault(column, [])
            text = "" if isinstance(value, list | dict) else as_text(value)
            if text not in ("", "[removed]", "[deleted]"):
                texts.append(text)
    return columns


def _without(columns: dict[str, list[str]], left_out: str | None) -> dict[str, list[str]]:
    return {column: texts for column, texts in columns.items() if column != left_out}


def _body(columns: dict[str, list[str]], name: str) -> tuple[str, ...]:
    """Return the columns that hold the posts' text. It is an error if none can, or if there is a choice."""
    candidates = _body_candidates(columns)
    series = _numbered_series(columns)
    if len(series) == 1 and set(candidates) <= set(series[0]):
        return series[0]
    if len(candidates) == 1:
        return (candidates[0],)
    if candidates:
        options = " or ".join(f"'{column}'" for column in candidates)
        raise InputError(
            f"{name}: the post's text could be in column {options}. Choose with --body-column, or repeat that to join "
            "several."
        )
    if series:
        flags = " ".join(f"--body-column {column}" for column in max(series, key=len))
        raise InputError(f"{name}: a story seems to be split over columns. Name them in order, as in: {flags}")
    present = ", ".join(list(columns)[:20]) or "none"
    raise InputError(f"{name}: no column holds the text of posts (found: {present}). Name it with --body-column.")


def _numbered_series(columns: dict[str, list[str]]) -> list[tuple[str, ...]]:
    """Return each run of columns of text such as sentence1, sentence2 and sentence3."""
    by_stem: dict[str, dict[int, str]] = defaultdict(dict)
    for column, texts in columns.items():
        numbered = _PART.fullmatch(column)
        if numbered and _mean_text_length(texts):
            by_stem[numbered[1]][int(numbered[2])] = column
    return [tuple(parts[number] for number in sorted(parts)) for parts in by_stem.values() if len(parts) > 1]


def _body_candidates(columns: dict[str, list[str]]) -> list[str]:
    if "selftext" in columns:
        return ["selftext"]
    length = {column: _mean_text_length(texts) for column, texts in columns.items()}
    named = [column for column in columns if _BODY.fullmatch(column) and not _is_html_copy(column, columns)]
    if named:
        prose = [column for column in named if length[column] >= PROSE_CHARACTERS]
        return _without_copies(prose, columns) or named
    least_length = max(PROSE_CHARACTERS, max(length.values(), default=0) / 3)
    prose = [column for column in columns if length[column] >= least_length]
    prose = [column for column in prose if not re.search("comment|reply|sentence", column)]
    return _without_copies(prose, columns)


def _is_html_copy(column: str, columns: dict[str, list[str]]) -> bool:
    return column.endswith("_html") and column.removesuffix("_html") in columns


def _without_copies(candidates: list[str], columns: dict[str, list[str]]) -> list[str]:
    """Of the candidates that hold the same texts, keep the first one's name, in the last one's place."""
    by_content: dict[tuple[str, ...], str] = {}
    for column in reversed(candidates):
        by_content[tuple(columns[column])] = column
    return list(reversed(by_content.values()))


def _title_by_name(columns: dict[str, list[str]]) -> str | None:
    return next((column for column in columns if _TITLE.fullmatch(column)), None)


def _title_by_content(columns: dict[str, list[str]]) -> str | None:
    """Of the columns of short, varied texts, return the one with the most questions, such as "AITA for ...?"."""
    questions = {}
    for column, texts in columns.items():
        if 12 <= _mean_text_length(texts) <= 300 and len(set(texts)) > 0.8 * len(texts):
            questions[column] = sum(1 for text in texts if "ITA" in text or "?" in text)
    return max(questions, key=lambda column: questions[column], default=None)


def _mean_text_length(texts: list[str]) -> float:
    """Return the mean length of a column's cells, or 0 unless most of them hold several words."""
    with_words = sum(1 for text in texts if re.search(r"[^\W\d] [^\W\d]+ ", text))
    return mean(map(len, texts)) if with_words > len(texts) / 2 else 0

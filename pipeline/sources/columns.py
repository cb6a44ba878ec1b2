"""Which columns hold a post's text, title and id."""

import re
from collections.abc import Sequence
from statistics import mean
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.entries import Entry, as_text, column_name

_BODY = re.compile(
    r"(\d+_)?((post|submission|story|original|full|raw|main|reddit|aita)_?)?"
    r"(self_?text|body|text|content|prompt|story|post|submission|narrative|description|message|document|situation)(_html)?"
)
_TITLE = re.compile(r"((post|submission|story|thread)_?)?(title|headline|subject)")
_IDS = ("id", "post_id", "submission_id", "reddit_id")
PROSE_CHARACTERS = 80


class _UsualNames:
    def __contains__(self, name: object) -> bool:
        return isinstance(name, str) and bool(_BODY.fullmatch(name) or _TITLE.fullmatch(name))


USUAL_NAMES = _UsualNames()


class Columns(NamedTuple):
    body: str
    title: str | None
    id: str | None

    def __str__(self) -> str:
        return f"text from column '{self.body}', " + (f"title from '{self.title}'" if self.title else "no title")


def choose(sample: Sequence[Entry], name: str, body: str | None, title: str | None) -> Columns:
    """By the user's word, or else by name, or else by content."""
    columns: dict[str, list[str]] = {}
    for entry in sample:
        for column, value in entry.fields.items():
            text = "" if isinstance(value, list | dict) else as_text(value)
            columns.setdefault(column, []).extend([text] if text and text not in ("[removed]", "[deleted]") else [])
    for given in filter(None, (body, title)):
        if column_name(given) not in columns:
            raise InputError(f"{name}: there is no column '{given}'. Use one of: {', '.join(list(columns)[:40])}.")
    title = column_name(title) if title else next((column for column in columns if _TITLE.fullmatch(column)), None)
    others = {column: texts for column, texts in columns.items() if column != title}
    body = column_name(body) if body else _body(others, name)
    if title is None and body not in USUAL_NAMES:
        title = _title_by_content({column: texts for column, texts in columns.items() if column != body})
    return Columns(body, title, next((column for column in _IDS if column in columns), None))


def _body(columns: dict[str, list[str]], name: str) -> str:
    if "selftext" in columns:
        return "selftext"
    length = {column: mean(map(len, texts)) if _is_text(texts) else 0 for column, texts in columns.items()}
    named = [c for c in columns if _BODY.fullmatch(c) and not (c.endswith("_html") and c[:-5] in columns)]
    prose = [column for column in named if length[column] >= PROSE_CHARACTERS]
    if not prose and len(named) == 1:
        return named[0]
    if not named:
        longest = max(length.values(), default=0)
        prose = [column for column in columns if length[column] >= max(PROSE_CHARACTERS, longest / 3)]
        prose = [column for column in prose if not re.search("comment|reply|sentence", column)]
    distinct = list({tuple(columns[column]): column for column in reversed(prose)}.values())[::-1]
    if len(distinct) == 1:
        return distinct[0]
    if candidates := distinct or named:
        options = " or ".join(f"'{column}'" for column in candidates)
        raise InputError(f"{name}: the post's text could be in column {options}. Choose with --body-column.")
    found = ", ".join(list(columns)[:20]) or "none"
    raise InputError(f"{name}: no column holds the text of posts (found: {found}). Name it with --body-column.")


def _title_by_content(columns: dict[str, list[str]]) -> str | None:
    titles = [
        column
        for column, texts in columns.items()
        if _is_text(texts) and 12 <= mean(map(len, texts)) <= 300 and len(set(texts)) > 0.8 * len(texts)
    ]
    return max(titles, key=lambda column: sum("ITA" in t or "?" in t for t in columns[column]), default=None)


def _is_text(texts: list[str]) -> bool:
    return sum(bool(re.search(r"[^\W\d] [^\W\d]+ ", text)) for text in texts) > len(texts) / 2

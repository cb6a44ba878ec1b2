"""Words with their places, read the same way whatever the case, quotes and hyphens."""

import gzip
import json
import pkgutil
import re
import unicodedata
from collections.abc import Container
from functools import cache, lru_cache
from typing import NamedTuple

STRAIGHT_QUOTES = str.maketrans("‘’‚‛ʼ′´`“”„‟″", "''''''''\"\"\"\"\"")
INVISIBLE = "\u00ad\u200b\u200c\u200d\u2060\ufeff"
_LETTER = rf"(?:[^\W_]|[\u0300-\u036f{INVISIBLE}])"
# Hyphens, underscores and apostrophes part words, except in "'s" and "can't".
_TOKEN = re.compile(rf"(?<=\w)'[sS]\b|{_LETTER}+(?:'[tT]\b)?|[^\w\s'\-\u2010\u2011]")
# The same for plain ASCII, which is nearly all text and matches much faster.
_ASCII_WORD = re.compile(r"[A-Za-z0-9]+(?:'[tT]\b)?|(?<=\w)'[sS]\b")
_ASCII_TOKEN = re.compile(rf"{_ASCII_WORD.pattern}|[^\w\s'-]")
_DROP_INVISIBLE = dict.fromkeys(map(ord, INVISIBLE))


class Token(NamedTuple):
    word: str  # in lower case
    text: str
    start: int
    end: int

    @property
    def capitalised(self) -> bool:
        return self.text[0].isupper()


@lru_cache(maxsize=512)
def tokenize(text: str) -> tuple[Token, ...]:
    if text.isascii():
        return tuple([Token(m[0].lower(), m[0], *m.span()) for m in _ASCII_TOKEN.finditer(text)])
    return tuple(
        Token(unicodedata.normalize("NFKC", m[0].translate(_DROP_INVISIBLE)).lower() or m[0], m[0], *m.span())
        for m in _TOKEN.finditer(text.translate(STRAIGHT_QUOTES))
    )


@lru_cache(maxsize=512)
def words(text: str) -> tuple[str, ...]:
    """The lower-case words of a text, without punctuation."""
    if text.isascii():
        return tuple(_ASCII_WORD.findall(text.lower()))
    return tuple([token.word for token in tokenize(text) if token.word[-1].isalnum()])


@lru_cache(maxsize=64)
def union(*lists: frozenset[str]) -> frozenset[str]:
    """Word lists are joined once, and not for every token."""
    return frozenset().union(*lists)


def shared_run(text: str, source: str, length: int) -> str | None:
    """The first run of `length` words that the text has in common with the source."""
    own, others = _plain_words(text), f" {' '.join(_plain_words(source))} "
    runs = (" ".join(own[i : i + length]) for i in range(len(own) - length + 1))
    return next((run for run in runs if f" {run} " in others), None)


def _plain_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


@cache
def dictionary() -> Container[str]:
    """pyspellchecker's English words. Its own loader also builds tables that we never use, at four times the cost."""
    return frozenset(json.loads(gzip.decompress(pkgutil.get_data("spellchecker", "resources/en.json.gz") or b"")))

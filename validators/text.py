"""Words with their places, read the same way whatever the case, quotes and hyphens."""

import re
import unicodedata
from collections.abc import Container, Sequence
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

    @property
    def span(self) -> tuple[int, int]:
        return self.start, self.end


@lru_cache(maxsize=512)
def tokenize(text: str) -> tuple[Token, ...]:
    """Return the words and the punctuation marks of a text."""
    if text.isascii():
        return tuple([Token(match[0].lower(), match[0], *match.span()) for match in _ASCII_TOKEN.finditer(text)])
    matches = _TOKEN.finditer(text.translate(STRAIGHT_QUOTES))
    return tuple([Token(_normalised(match[0]), match[0], *match.span()) for match in matches])


def _normalised(text: str) -> str:
    """Return a token's plain lower-case form. One that is wholly invisible stays as it is, so that none is empty."""
    return unicodedata.normalize("NFKC", text.translate(_DROP_INVISIBLE)).lower() or text


def word_at(tokens: Sequence[Token], index: int) -> str:
    """Return the word at this index, or an empty string before the first token and after the last."""
    return tokens[index].word if 0 <= index < len(tokens) else ""


def tokens_in(span: str, text: str) -> list[int]:
    """Return the indexes of the text's tokens that start inside the first occurrence of the span."""
    start = text.find(span)
    if start < 0:
        return []
    end = start + len(span)
    return [index for index, token in enumerate(tokenize(text)) if start <= token.start < end]


@lru_cache(maxsize=512)
def words(text: str) -> tuple[str, ...]:
    """Return the lower-case words of a text, without punctuation."""
    if text.isascii():
        return tuple(_ASCII_WORD.findall(text.lower()))
    return tuple([token.word for token in tokenize(text) if token.word[-1].isalnum()])


@lru_cache(maxsize=64)
def union(*lists: frozenset[str]) -> frozenset[str]:
    """Join word lists. The result is cached, since the same lists are asked for at every token."""
    return frozenset().union(*lists)


def shared_run(text: str, source: str, length: int) -> str | None:
    """Return the first run of `length` words that the text has in common with the source."""
    text_words = _plain_words(text)
    padded_source = f" {' '.join(_plain_words(source))} "
    for start in range(len(text_words) - length + 1):
        run = " ".join(text_words[start : start + length])
        if f" {run} " in padded_source:
            return run
    return None


def _plain_words(text: str) -> list[str]:
    return re.findall(r"\w+", text.lower())


@cache
def dictionary() -> Container[str]:
    """pyspellchecker's English words, in lower case."""
    from spellchecker import SpellChecker

    return frozenset(SpellChecker(language="en").word_frequency.keys())


# The dictionary is American. These turn a British spelling into its own.
_BRITISH = [
    (re.compile(british), american)
    for british, american in (
        (r"(?<=[iy])s(?=e|ing|ation)", "z"),  # realise
        (r"(?<=\w\w)our", "or"),  # colour
        (r"(?<=[bt])re(?=s?$)", "er"),  # centre
        (r"ll(?=ed|ing|er|or)", "l"),  # travelled
        (r"ence(?=s?$)", "ense"),  # defence
        (r"[ao]e(?=\w)", "e"),  # paediatric
    )
]


def american_spellings(word: str) -> list[str]:
    """Return the dictionary's words that this one may be the British spelling of."""
    spellings = (british.sub(american, word) for british, american in _BRITISH)
    return [spelling for spelling in spellings if spelling != word and spelling in dictionary()]


def is_english_word(word: str) -> bool:
    return word in dictionary() or bool(american_spellings(word))

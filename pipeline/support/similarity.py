"""Find near-duplicates in about linear time: MinHash bands propose a few candidates, and rapidfuzz decides."""

import re
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz import fuzz

BANDS = 12
ROWS = 3
# A band that very many texts share marks a common phrase and not a copy. Reading only its latest
# members is what keeps the cost linear.
BAND_LIMIT = 12
CANDIDATES = 12
NEAR_DUPLICATE = 88
# How alike two ways must be, on 0 to 100, to count as one.
SAME_WAY = 75
_EMPTY_WORDS = frozenset(
    {"a", "an", "the", "of", "to", "in", "on", "for", "by", "is", "are", "they", "their", "them", "someone", "that"}
)
_WORD = re.compile(r"\w+")
_ARTICLES = ("the", "a", "an")
# One for each of MinHash's hash functions.
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, 2 * i + 1, 2**64) for i in range(BANDS * ROWS)], dtype=np.uint64)


def gist(sentence: str, roles: Iterable[str]) -> str:
    """Return a sentence without its people's names or roles, since other people do not make another scene."""
    left_out = set(_ARTICLES)
    for role in roles:
        left_out.update(_WORD.findall(role.lower()))
    return " ".join(word for word in _WORD.findall(sentence.lower()) if word not in left_out)


def bands(words: Sequence[str]) -> list[int]:
    """Return a text's band hashes. Texts with mostly the same word pairs are likely to share one."""
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, words or [""])), dtype=np.uint64)
    pairs = (hashes[:-1] << np.uint64(32)) | hashes[1:] if len(hashes) > 1 else hashes
    # The bits are mixed, since a multiplication alone carries them only upward.
    pairs = (pairs ^ (pairs >> np.uint64(29))) * _MULTIPLIERS[0]
    pairs = pairs ^ (pairs >> np.uint64(32))
    min_hashes = (pairs[:, None] * _MULTIPLIERS).min(axis=0)
    band_hashes = (min_hashes * _MULTIPLIERS).reshape(BANDS, ROWS).sum(axis=1)
    # SQLite's integers are signed.
    return list((band_hashes >> np.uint64(1)).astype(np.int64).tolist())


def run_hashes(text: str) -> set[int]:
    """Return hashes of about a quarter of a text's runs of eight words. Any long part of it gives the same ones.

    With all of them, the text could be rebuilt one word at a time.
    """
    words = _WORD.findall(text.lower())
    hashes = (zlib.crc32(" ".join(words[start : start + 8]).encode()) for start in range(len(words) - 7))
    return {run_hash for run_hash in hashes if run_hash % 4 == 0}


def alike(a: str, b: str) -> bool:
    """Tell whether two texts are near-duplicates, as they stand or with their words in another order."""
    if fuzz.ratio(a, b, score_cutoff=NEAR_DUPLICATE):
        return True
    return bool(fuzz.token_sort_ratio(a, b, score_cutoff=95))


def way_gist(way: str) -> str:
    """Return the words that carry a way's meaning, in a fixed order."""
    return " ".join(sorted(set(_WORD.findall(way.lower())) - _EMPTY_WORDS))


# It compares two gists. One that holds all the words of the other scores 100.
way_likeness = fuzz.token_set_ratio

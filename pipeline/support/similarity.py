"""Find near-duplicates in about linear time: MinHash bands propose a few candidates, and rapidfuzz decides."""

import re
import zlib
from collections.abc import Iterable, Sequence

import numpy as np
from rapidfuzz import fuzz

BANDS, ROWS = 12, 3
# A band that very many texts share marks a common phrase and not a copy. Reading only its latest
# members is what keeps the cost linear.
BAND_LIMIT = 12
CANDIDATES = 12
NEAR_DUPLICATE = 88
_WORD = re.compile(r"\w+")
_MULTIPLIERS = np.array([pow(0x9E3779B97F4A7C15, 2 * i + 1, 2**64) for i in range(BANDS * ROWS)], dtype=np.uint64)


def gist(sentence: str, roles: Iterable[str]) -> str:
    """A sentence without its people's names or roles, since other people do not make another scene."""
    people = {word for role in roles for word in _WORD.findall(role.lower())} | {"the", "a", "an"}
    return " ".join(word for word in _WORD.findall(sentence.lower()) if word not in people)


def bands(words: Sequence[str]) -> list[int]:
    """Hashes that texts with mostly the same word pairs are likely to share one of."""
    hashes = np.fromiter(map(zlib.crc32, map(str.encode, words or [""])), dtype=np.uint64)
    pairs = (hashes[:-1] << np.uint64(32)) | hashes[1:] if len(hashes) > 1 else hashes
    pairs = (pairs ^ (pairs >> np.uint64(29))) * _MULTIPLIERS[0]
    least = ((pairs ^ (pairs >> np.uint64(32)))[:, None] * _MULTIPLIERS).min(axis=0)
    combined = (least * _MULTIPLIERS).reshape(BANDS, ROWS).sum(axis=1)
    return list((combined >> np.uint64(1)).astype(np.int64).tolist())


def alike(a: str, b: str) -> bool:
    return bool(fuzz.ratio(a, b, score_cutoff=NEAR_DUPLICATE) or fuzz.token_sort_ratio(a, b, score_cutoff=95))

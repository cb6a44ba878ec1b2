"""Stable hashes and random numbers: the same inputs give the same result on every machine."""

import hashlib
import json
from random import Random


def digest(*parts: object, length: int = 16) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()[:length]


def rng(*parts: object) -> Random:
    return Random(digest(*parts))

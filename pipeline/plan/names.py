"""Names for new slots: each is used in turn, and changes valence on its next turn."""

from collections.abc import Iterator
from itertools import count, islice

from rapidfuzz import fuzz

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.records import Pair, Version
from chiaroscuro.validators.leakage import check as leakage
from chiaroscuro.validators.rules import Rules

TOO_ALIKE = 75


def name_pairs(rules: Rules, seed: int, already_used: int) -> Iterator[Pair]:
    pool = [name for name in rules.names if _is_neutral(name, rules)]
    if len(pool) < 2:
        raise InputError("The name pool has fewer than two names that are not lexicon words. Add some.")
    return islice(_endless_pairs(pool, seed), already_used, None)


def _is_neutral(name: str, rules: Rules) -> bool:
    banned = any(leakage(Version(sentence=name), rules, "paper"))
    return not banned and name.lower() not in rules.affect.words | rules.function_words


def _distinct(first: str, second: str) -> bool:
    if first.lower() in second.lower() or second.lower() in first.lower():
        return False
    return fuzz.ratio(first, second) < TOO_ALIKE


def _endless_pairs(pool: list[str], seed: int) -> Iterator[Pair]:
    for turn in count():
        random = rng(seed, "names", turn)
        pairs = _paired_up(random.sample(pool, len(pool)))
        yield from pairs
        positives, negatives = zip(*pairs, strict=True)
        # The same names again with the valences swapped, and with new partners where those are distinct enough.
        rotated = list(zip(negatives, positives[1:] + positives[:1], strict=True))
        yield from (pair for pair in random.sample(rotated, len(rotated)) if _distinct(*pair))


def _paired_up(waiting: list[str]) -> list[Pair]:
    pairs = []
    while len(waiting) > 1:
        name = waiting.pop()
        distinct = (candidate for candidate in waiting if _distinct(name, candidate))
        partner = next(distinct, waiting[0])
        waiting.remove(partner)
        pairs.append((name, partner))
    return pairs

"""Names for new slots. Each is used in turn, and its other uses tell nothing about a hidden label."""

from collections.abc import Iterator
from itertools import count, islice
from random import Random

from rapidfuzz import fuzz

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.records import Pair, Version
from chiaroscuro.validators.leakage import check as leakage
from chiaroscuro.validators.rules import Rules

TOO_ALIKE = 75


def name_pairs(rules: Rules, seed: int, already_used: int, swaps_valence: bool) -> Iterator[Pair]:
    """With `swaps_valence`, each name has both valences in turn. That is only for sets whose options show valence."""
    pool = [name for name in rules.names if _is_neutral(name, rules)]
    if len(pool) < 2:
        raise InputError("The name pool has fewer than two names that are not lexicon words. Add some.")
    return islice(_endless_pairs(pool, seed, swaps_valence), already_used, None)


def _is_neutral(name: str, rules: Rules) -> bool:
    banned = any(leakage(Version(sentence=name), rules, "paper"))
    return not banned and name.lower() not in rules.affect.words | rules.function_words


def _distinct(first: str, second: str) -> bool:
    if first.lower() in second.lower() or second.lower() in first.lower():
        return False
    return fuzz.ratio(first, second) < TOO_ALIKE


def _endless_pairs(pool: list[str], seed: int, swaps_valence: bool) -> Iterator[Pair]:
    for turn in count():
        random = rng(seed, "names", turn)
        pairs = _paired_up(random.sample(pool, len(pool)))
        yield from pairs
        if swaps_valence:
            yield from _swapped(pairs, random)


def _swapped(pairs: list[Pair], random: Random) -> list[Pair]:
    """The same names with the valences swapped, and with new partners where those are distinct enough.

    Partners are drawn by lot. Any rule would show which slots were neighbours, and neighbours' emotions follow a cycle.
    """
    positives, negatives = zip(*pairs, strict=True)
    new_pairs = zip(random.sample(negatives, len(pairs)), random.sample(positives, len(pairs)), strict=True)
    return [pair for pair in new_pairs if _distinct(*pair)]


def _paired_up(waiting: list[str]) -> list[Pair]:
    pairs = []
    while len(waiting) > 1:
        name = waiting.pop()
        distinct = (candidate for candidate in waiting if _distinct(name, candidate))
        partner = next(distinct, waiting[0])
        waiting.remove(partner)
        pairs.append((name, partner))
    return pairs

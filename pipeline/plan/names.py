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


def _distinct(a: str, b: str) -> bool:
    return fuzz.ratio(a, b) < TOO_ALIKE and a.lower() not in b.lower() and b.lower() not in a.lower()


def _endless_pairs(pool: list[str], seed: int) -> Iterator[Pair]:
    for turn in count():
        random = rng(seed, "names", turn)
        waiting, pairs = random.sample(pool, len(pool)), []
        while len(waiting) > 1:
            name = waiting.pop()
            partner = next((other for other in waiting if _distinct(name, other)), waiting[0])
            waiting.remove(partner)
            pairs.append((name, partner))
        yield from pairs
        positives, negatives = zip(*pairs, strict=True)
        # The same names again with the valences swapped, and with new partners where those are distinct enough.
        rotated = list(zip(negatives, positives[1:] + positives[:1], strict=True))
        yield from (pair for pair in random.sample(rotated, len(rotated)) if _distinct(*pair))

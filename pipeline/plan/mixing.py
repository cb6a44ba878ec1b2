"""Keep two emotions from always coming together, as they would when both are new to a set."""

import math
from collections import Counter
from collections.abc import Sequence

from chiaroscuro.pipeline.plan.quotas import Shares
from chiaroscuro.taxonomy.records import Pair

# How many standard deviations over its share a pair may be before it is worth buying more scenes.
TOLERANCE = 3


def mixed(
    lacking: Sequence[Pair], kept: Counter[Pair], shares: tuple[Shares, Shares]
) -> tuple[list[Pair], Counter[Pair]]:
    """The pairs to ask for, and the scenes that become spares.

    One slot for love with guilt becomes two, love with fear and joy with guilt, and a scene of joy with fear makes
    room. Every emotion's total stays the same.
    """
    pairs, spares, table = list(lacking), Counter[Pair](), kept + Counter(lacking)
    due = {(p, n): float(table.total() * a * b) for p, a in shares[0].items() for n, b in shares[1].items()}
    for pair, count in Counter(lacking).items():
        if count < 3 or table[pair] <= due[pair] + TOLERANCE * math.sqrt(due[pair]):
            continue
        positive, negative = pair
        for _ in range(min(count, table[pair] - math.ceil(due[pair]))):
            others = [(p, n) for p, n in kept - spares if p != positive and n != negative]
            if not others:
                break
            over = {own: table[own] - share for own, share in due.items()}
            p, n = min(others, key=lambda own: (over[positive, own[1]] + over[own[0], negative] - over[own], own))
            pairs.remove(pair)
            pairs += [(positive, n), (p, negative)]
            spares[p, n] += 1
            table.update(pairs[-2:])
            table.subtract([pair, (p, n)])
    return pairs, spares

"""Keep two emotions from always coming together, as they would when both are new to a set."""

import math
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence

from chiaroscuro.pipeline.plan.quotas import Shares, pair_shares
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
    pairs = list(lacking)
    spares = Counter[Pair]()
    totals = kept + Counter(lacking)
    due = {pair: float(totals.total() * share) for pair, share in pair_shares(shares).items()}
    for pair, count in Counter(lacking).items():
        if count < 3 or totals[pair] <= due[pair] + TOLERANCE * math.sqrt(due[pair]):
            continue
        positive, negative = pair
        too_many = totals[pair] - math.ceil(due[pair])
        for _ in range(min(count, too_many)):
            making_room = _best_to_trade_with(pair, kept - spares, totals, due)
            if not making_room:
                break
            other_positive, other_negative = making_room
            crossed = [(positive, other_negative), (other_positive, negative)]
            pairs.remove(pair)
            pairs += crossed
            spares[making_room] += 1
            totals.update(crossed)
            totals.subtract([pair, making_room])
    return pairs, spares


def _best_to_trade_with(
    pair: Pair, available: Iterable[Pair], totals: Counter[Pair], due: Mapping[Pair, float]
) -> Pair | None:
    """Of the pairs that share no emotion with this one, the one whose trade evens the totals out most."""
    positive, negative = pair
    surplus = {any_pair: totals[any_pair] - share for any_pair, share in due.items()}
    costs = {}
    for candidate in available:
        other_positive, other_negative = candidate
        if other_positive != positive and other_negative != negative:
            crossed = surplus[positive, other_negative] + surplus[other_positive, negative]
            costs[candidate] = crossed - surplus[candidate]
    return min(sorted(costs), key=costs.__getitem__, default=None)

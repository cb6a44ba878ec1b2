"""The quotas of a mixed set as an integer program, whose unknowns are how many scenes have each pair."""

import math
from collections import Counter
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING

from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.records import Pair

if TYPE_CHECKING:
    from chiaroscuro.pipeline.plan.set_quotas import SetQuotas

# For each trait, the fewest and the most scenes that may have it.
Bounds = dict[str, tuple[int, int]]
# A pair's scenes are bought in steps, each of so many scenes at a cost for each.
Steps = Sequence[tuple[float, float]]


def can_be_met(quotas: "SetQuotas", bounds: Bounds, total: int) -> bool:
    return _cheapest(quotas, bounds, total, {pair: [(math.inf, 0)] for pair in quotas.pairs}) is not None


def largest_balanced(quotas: "SetQuotas", have: Mapping[Pair, int], total: int) -> Counter[Pair]:
    steps = {pair: [(have.get(pair, 0), 0), (math.inf, 1)] for pair in quotas.pairs}
    whole_set = _cheapest(quotas, quotas.bounds(total), total, steps)
    assert whole_set is not None
    return whole_set & Counter(have)


def lacking_pairs(quotas: "SetQuotas", kept: Counter[Pair], total: int, seed: int) -> list[Pair]:
    """Complete `kept`, as evenly over the pairs as the quotas allow. The seed decides between equals."""
    random = rng(seed, "pairs", total)
    steps = {}
    for pair, share in quotas.pairs.items():
        room = float(share * total) - kept[pair]
        # A scene costs more the further it takes its pair past its share, and those that are kept must stay.
        rising = [(1.0, past + 1 - room % 1 + random.random() / 100) for past in range(3)]
        steps[pair] = [(kept[pair], -1000.0), (max(math.floor(room), 0), 0), *rising, (math.inf, 5)]
    whole_set = _cheapest(quotas, quotas.bounds(total), total, steps)
    assert whole_set is not None
    lacking = sorted((whole_set - kept).elements())
    random.shuffle(lacking)
    return lacking


def _cheapest(quotas: "SetQuotas", bounds: Bounds, total: int, steps: Mapping[Pair, Steps]) -> Counter[Pair] | None:
    """Return the pairs of the cheapest set of `total` scenes within the bounds, or None if there is none."""
    from scipy.optimize import Bounds as Limits
    from scipy.optimize import LinearConstraint, milp

    pairs = [pair for pair, of_pair in steps.items() for _ in of_pair]
    sizes, costs = zip(*(step for of_pair in steps.values() for step in of_pair), strict=True)
    rows = [[quotas.has(pair, trait) for pair in pairs] for trait in bounds]
    least, most = zip(*bounds.values(), strict=True)
    result = milp(
        costs,
        integrality=1,
        bounds=Limits(0, sizes),
        constraints=LinearConstraint([*rows, [1] * len(pairs)], [*least, total], [*most, total]),
        options={"mip_rel_gap": 0, "node_limit": 2000},
    )
    if result.x is None:
        return None
    counts = Counter[Pair]()
    for pair, count in zip(pairs, result.x, strict=True):
        counts[pair] += round(count)
    return +counts

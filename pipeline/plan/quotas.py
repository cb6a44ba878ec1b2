"""How many scenes each emotion may have, and which pairs a set still lacks."""

import heapq
import math
from collections import Counter
from collections.abc import Hashable, Iterator, Mapping
from fractions import Fraction
from itertools import count

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Weights
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import VALENCES, Pair

Shares = dict[str, Fraction]


def shares(names: list[str], weights: Mapping[str, float]) -> Shares:
    exact = {name: Fraction(str(weights.get(name, 1))) for name in names}
    if not any(exact.values()):
        raise InputError(
            f"The weights of {', '.join(names)} are all 0. Give at least one a weight in chiaroscuro.yaml."
        )
    return {name: weight / sum(exact.values()) for name, weight in exact.items() if weight}


def emotion_shares(taxonomy: Taxonomy, weights: Weights) -> tuple[Shares, Shares]:
    positive, negative = (shares(taxonomy.names(valence), weights.emotions) for valence in VALENCES)
    return positive, negative


class Quota:
    """Each name gets its share of the total rounded down. Any of them may take one of the places left over."""

    def __init__(self, shares: Shares, total: int) -> None:
        self.least = {name: math.floor(share * total) for name, share in shares.items()}
        self.most = {name: math.ceil(share * total) for name, share in shares.items()}
        self.left_over = total - sum(self.least.values())

    def holds(self, counts: Counter[str]) -> bool:
        taken = sum(counts[name] > least for name, least in self.least.items())
        return taken <= self.left_over and all(counts[name] <= most for name, most in self.most.items())

    def has_room(self, name: str, counts: Counter[str]) -> bool:
        if counts[name] < self.least[name]:
            return True
        taken = sum(counts[other] > least for other, least in self.least.items())
        return counts[name] < self.most[name] and taken < self.left_over


def largest_balanced(have: Mapping[Pair, int], by_valence: tuple[Shares, Shares], total: int) -> Counter[Pair]:
    """The most scenes of each pair that fit in a balanced set of `total`. The rest are spares."""
    counts = Counter(e for pair in Counter(have).elements() for e in pair)
    quotas = [Quota(s, total) for s in by_valence]
    known = all(positive in by_valence[0] and negative in by_valence[1] for positive, negative in have)
    if known and all(quota.holds(counts) for quota in quotas):
        return Counter(have)  # The usual case, which spares `status` a slow import.
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    # Scenes flow from the positive emotions' quotas to the negative ones'.
    edges: list[tuple[Hashable, Hashable, int]] = []
    for side, quota in enumerate(quotas):
        own: list[tuple[Hashable, Hashable, int]] = [(side, ("left over", side), quota.left_over)]
        for name, least in quota.least.items():
            own += [(side, name, least), (("left over", side), name, quota.most[name] - least)]
        edges += [(b, a, n) for a, b, n in own] if side else own
    pairs = sorted(pair for pair in have if pair[0] in by_valence[0] and pair[1] in by_valence[1])
    starts, ends, capacities = zip(*edges, *((*pair, have[pair]) for pair in pairs), strict=True)
    node = {name: number for number, name in enumerate(dict.fromkeys((*starts, *ends)))}
    places = [node[name] for name in starts], [node[name] for name in ends]
    flow = maximum_flow(csr_array((capacities, places), (len(node),) * 2, "int32"), node[0], node[1]).flow.toarray()
    return Counter({(p, n): int(flow[node[p], node[n]]) for p, n in pairs})


def lacking_pairs(kept: Counter[Pair], by_valence: tuple[Shares, Shares], total: int, seed: int) -> list[Pair]:
    """The pairs that complete `kept`: the earliest in the seed's order that are missing and still fit."""
    quotas = [Quota(valence_shares, total) for valence_shares in by_valence]
    counts = Counter(emotion for pair in kept.elements() for emotion in pair)
    unmatched, lacking, wanted = kept.copy(), list[Pair](), total - kept.total()
    order = pair_order(by_valence, seed)
    while len(lacking) < wanted:
        pair = next(order)
        if unmatched[pair]:
            unmatched[pair] -= 1
        elif all(quota.has_room(emotion, counts) for quota, emotion in zip(quotas, pair, strict=True)):
            counts.update(pair)
            lacking.append(pair)
    return lacking


def pair_order(by_valence: tuple[Shares, Shares], seed: int) -> Iterator[Pair]:
    """An endless order of pairs. With equal weights, every prefix is within one on emotions and on pairs."""
    ranks: list[dict[Pair, int]] = []

    def entry(pair: Pair, turn: int) -> tuple[float, int, int, Pair]:
        if turn == len(ranks):
            ranks.append(_diagonal_ranks(by_valence, seed, turn))
        return (turn + 0.5) / float(by_valence[0][pair[0]] * by_valence[1][pair[1]]), ranks[turn][pair], turn, pair

    due = sorted(entry((positive, negative), 0) for positive in by_valence[0] for negative in by_valence[1])
    for _ in count():
        _, _, turn, pair = due[0]
        yield pair
        heapq.heapreplace(due, entry(pair, turn + 1))


def _diagonal_ranks(by_valence: tuple[Shares, Shares], seed: int, turn: int) -> dict[Pair, int]:
    """Walk the shuffled table of pairs along its diagonals, which visits rows and columns in rotation."""
    random = rng(seed, "pairs", turn)
    rows, columns = (random.sample(list(names), len(names)) for names in by_valence)
    diagonal = math.lcm(len(rows), len(columns))
    cells = range(len(rows) * len(columns))
    return {(rows[i % len(rows)], columns[(i + i // diagonal) % len(columns)]): i for i in cells}

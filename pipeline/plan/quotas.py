"""How many scenes each emotion may have, and which pairs a set still lacks."""

import heapq
import math
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from fractions import Fraction
from functools import cache
from itertools import product
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Weights
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import VALENCES, Pair

Shares = dict[str, Fraction]
# An emotion's name has no space in it, so these cannot be mistaken for one.
_SOURCE = "the source"
_SINK = "the sink"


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


def pair_shares(by_valence: tuple[Shares, Shares]) -> dict[Pair, Fraction]:
    """Each pair's share, if neither emotion tells anything about the other."""
    positives, negatives = by_valence
    return {
        (positive, negative): positives[positive] * negatives[negative]
        for positive, negative in product(positives, negatives)
    }


def emotion_counts(pairs: Mapping[Pair, int]) -> Counter[str]:
    counts = Counter[str]()
    for pair, scenes in pairs.items():
        for emotion in pair:
            counts[emotion] += scenes
    return counts


class Quota:
    """Each name gets its share of the total rounded down. Any of them may take one of the places left over."""

    def __init__(self, shares: Shares, total: int) -> None:
        self.least = {name: math.floor(share * total) for name, share in shares.items()}
        self.most = {name: math.ceil(share * total) for name, share in shares.items()}
        self.left_over = total - sum(self.least.values())

    def holds(self, counts: Counter[str]) -> bool:
        if self._left_over_taken(counts) > self.left_over:
            return False
        return all(counts[name] <= most for name, most in self.most.items())

    def has_room(self, name: str, counts: Counter[str]) -> bool:
        if counts[name] < self.least[name]:
            return True
        return counts[name] < self.most[name] and self._left_over_taken(counts) < self.left_over

    def _left_over_taken(self, counts: Counter[str]) -> int:
        return sum(1 for name, least in self.least.items() if counts[name] > least)


def largest_balanced(have: Mapping[Pair, int], by_valence: tuple[Shares, Shares], total: int) -> Counter[Pair]:
    """The most scenes of each pair that fit in a balanced set of `total`. The rest are spares."""
    positive_quota, negative_quota = (Quota(shares, total) for shares in by_valence)
    wanted = {pair: have[pair] for pair in sorted(have.keys() & pair_shares(by_valence).keys())}
    counts = emotion_counts(have)
    if len(wanted) == len(have) and positive_quota.holds(counts) and negative_quota.holds(counts):
        return Counter(have)  # The usual case, which spares `status` a slow import.

    # Scenes flow from a source through the positive emotions' quotas, and through the negative ones' to a sink.
    edges = _quota_edges(positive_quota, _SOURCE)
    edges += [_Edge(edge.end, edge.start, edge.capacity) for edge in _quota_edges(negative_quota, _SINK)]
    edges += [_Edge(positive, negative, scenes) for (positive, negative), scenes in wanted.items()]
    flow = _maximum_flow(edges)
    return Counter({pair: flow[pair] for pair in wanted})


class _Edge(NamedTuple):
    start: str
    end: str
    capacity: int


def _quota_edges(quota: Quota, origin: str) -> list[_Edge]:
    left_over = f"left over at {origin}"
    edges = [_Edge(origin, left_over, quota.left_over)]
    for name, least in quota.least.items():
        edges.append(_Edge(origin, name, least))
        edges.append(_Edge(left_over, name, quota.most[name] - least))
    return edges


def _maximum_flow(edges: Sequence[_Edge]) -> dict[tuple[str, str], int]:
    """How much passes along each edge when the most flows from the source to the sink."""
    from scipy.sparse import csr_array
    from scipy.sparse.csgraph import maximum_flow

    starts, ends, capacities = zip(*edges, strict=True)
    number_of = {node: number for number, node in enumerate(dict.fromkeys(starts + ends))}
    rows = [number_of[node] for node in starts]
    columns = [number_of[node] for node in ends]
    graph = csr_array((capacities, (rows, columns)), shape=(len(number_of), len(number_of)), dtype="int32")
    flow = maximum_flow(graph, number_of[_SOURCE], number_of[_SINK]).flow.toarray()
    return {(start, end): int(flow[number_of[start], number_of[end]]) for start, end, _ in edges}


def lacking_pairs(kept: Counter[Pair], by_valence: tuple[Shares, Shares], total: int, seed: int) -> list[Pair]:
    """The pairs that complete `kept`: the earliest in the seed's order that are missing and still fit."""
    positive_quota, negative_quota = (Quota(shares, total) for shares in by_valence)
    counts = emotion_counts(kept)
    unmatched = kept.copy()
    lacking: list[Pair] = []
    wanted = total - kept.total()
    order = pair_order(by_valence, seed)
    while len(lacking) < wanted:
        pair = next(order)
        positive, negative = pair
        if unmatched[pair]:
            unmatched[pair] -= 1
        elif positive_quota.has_room(positive, counts) and negative_quota.has_room(negative, counts):
            counts.update(pair)
            lacking.append(pair)
    return lacking


class _Due(NamedTuple):
    """A pair's next turn. These sort in the order in which they come."""

    time: float
    rank: int
    turn: int
    pair: Pair


def pair_order(by_valence: tuple[Shares, Shares], seed: int) -> Iterator[Pair]:
    """An endless order of pairs. With equal weights, every prefix is within one on emotions and on pairs."""
    shares = pair_shares(by_valence)

    @cache
    def ranks_in(turn: int) -> dict[Pair, int]:
        return _diagonal_ranks(by_valence, seed, turn)

    def due(pair: Pair, turn: int) -> _Due:
        return _Due((turn + 0.5) / float(shares[pair]), ranks_in(turn)[pair], turn, pair)

    queue = sorted(due(pair, 0) for pair in shares)
    while True:
        soonest = queue[0]
        yield soonest.pair
        heapq.heapreplace(queue, due(soonest.pair, soonest.turn + 1))


def _diagonal_ranks(by_valence: tuple[Shares, Shares], seed: int, turn: int) -> dict[Pair, int]:
    """Walk the shuffled table of pairs along its diagonals, which visits rows and columns in rotation."""
    random = rng(seed, "pairs", turn)
    rows, columns = (random.sample(list(names), len(names)) for names in by_valence)
    diagonal_length = math.lcm(len(rows), len(columns))
    ranks = {}
    for step in range(len(rows) * len(columns)):
        diagonal = step // diagonal_length
        ranks[rows[step % len(rows)], columns[(step + diagonal) % len(columns)]] = step
    return ranks

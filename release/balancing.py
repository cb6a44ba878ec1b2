"""Choose a balanced set exactly, as an integer program over classes of interchangeable scenes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp

from chiaroscuro.pipeline.plan.quotas import Shares
from chiaroscuro.taxonomy.records import Pair

Vector = NDArray[np.float64]
# Distances from an even share at which its square is met exactly. Between them a straight line stands in.
_KNOTS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 35, 60, 100, 200, 400, 1000, 4000)


class Kind(NamedTuple):
    pair: Pair
    mode: str | None
    a_is_positive: bool
    positive_first: bool | None
    scenario_type: str | None
    released_before: bool
    # It is in the last release's test split.
    must_stay: bool = False


_PAIRS: list[Callable[[Kind], Hashable]] = [lambda kind: kind.pair]
_OTHERS: list[Callable[[Kind], Hashable]] = [
    lambda kind: kind.mode,
    lambda kind: kind.a_is_positive,
    lambda kind: kind.mode and (kind.mode, kind.a_is_positive),
    lambda kind: kind.positive_first,
    lambda kind: kind.scenario_type,
]


def balanced_counts(
    have: Mapping[Kind, int], by_valence: tuple[Shares, Shares], size: int | None, leeway: int = 0
) -> Counter[Kind]:
    """How many of each kind to take: as many as balance allows, then the most released before, then the most even.

    It is empty if no balanced set has the size that was asked for, and all that must stay. With `leeway`, an emotion
    may be that many scenes further from its share.
    """
    kinds = sorted((k for k in have if k.pair[0] in by_valence[0] and k.pair[1] in by_valence[1]), key=repr)
    if not kinds:
        return Counter()
    program = _Program(np.array([have[kind] for kind in kinds], dtype=float))
    everything = np.ones(len(kinds))
    for side, shares in enumerate(by_valence):
        for emotion, share in shares.items():
            # Less than one scene from its share, which for equal shares is within one of each other.
            own = np.array([kind.pair[side] == emotion for kind in kinds])
            slack = share.denominator * (1 + leeway) - 1
            program.require(own * share.denominator - everything * share.numerator, -slack, slack)
    program.require(np.array([kind.must_stay for kind in kinds]), sum(have[k] for k in kinds if k.must_stay), np.inf)
    if size:
        program.require(everything, size, size)
    if not program.maximise(everything):
        return Counter()
    program.maximise(np.array([kind.released_before for kind in kinds], dtype=float))
    return _most_even(program, kinds, by_valence)


def even_part(
    have: Mapping[Kind, int], by_valence: tuple[Shares, Shares], size: int, placed: Counter[str]
) -> Counter[Kind]:
    """`size` of these, whose emotions are as even as they can be together with the emotions in `placed`."""
    kinds = sorted(have, key=repr)
    if not size:
        return Counter()
    program, total = _Program(np.array([have[kind] for kind in kinds], dtype=float)), size + placed.total() / 2
    program.require(np.ones(len(kinds)), size, size)
    program.even_out(
        [
            (np.array([emotion in kind.pair for kind in kinds], dtype=float), total * float(share) - placed[emotion])
            for shares in by_valence
            for emotion, share in shares.items()
        ]
    )
    return _most_even(program, kinds, by_valence)


def _most_even(program: "_Program", kinds: Sequence[Kind], by_valence: tuple[Shares, Shares]) -> Counter[Kind]:
    total = round(program.counts.sum())
    pairs = {(p, n): float(a * b) for p, a in by_valence[0].items() for n, b in by_valence[1].items()}
    for factors in (_PAIRS, _OTHERS):
        groups: list[tuple[Vector, float]] = []
        for factor in factors:
            members: dict[Hashable, Vector] = defaultdict(lambda: np.zeros(len(kinds)))
            for index, kind in enumerate(kinds):
                if (value := factor(kind)) is not None:
                    members[value][index] = 1
            groups += [(own, total * pairs.get(value, 1 / len(members))) for value, own in members.items()]  # type: ignore[call-overload]
        program.even_out(groups)
    return Counter({kind: round(count) for kind, count in zip(kinds, program.counts, strict=True)})


class _Program:
    """Each step keeps what the steps before it achieved."""

    def __init__(self, available: Vector) -> None:
        self._available = available
        self._rows: list[tuple[Vector, float, float]] = []
        self._width = len(available)
        self.counts = np.zeros(len(available))

    def require(self, weights: Vector, least: float, most: float) -> None:
        self._rows.append((weights, least, most))

    def maximise(self, weights: Vector) -> bool:
        best = self._minimise(-weights, {"mip_rel_gap": 0})
        if best is not None:
            self.require(weights, round(-best), round(-best))
        return best is not None and best < 0

    def even_out(self, groups: Sequence[tuple[Vector, float]]) -> None:
        """Minimise the sum of squared distances between each group's count and its ideal."""
        first, self._width = self._width, self._width + len(groups)
        for column, (members, ideal) in enumerate(groups, first):
            knots = sorted({int(ideal) - step for step in _KNOTS} | {int(ideal) + 1 + step for step in _KNOTS})
            for low, high in pairwise(knots):
                slope = low + high - 2 * ideal
                row = self._padded(-slope * members)
                row[column] = 1
                self.require(row, (low - ideal) ** 2 - slope * low, np.inf)
        squares = np.zeros(self._width)
        squares[first:] = 1
        # The limit is on nodes and not on time, so the result is the same on every run.
        if (best := self._minimise(squares, {"node_limit": 2000})) is not None:
            self.require(squares, -np.inf, best + 1e-4)

    def _minimise(self, costs: Vector, options: dict[str, float]) -> float | None:
        kinds = len(self._available)
        rows, least, most = zip(*self._rows, strict=True)
        result = milp(
            self._padded(costs),
            integrality=np.arange(self._width) < kinds,
            bounds=Bounds(0, [*self._available, *[np.inf] * (self._width - kinds)]),
            constraints=LinearConstraint(np.array([self._padded(row) for row in rows]), least, most),
            options=options,
        )
        if result.x is None:
            return None
        self.counts = result.x[:kinds].round()
        return float(result.fun)

    def _padded(self, weights: Vector) -> Vector:
        return np.pad(weights.astype(float), (0, self._width - len(weights)))

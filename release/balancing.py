"""Choose a balanced set exactly, as an integer program over classes of interchangeable scenes."""

from collections import Counter, defaultdict
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping, Sequence
from itertools import pairwise
from typing import NamedTuple, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import Bounds, LinearConstraint, milp

from chiaroscuro.pipeline.plan.set_quotas import SetQuotas
from chiaroscuro.taxonomy.records import Pair

Vector = NDArray[np.float64]
Value = TypeVar("Value", bound=Hashable)
# Distances from an even share at which its square is met exactly. Between them a straight line stands in.
_KNOTS = (0, 1, 2, 3, 4, 6, 9, 14, 22, 35, 60, 100, 200, 400, 1000, 4000)


class Kind(NamedTuple):
    """Scenes of one kind are interchangeable, as far as balance goes."""

    pair: Pair
    mode: str | None
    a_is_positive: bool
    positive_first: bool | None
    scenario_type: str | None
    released_before: bool
    # It is in the last release's test split.
    must_stay: bool = False
    imported: bool = False
    # Its labels are public, or can be worked out, so a test split takes it last.
    guessable: bool = False
    # With the mode and the positions, these show on a row whose labels are hidden.
    named: bool | None = None
    generator: str | None = None


class _Group(NamedTuple):
    # 1 for each kind that belongs to it, and 0 for the others.
    members: Vector
    # How many scenes it would have in a perfectly even set.
    ideal: float


# What is evened out once the emotions and their pairs are. A kind whose value is None is left out of that factor.
_LESSER_FACTORS: list[Callable[[Kind], Hashable]] = [
    lambda kind: kind.mode,
    lambda kind: kind.a_is_positive,
    lambda kind: (kind.mode, kind.a_is_positive) if kind.mode else None,
    lambda kind: kind.positive_first,
    lambda kind: kind.scenario_type,
]
_VISIBLE_FACTORS: list[Callable[[Kind], Hashable]] = [
    lambda kind: kind.mode,
    lambda kind: kind.a_is_positive,
    lambda kind: kind.positive_first,
    lambda kind: kind.a_is_positive == kind.positive_first,
    lambda kind: kind.named,
    lambda kind: kind.generator,
]


def balanced_counts(have: Mapping[Kind, int], quotas: SetQuotas, size: int | None, leeway: int = 0) -> Counter[Kind]:
    """How many of each kind to take: as many as balance allows.

    Among such sets it takes the most that were released before, then the most built here, then the most even.

    It is empty if no balanced set has the size that was asked for, and all that must stay. With `leeway`, an emotion
    may be that many scenes further from its share.
    """
    wanted_pairs = quotas.pairs
    kinds = sorted((kind for kind in have if kind.pair in wanted_pairs), key=repr)
    if not kinds:
        return Counter()
    program = _Program(_vector(have[kind] for kind in kinds))
    everything = np.ones(len(kinds))
    total = size or sum(have[kind] for kind in kinds)
    for trait, (least, most) in quotas.bounds(total).items():
        # Less than one scene from its share, which for equal shares is within one of each other.
        share = quotas.traits[trait]
        may_be_one_from_it = most - least == 2
        slack = share.denominator * (1 + leeway) - (0 if may_be_one_from_it else 1)
        has_trait = _vector(quotas.has(kind.pair, trait) for kind in kinds)
        program.require(has_trait * share.denominator - everything * share.numerator, -slack, slack)
    staying = sum(have[kind] for kind in kinds if kind.must_stay)
    program.require(_vector(kind.must_stay for kind in kinds), staying, np.inf)
    if size:
        program.require(everything, size, size)
    if not program.maximise(everything):
        return Counter()
    program.maximise(_vector(kind.released_before for kind in kinds))
    program.maximise(_vector(not kind.imported for kind in kinds))
    return _most_even(program, kinds, quotas)


def even_part(
    have: Mapping[Kind, int], quotas: SetQuotas, size: int, placed: Sequence[Kind], is_hidden: bool
) -> Counter[Kind]:
    """Choose `size` of these scenes for a split that already holds `placed`, so that it is as even as it can be.

    The emotions and contrasts come first, then having few guessable scenes, then the pairs, and then the other factors.
    For hidden scenes, what shows of them is evened within each emotion, together with the pairs.
    """
    if not size:
        return Counter()
    kinds = sorted(have, key=repr)
    program = _Program(_vector(have[kind] for kind in kinds))
    program.require(np.ones(len(kinds)), size, size)
    there = Counter(kind.pair for kind in placed)
    traits = []
    for trait, share in quotas.traits.items():
        has_trait = _vector(quotas.has(kind.pair, trait) for kind in kinds)
        traits.append(_Group(has_trait, (size + len(placed)) * float(share) - quotas.count(there, trait)))
    program.even_out(traits)
    program.maximise(_vector(not kind.guessable for kind in kinds))
    if is_hidden:
        program.even_out([*_pairs(kinds, quotas, size), *_visible_within_emotions(kinds, program, have)])
        return program.taken(kinds)
    return _most_even(program, kinds, quotas)


def _pairs(kinds: Sequence[Kind], quotas: SetQuotas, total: int) -> list[_Group]:
    by_pair = _members_by(lambda kind: kind.pair, kinds)
    shares = quotas.pairs
    return [_Group(members, total * float(shares.get(pair, 1 / len(by_pair)))) for pair, members in by_pair.items()]


def _visible_within_emotions(kinds: Sequence[Kind], program: "_Program", have: Mapping[Kind, int]) -> Iterator[_Group]:
    """The plan evens these factors within each emotion. So what the public rows lack of one, the hidden rows have.

    If an emotion's hidden scenes all had A as the positive person, the public rows would tell that.
    """
    available = _vector(have[kind] for kind in kinds)
    emotions = sorted({emotion for kind in kinds for emotion in kind.pair})
    for within in (np.ones(len(kinds)), *(_vector(emotion in kind.pair for kind in kinds) for emotion in emotions)):
        for factor in _VISIBLE_FACTORS:
            # The last value's count follows from the others'.
            for members in list(_members_by(factor, kinds).values())[:-1]:
                share = float(available @ members / available.sum())
                yield _Group(members * within, share * float(program.counts @ within))


def _vector(values: Iterable[float]) -> Vector:
    return np.array(list(values), dtype=float)


def _most_even(program: "_Program", kinds: Sequence[Kind], quotas: SetQuotas) -> Counter[Kind]:
    """Even out the pairs, and then the lesser factors together."""
    program.even_out(_pairs(kinds, quotas, round(program.counts.sum())))
    lesser = []
    # Imported scenes and our own are evened apart, or ours would be chosen to mirror their faults.
    for of_origin in _members_by(lambda kind: kind.imported, kinds).values():
        taken = round(float(program.counts @ of_origin))
        for factor in _LESSER_FACTORS:
            by_value = [members * of_origin for members in _members_by(factor, kinds).values()]
            lesser += [_Group(members, taken * (1 / len(by_value))) for members in by_value]
    program.even_out(lesser)
    return program.taken(kinds)


def _members_by(factor: Callable[[Kind], Value | None], kinds: Sequence[Kind]) -> dict[Value, Vector]:
    """For each value of a factor, which of the kinds have it."""
    members: dict[Value, Vector] = defaultdict(lambda: np.zeros(len(kinds)))
    for index, kind in enumerate(kinds):
        value = factor(kind)
        if value is not None:
            members[value][index] = 1
    return members


class _Program:
    """An integer program whose unknowns are how many scenes of each kind to take.

    Each step keeps what the steps before it achieved.
    """

    def __init__(self, available: Vector) -> None:
        self._available = available
        self._rows: list[tuple[Vector, float, float]] = []
        self._width = len(available)
        self.counts = np.zeros(len(available))

    def taken(self, kinds: Sequence[Kind]) -> Counter[Kind]:
        return Counter({kind: round(count) for kind, count in zip(kinds, self.counts, strict=True)})

    def require(self, weights: Vector, least: float, most: float) -> None:
        self._rows.append((weights, least, most))

    def maximise(self, weights: Vector) -> bool:
        """Make the weighted sum as large as it can be. Returns whether that is above 0."""
        best = self._minimise(-weights, {"mip_rel_gap": 0})
        if best is not None:
            self.require(weights, round(-best), round(-best))
        return best is not None and best < 0

    def even_out(self, groups: Sequence[_Group]) -> None:
        """Minimise the sum of squared distances between each group's count and its ideal."""
        # Each group gets one more unknown, which the rows below hold at or above its squared distance.
        first = self._width
        self._width += len(groups)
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
        best = self._minimise(squares, {"node_limit": 2000})
        if best is not None:
            self.require(squares, -np.inf, best + 1e-4)

    def _minimise(self, costs: Vector, options: dict[str, float]) -> float | None:
        kinds = len(self._available)
        rows, least, most = zip(*self._rows, strict=True)
        result = milp(
            self._padded(costs),
            integrality=np.arange(self._width) < kinds,
            bounds=Bounds(0, np.pad(self._available, (0, self._width - kinds), constant_values=np.inf)),
            constraints=LinearConstraint(np.array([self._padded(row) for row in rows]), least, most),
            options=options,
        )
        if result.x is None:
            return None
        self.counts = result.x[:kinds].round()
        return float(result.fun)

    def _padded(self, weights: Vector) -> Vector:
        return np.concatenate([weights, np.zeros(self._width - len(weights))])

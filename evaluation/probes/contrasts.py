"""Ratings set against something: the other person's, the emotion's trigger, a near emotion's, or another run's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple, cast

import numpy as np
from scipy.spatial.distance import pdist, squareform

from chiaroscuro.evaluation.probes.decoding import Quadrant
from chiaroscuro.evaluation.probes.dimensions import Dimension
from chiaroscuro.evaluation.probes.ratings import MIN_SCENES, Matrix, Rated, Ratings
from chiaroscuro.evaluation.probes.result import Part, too_few
from chiaroscuro.evaluation.report.sections import Bars, Section, Table
from chiaroscuro.evaluation.significance import ALPHA, Effect, corrected, effect, swap_test, tally, tested
from chiaroscuro.taxonomy.emotions import Taxonomy

# A rating contradicts a trigger when it lies in the far quarter of its scale.
FAR = 0.25
LISTED = 10
_MOST_COMPARED = 200
_RESAMPLES = 4095


class Groups(NamedTuple):
    """Two sets of ratings, a row for each scene. If paired, their rows are about the same people."""

    first: Matrix
    second: Matrix
    is_paired: bool


class _RatedTwice(NamedTuple):
    """One person's ratings in two runs, on 0–1."""

    row: Rated
    this_run: Matrix
    other_run: Matrix


def two_people(ratings: Ratings, taxonomy: Taxonomy) -> Part:
    """Test on which dimensions a row's positive and negative person are rated differently."""
    by_row: dict[tuple[str, str], dict[str | None, Matrix]] = defaultdict(dict)
    for row, values in zip(ratings.rows, ratings.unit, strict=True):
        by_row[row.scene_id, row.row_id][taxonomy.valence(row.emotion)] = values
    gaps = []
    for (scene, _), by_valence in by_row.items():
        if "positive" in by_valence and "negative" in by_valence:
            gaps.append((scene, by_valence["positive"] - by_valence["negative"]))
    return _by_dimension(
        gaps,
        ratings.dimensions.names,
        title="Where the two people part",
        opening="The positive person's rating less the negative one's, on 0–1. They part on",
        needed="more scenes in which both people were rated",
    )


def _by_dimension(
    gaps: Sequence[tuple[str, Matrix]], names: Sequence[str], *, title: str, opening: str, needed: str
) -> Part:
    """Test each dimension of (scene, gap) pairs, and list the widest gap first."""
    effects = []
    for column in range(len(names)):
        effects.append(effect((scene, gap[column]) for scene, gap in gaps))
    effects = corrected(effects)
    if all(test.too_few for test in effects):
        return too_few(title, needed)
    tests = dict(zip(names, effects, strict=True))
    ranked = {name: tests[name] for name in sorted(tests, key=lambda name: -abs(tests[name].mean or 0))}
    return Part(
        {name: {"gap": test.mean, "p": test.p, "too_few": test.too_few} for name, test in ranked.items()},
        Section(
            title=title,
            text=f"{opening} {tally(effects, 'dimensions')} (paired permutation tests, with Holm's correction).",
            table=Table(
                header=["Dimension", "Gap", "Test"],
                rows=[[name, test.mean, tested(test)] for name, test in ranked.items()],
            ),
            plot=Bars(labels=list(ranked), series={"gap": [test.mean or 0 for test in ranked.values()]}, axis="gap"),
        ),
    )


def contradictions(ratings: Ratings, taxonomy: Taxonomy) -> Part:
    """List the people with a rating at the far end from what their emotion implies, those with most first."""
    dimensions = ratings.dimensions.dimensions
    cases = []
    for row, raw, unit in zip(ratings.rows, ratings.raw, ratings.unit, strict=True):
        feeling = {row.emotion, taxonomy.valence(row.emotion)}
        faults = [
            f"{name} {value:g}"
            for name, value, place in zip(dimensions, raw, unit, strict=True)
            if _contradicts(place, dimensions[name], feeling)
        ]
        if faults:
            cases.append({"id": row.id, "emotion": row.emotion, "ratings": ", ".join(faults)})
    cases.sort(key=lambda case: -case["ratings"].count(","))
    text = f"{len(cases):,} of {len(ratings.rows):,} have a rating at the far end from what their emotion implies."
    if len(cases) > LISTED:
        text += " --json lists them all."
    rows = [list(case.values()) for case in cases[:LISTED]]
    table = Table(header=["Id", "Emotion", "Ratings"], rows=rows) if rows else None
    return Part(cases, Section(title="Ratings that contradict the trigger", text=text, table=table))


def _contradicts(place: float, dimension: Dimension, feeling: set[str | None]) -> bool:
    """Say whether a rating on 0–1 is far from where `feeling`, an emotion and its valence, should put it."""
    if feeling.intersection(dimension.high) and place < FAR:
        return True
    return bool(feeling.intersection(dimension.low) and place > 1 - FAR)


def near_emotions(ratings: Ratings, places: Mapping[str, Quadrant]) -> Part:
    """Test whether the ratings tell apart emotions of one quadrant, which neither valence nor arousal does."""
    groups = {}
    for first, second in combinations(ratings.emotions_with(MIN_SCENES), 2):
        if places[first].arousal and places[first] == places[second]:
            groups[f"{first}/{second}"] = Groups(ratings.per_scene(first), ratings.per_scene(second), is_paired=False)
    return _compared(
        groups,
        ratings.dimensions.names,
        title="Near emotions",
        opening="The ratings tell apart",
        what="pairs",
        needed="more scenes of two emotions that share their valence and arousal",
    )


def drift(ratings: Ratings, other_run: Ratings) -> dict[str, Part]:
    """Test whether two runs rate differently.

    Runs that mostly rated the same people are compared person by person, which sees far smaller shifts.
    """
    names = ratings.dimensions.names
    shared = _rated_in_both(ratings, other_run)
    is_paired = len(shared) > min(len(ratings.rows), len(other_run.rows)) / 2
    groups = {}
    for emotion in sorted(set(ratings.emotions_with(MIN_SCENES)) & set(other_run.emotions_with(MIN_SCENES))):
        # Going backwards leaves each scene with its first person.
        by_scene = {person.row.scene_id: person for person in reversed(shared) if person.row.emotion == emotion}
        if is_paired and by_scene:
            here = np.array([person.this_run for person in by_scene.values()])
            there = np.array([person.other_run for person in by_scene.values()])
            groups[emotion] = Groups(here, there, is_paired=True)
        else:
            groups[emotion] = Groups(ratings.per_scene(emotion), other_run.per_scene(emotion), is_paired=False)
    parts = {}
    parts["drift"] = _compared(
        groups,
        names,
        title="Drift from the other run",
        opening="The runs differ on",
        what="emotions",
        needed="more scenes of each emotion in both runs",
    )
    if is_paired:
        parts["shifts"] = _by_dimension(
            [(person.row.scene_id, person.this_run - person.other_run) for person in shared],
            names,
            title="Drift by dimension",
            opening="This run's rating less the other's for the same person, on 0–1. They differ on",
            needed="more scenes that both runs rated",
        )
    return parts


def _rated_in_both(ratings: Ratings, other_run: Ratings) -> list[_RatedTwice]:
    theirs: dict[tuple[str, str], Matrix] = {}
    for row, values in zip(other_run.rows, other_run.unit, strict=True):
        theirs.setdefault((row.id, row.emotion), values)
    return [
        _RatedTwice(row, values, theirs[row.id, row.emotion])
        for row, values in zip(ratings.rows, ratings.unit, strict=True)
        if (row.id, row.emotion) in theirs
    ]


def drift_finding(parts: Mapping[str, Part]) -> str:
    """Sum up the parts that `drift` returned, naming the dimensions that moved, or else the emotions."""
    if not any(part.figures for part in parts.values()):
        return "There are too few scenes to test for drift."
    # Where two families of tests share the one verdict, each gets half the room for a false alarm.
    threshold = ALPHA / len(parts)
    for part in reversed(list(parts.values())):
        tests = cast(dict[str, dict[str, float]], part.figures or {})
        moved = [name for name, test in tests.items() if test["p"] < threshold]
        if moved:
            return f"They drift from the other run in {', '.join(moved)}."
    return "No clear drift from the other run was seen."


def _compared(
    groups: Mapping[str, Groups], names: Sequence[str], *, title: str, opening: str, what: str, needed: str
) -> Part:
    """Test, for each entry of `groups`, whether its two sets of ratings differ over all dimensions at once."""
    effects = corrected([_mmd(pair) for pair in groups.values()])
    if all(test.too_few for test in effects):
        return too_few(title, needed)
    tests = dict(zip(groups, effects, strict=True))
    shifts = {name: _largest_shift(pair, names) for name, pair in groups.items()}
    sizes = {name: (test.mean or 0) ** 2 for name, test in tests.items()}
    return Part(
        {
            name: {"mmd": sizes[name], "p": test.p, "largest_shift": shifts[name]}
            for name, test in tests.items()
            if not test.too_few
        },
        Section(
            title=title,
            text=f"{opening} {tally(effects, what)} (maximum mean discrepancy, permutation tests with "
            "Holm's correction). Shifts are on 0–1.",
            table=Table(
                header=[what.capitalize(), "MMD²", "Test", "Largest shift"],
                rows=[[name, sizes[name], tested(test), shifts[name]] for name, test in tests.items()],
            ),
            plot=Bars(labels=list(tests), series={"MMD²": [*sizes.values()]}, axis="MMD²"),
        ),
    )


def _largest_shift(groups: Groups, names: Sequence[str]) -> str:
    shifts = groups.first.mean(axis=0) - groups.second.mean(axis=0)
    largest = np.abs(shifts).argmax()
    return f"{names[largest]} {shifts[largest]:+.2f}"


def _mmd(groups: Groups) -> Effect:
    """Test the maximum mean discrepancy between two groups by permutation."""
    # The cost is quadratic, so large groups are sampled. The same seed keeps paired rows together.
    first = np.random.default_rng(0).permutation(groups.first)[:_MOST_COMPARED]
    second = np.random.default_rng(0).permutation(groups.second)[:_MOST_COMPARED]
    kernel = _gaussian_kernel(np.concatenate([first, second]))
    size = len(first)

    def discrepancy(weights: Matrix) -> Matrix:
        squared = ((weights @ kernel) * weights).sum(axis=1)
        return np.asarray(np.sqrt(squared.round(12).clip(0)))

    if groups.is_paired:
        differing = np.eye(size)[(first != second).any(axis=1)]
        return swap_test(size, len(differing), lambda signs: discrepancy(signs @ np.c_[differing, -differing] / size))

    weights = np.repeat([1 / size, -1 / len(second)], [size, len(second)])
    shuffled = np.random.default_rng(0).permuted(np.tile(weights, (_RESAMPLES, 1)), axis=1)
    discrepancies = discrepancy(np.vstack([weights, shuffled]))
    observed = discrepancies[0]
    # Groups of one size are just as far apart when they change places.
    widest_splits = 2 if size == len(second) else 1
    least_p = max(widest_splits / comb(len(weights), size), 1 / len(discrepancies))
    return Effect(scenes=len(weights), mean=observed, p=float(np.mean(discrepancies >= observed)), least_p=least_p)


def _gaussian_kernel(points: Matrix) -> Matrix:
    """Return the kernel between every two points. It is as wide as their median distance."""
    squared = pdist(points, "sqeuclidean")
    width = np.median(squared[squared > 0]) if squared.any() else 1
    return np.asarray(np.exp(-squareform(squared) / width))

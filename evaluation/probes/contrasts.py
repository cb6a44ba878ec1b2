"""Ratings set against something: the other person's, the emotion's trigger, a near emotion's, or another run's."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from math import comb
from typing import NamedTuple, cast

import numpy as np
from scipy.spatial.distance import pdist, squareform

from chiaroscuro.evaluation.probes.decoding import Quadrant
from chiaroscuro.evaluation.probes.ratings import MIN_SCENES, Matrix, Ratings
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

    a: Matrix
    b: Matrix
    is_paired: bool


def two_people(ratings: Ratings, taxonomy: Taxonomy) -> Part:
    title, names = "Where the two people part", ratings.dimensions.names
    by_row: dict[tuple[str, str], dict[str | None, Matrix]] = defaultdict(dict)
    for row, values in zip(ratings.rows, ratings.unit, strict=True):
        by_row[row.scene_id, row.row_id][taxonomy.valence(row.emotion)] = values
    gaps = [
        (scene, own["positive"] - own["negative"])
        for (scene, _), own in by_row.items()
        if {"positive", "negative"} <= own.keys()
    ]
    opening = "The positive person's rating less the negative one's, on 0–1. They part on"
    return _by_dimension(title, opening, names, gaps, "more scenes in which both people were rated")


def _by_dimension(
    title: str, opening: str, names: Sequence[str], gaps: Sequence[tuple[str, Matrix]], needed: str
) -> Part:
    effects = corrected([effect((scene, gap[column]) for scene, gap in gaps) for column in range(len(names))])
    if all(one.too_few for one in effects):
        return too_few(title, needed)
    ranked = dict(sorted(zip(names, effects, strict=True), key=lambda test: -abs(test[1].mean or 0)))
    return Part(
        {name: {"gap": one.mean, "p": one.p, "too_few": one.too_few} for name, one in ranked.items()},
        Section(
            title=title,
            text=f"{opening} {tally(effects, 'dimensions')} (paired permutation tests, with Holm's correction).",
            table=Table(
                header=["Dimension", "Gap", "Test"],
                rows=[[name, one.mean, tested(one)] for name, one in ranked.items()],
            ),
            plot=Bars(labels=list(ranked), series={"gap": [one.mean or 0 for one in ranked.values()]}, axis="gap"),
        ),
    )


def contradictions(ratings: Ratings, taxonomy: Taxonomy) -> Part:
    def against(emotion: str, raw: Matrix, unit: Matrix) -> Iterator[str]:
        own = {emotion, taxonomy.valence(emotion)}
        for (name, dimension), value, place in zip(ratings.dimensions.dimensions.items(), raw, unit, strict=True):
            if (own.intersection(dimension.high) and place < FAR) or (
                own.intersection(dimension.low) and place > 1 - FAR
            ):
                yield f"{name} {value:g}"

    found = [
        {"id": row.id, "emotion": row.emotion, "ratings": ", ".join(faults)}
        for row, raw, unit in zip(ratings.rows, ratings.raw, ratings.unit, strict=True)
        if (faults := [*against(row.emotion, raw, unit)])
    ]
    found.sort(key=lambda one: -one["ratings"].count(","))
    text = f"{len(found):,} of {len(ratings.rows):,} have a rating at the far end from what their emotion implies."
    rows = [list(one.values()) for one in found[:LISTED]]
    return Part(
        found,
        Section(
            title="Ratings that contradict the trigger",
            text=text + " --json lists them all." * (len(found) > LISTED),
            table=Table(header=["Id", "Emotion", "Ratings"], rows=rows) if rows else None,
        ),
    )


def near_emotions(ratings: Ratings, places: Mapping[str, Quadrant]) -> Part:
    """Emotions of one quadrant, which neither valence nor arousal tells apart."""
    groups = {
        f"{a}/{b}": Groups(ratings.per_scene(a), ratings.per_scene(b), is_paired=False)
        for a, b in combinations(ratings.emotions_with(MIN_SCENES), 2)
        if places[a].arousal and places[a] == places[b]
    }
    needed = "more scenes of two emotions that share their valence and arousal"
    return _compared("Near emotions", "The ratings tell apart", "pairs", groups, ratings.dimensions.names, needed)


def drift(ratings: Ratings, other: Ratings) -> dict[str, Part]:
    """Runs that rated the same people are compared person by person, which sees far smaller shifts."""
    names, theirs = ratings.dimensions.names, dict[tuple[str, str], Matrix]()
    for row, values in zip(other.rows, other.unit, strict=True):
        theirs.setdefault((row.id, row.emotion), values)
    pairs = [
        (row, own, theirs[key])
        for row, own in zip(ratings.rows, ratings.unit, strict=True)
        if (key := (row.id, row.emotion)) in theirs
    ]
    is_paired, groups = 2 * len(pairs) > min(len(ratings.rows), len(other.rows)), {}
    for emotion in sorted(set(ratings.emotions_with(MIN_SCENES)) & set(other.emotions_with(MIN_SCENES))):
        by_scene = {row.scene_id: both for row, *both in reversed(pairs) if row.emotion == emotion}
        if is_paired and by_scene:
            a, b = np.swapaxes(list(by_scene.values()), 0, 1)
            groups[emotion] = Groups(a, b, is_paired=True)
        else:
            groups[emotion] = Groups(ratings.per_scene(emotion), other.per_scene(emotion), is_paired=False)
    needed = "more scenes of each emotion in both runs"
    parts = {"drift": _compared("Drift from the other run", "The runs differ on", "emotions", groups, names, needed)}
    if is_paired:
        opening = "This run's rating less the other's for the same person, on 0–1. They differ on"
        gaps = [(row.scene_id, own - others) for row, own, others in pairs]
        parts["shifts"] = _by_dimension("Drift by dimension", opening, names, gaps, "more scenes that both runs rated")
    return parts


def drift_finding(parts: Mapping[str, Part]) -> str:
    tests = {name: cast(dict[str, dict[str, float]], part.figures or {}) for name, part in parts.items()}
    if not any(tests.values()):
        return "There are too few scenes to test for drift."
    # Two families of tests share the one verdict, so each gets half the room for a false alarm.
    moved = [[name for name, one in own.items() if one["p"] < ALPHA / len(tests)] for own in tests.values()]
    if not any(moved):
        return "No clear drift from the other run was seen."
    return f"They drift from the other run in {', '.join(moved[-1] or moved[0])}."


def _compared(
    title: str, opening: str, what: str, groups: Mapping[str, Groups], names: Sequence[str], needed: str
) -> Part:
    tests = dict(zip(groups, corrected([_mmd(*own) for own in groups.values()]), strict=True))
    if all(one.too_few for one in tests.values()):
        return too_few(title, needed)
    shifts = {name: own.a.mean(axis=0) - own.b.mean(axis=0) for name, own in groups.items()}
    moved = {name: f"{names[i]} {shift[i]:+.2f}" for name, shift in shifts.items() for i in [np.abs(shift).argmax()]}
    sizes = {name: (one.mean or 0) ** 2 for name, one in tests.items()}
    return Part(
        {
            name: {"mmd": sizes[name], "p": one.p, "largest_shift": moved[name]}
            for name, one in tests.items()
            if not one.too_few
        },
        Section(
            title=title,
            text=f"{opening} {tally([*tests.values()], what)} (maximum mean discrepancy, permutation tests with "
            "Holm's correction). Shifts are on 0–1.",
            table=Table(
                header=[what.capitalize(), "MMD²", "Test", "Largest shift"],
                rows=[[name, sizes[name], tested(one), moved[name]] for name, one in tests.items()],
            ),
            plot=Bars(labels=list(tests), series={"MMD²": [*sizes.values()]}, axis="MMD²"),
        ),
    )


def _mmd(a: Matrix, b: Matrix, is_paired: bool) -> Effect:
    """With a Gaussian kernel as wide as the median distance. Its cost is quadratic, so large groups are sampled."""
    a, b = (np.random.default_rng(0).permutation(group)[:_MOST_COMPARED] for group in (a, b))
    squared, size = pdist(np.concatenate([a, b]), "sqeuclidean"), len(a)
    kernel = np.exp(-squareform(squared) / (np.median(squared[squared > 0]) if squared.any() else 1))

    def discrepancy(weights: Matrix) -> Matrix:
        return np.asarray(np.sqrt(((weights @ kernel) * weights).sum(axis=1).round(12).clip(0)))

    if is_paired:
        differing = np.eye(size)[(a != b).any(axis=1)]
        return swap_test(size, len(differing), lambda signs: discrepancy(signs @ np.c_[differing, -differing] / size))
    weights = np.repeat([1 / size, -1 / len(b)], [size, len(b)])
    shuffled = np.random.default_rng(0).permuted(np.tile(weights, (_RESAMPLES, 1)), axis=1)
    found = discrepancy(np.vstack([weights, shuffled]))
    least = max((1 + (size == len(b))) / comb(len(weights), size), 1 / len(found))
    return Effect(scenes=len(weights), mean=found[0], p=float(np.mean(found >= found[0])), least_p=least)

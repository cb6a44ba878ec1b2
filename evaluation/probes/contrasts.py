"""Ratings set against something: the other person's, the emotion's trigger, or another run's."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np
from scipy import stats
from scipy.spatial.distance import pdist, squareform

from chiaroscuro.evaluation.probes.ratings import Matrix, Ratings
from chiaroscuro.evaluation.probes.result import Part, too_few
from chiaroscuro.evaluation.probes.structure import MIN_SCENES
from chiaroscuro.evaluation.report.sections import Bars, Section, Table, p_value
from chiaroscuro.evaluation.significance import ALPHA, MIN_PAIRS, effect, holm
from chiaroscuro.taxonomy.emotions import Taxonomy

# A rating contradicts a trigger when it lies in the far quarter of its scale.
FAR = 0.25
LISTED = 10
_MOST_COMPARED = 200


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
    effects = [effect((scene, gap[column]) for scene, gap in gaps) for column in range(len(names))]
    if effects[0].p is None:
        return too_few(title, f"{MIN_PAIRS} scenes in which both people were rated")
    tests = zip(names, (one.mean or 0.0 for one in effects), holm([one.p or 0.0 for one in effects]), strict=True)
    ranked = sorted(tests, key=lambda test: -abs(test[1]))
    return Part(
        {name: {"gap": gap, "p": p} for name, gap, p in ranked},
        Section(
            title=title,
            text=f"The positive person's rating less the negative one's, on 0–1. They part on "
            f"{sum(p < ALPHA for *_, p in ranked)} of {len(names)} dimensions "
            "(Wilcoxon tests, with Holm's correction).",
            table=Table(header=["Dimension", "Gap", "Test"], rows=[[name, gap, p_value(p)] for name, gap, p in ranked]),
            plot=Bars(labels=[test[0] for test in ranked], series={"gap": [test[1] for test in ranked]}, axis="gap"),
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


def drift(ratings: Ratings, other: Ratings) -> Part:
    title, names = "Drift from the other run", ratings.dimensions.names
    emotions = sorted(set(ratings.emotions_with(MIN_SCENES)) & set(other.emotions_with(MIN_SCENES)))
    if not emotions:
        return too_few(title, f"an emotion with {MIN_SCENES} scenes in both runs")
    pairs = [(ratings.per_scene(emotion), other.per_scene(emotion)) for emotion in emotions]
    sizes, ps = zip(*(_mmd(*pair) for pair in pairs), strict=True)
    shifts = [own.mean(axis=0) - others.mean(axis=0) for own, others in pairs]
    moved = [f"{names[column]} {shift[column]:+.2f}" for shift in shifts for column in [np.abs(shift).argmax()]]
    tests = list(zip(emotions, sizes, holm(ps), moved, strict=True))
    return Part(
        {emotion: {"mmd": size, "p": p, "largest_shift": shift} for emotion, size, p, shift in tests},
        Section(
            title=title,
            text=f"The runs differ on {sum(test[2] < ALPHA for test in tests)} of {len(emotions)} emotions "
            "(maximum mean discrepancy, permutation tests with Holm's correction). Shifts are on 0–1.",
            table=Table(
                header=["Emotion", "MMD²", "Test", "Largest shift"],
                rows=[[emotion, size, p_value(p), shift] for emotion, size, p, shift in tests],
            ),
            plot=Bars(labels=emotions, series={"MMD²": sizes}, axis="MMD²"),
        ),
    )


def _mmd(a: Matrix, b: Matrix) -> tuple[float, float]:
    """With a Gaussian kernel as wide as the median distance. Its cost is quadratic, so large groups are sampled."""
    a, b = (np.random.default_rng(0).permutation(group)[:_MOST_COMPARED] for group in (a, b))
    squared = pdist(np.concatenate([a, b]), "sqeuclidean")
    kernel = np.exp(-squareform(squared) / (np.median(squared[squared > 0]) if squared.any() else 1))

    def statistic(first: Matrix, _: Matrix) -> float:
        weights = np.full(len(kernel), -1 / len(b))
        weights[first.astype(int)] = 1 / len(a)
        return round(float(weights @ kernel @ weights), 12)

    places = np.split(np.arange(len(kernel)), [len(a)])
    result = stats.permutation_test(places, statistic, vectorized=False, alternative="greater", n_resamples=999, rng=0)
    return float(result.statistic), float(result.pvalue)

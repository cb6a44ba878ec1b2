"""The figures of a transfer experiment, and their tables."""

from collections.abc import Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy import stats

from chiaroscuro.evaluation.intervals import pooled, ratio_interval, variance_of_mean
from chiaroscuro.evaluation.report.sections import Bars, Cell, Section, Table
from chiaroscuro.evaluation.significance import Array, Effect, corrected, swap_test, tested
from chiaroscuro.pipeline.config.sections import Train
from chiaroscuro.taxonomy.records import Record


class Accuracy(Record):
    within_valence: float
    interval: tuple[float, float]
    all_emotions: float
    by_seed: list[float]


class Trained(Record):
    examples: int
    # Of the first seed, whose checkpoint is kept.
    validation_by_epoch: list[float]
    tests: dict[str, Accuracy]


class TestSet(Record):
    items: int
    left_out: dict[str, int]
    # The accuracy of always naming each valence's commonest emotion.
    majority: float


class ArmLead(Record):
    test: str
    better: str
    worse: str
    lead: Effect


class Transfer(Record):
    settings: Train
    sets: dict[str, TestSet]
    arms: dict[str, Trained]
    comparisons: list[ArmLead]


def accuracy(scenes: Sequence[str], within: Array, among_all: Array) -> Accuracy:
    """Sum up one arm on one test set. Each array has a row for each seed, which says whether each item was right."""
    by_seed = within.mean(axis=1).tolist()
    low, high = ratio_interval(_by_scene(scenes, within), by_seed)
    return Accuracy(
        within_valence=100 * within.mean(),
        interval=(100 * low, 100 * high),
        all_emotions=100 * among_all.mean(),
        by_seed=[100 * share for share in by_seed],
    )


def compare(test: str, scenes: Sequence[str], right: Mapping[str, Array]) -> list[ArmLead]:
    """Test each pair of arms on the same items, with Holm's correction."""
    best_first = sorted(right, key=lambda arm: -right[arm].mean())
    pairs = list(combinations(best_first, 2))
    leads = corrected([_lead(scenes, 100.0 * right[better] - 100.0 * right[worse]) for better, worse in pairs])
    return [
        ArmLead(test=test, better=better, worse=worse, lead=lead)
        for (better, worse), lead in zip(pairs, leads, strict=True)
    ]


def _lead(scenes: Sequence[str], gaps: Array) -> Effect:
    """Test one arm's lead over another, given the gap between them for each seed and item."""
    totals, items = _by_scene(scenes, gaps).T
    differing = totals[totals != 0]
    lead = swap_test(len(totals), len(differing), lambda signs: signs @ differing / len(scenes))
    if len(gaps) == 1 or lead.p is None:
        return lead
    # With several seeds, a lead must also stand out from the seeds' spread: a t-test on both variances.
    by_scene = ((totals - gaps.mean() * items) / items.mean()).tolist()
    by_seed = gaps.mean(axis=1).tolist()
    variance, freedom = pooled([variance_of_mean(by_scene), variance_of_mean(by_seed)])
    p = 2 * stats.t.sf(abs(gaps.mean()) / np.sqrt(variance), freedom) if variance else 0
    return lead.model_copy(update={"p": max(float(p), lead.p)})


def _by_scene(scenes: Sequence[str], values: Array) -> Array:
    """Return a row for each scene: the total of its items' means over the seeds, and the number of its items."""
    _, scene_of_item = np.unique(scenes, return_inverse=True)
    totals = np.bincount(scene_of_item, values.mean(axis=0)).round(9)
    return np.array([totals, np.bincount(scene_of_item)]).T


def sections(result: Transfer) -> list[Section]:
    report = [_within_valence_section(result), _all_emotions_section(result)]
    if result.comparisons:
        report.append(_differences_section(result))
    return report


def _within_valence_section(result: Transfer) -> Section:
    rows: list[list[Cell]] = []
    for name, test_set in result.sets.items():
        cells = [_with_interval(arm.tests[name]) for arm in result.arms.values()]
        rows.append([name, test_set.items, *cells, f"{test_set.majority:.1f}"])
    series: dict[str, Sequence[float]] = {}
    for name, arm in result.arms.items():
        series[name] = [figures.within_valence for figures in arm.tests.values()]
    sizes = ", ".join(f"{name} {arm.examples:,}" for name, arm in result.arms.items())
    return Section(
        title="Accuracy within the gold valence",
        text=f"With 95% intervals by scene. {_about_seeds(result.settings)} Training examples: {sizes}.",
        table=Table(header=["Tested on", "Items", *result.arms, "Majority"], rows=rows),
        plot=Bars(labels=list(result.sets), series=series, axis="accuracy"),
    )


def _all_emotions_section(result: Transfer) -> Section:
    rows: list[list[Cell]] = []
    for name, test_set in result.sets.items():
        cells = [f"{arm.tests[name].all_emotions:.1f}" for arm in result.arms.values()]
        rows.append([name, test_set.items, *cells])
    table = Table(header=["Tested on", "Items", *result.arms], rows=rows)
    return Section(title="Accuracy among all emotions", table=table)


def _differences_section(result: Transfer) -> Section:
    rows = [[pair.test, pair.better, pair.worse, pair.lead.mean, tested(pair.lead)] for pair in result.comparisons]
    return Section(
        title="Differences between the arms",
        text=f"Paired tests by scene, with Holm's correction on each set. {_about_seeds(result.settings)}",
        table=Table(header=["Tested on", "Arm", "Against", "Lead", "Test"], rows=rows),
    )


def _with_interval(figures: Accuracy) -> str:
    low, high = figures.interval
    return f"{figures.within_valence:.1f} ({low:.0f}–{high:.0f})"


def _about_seeds(settings: Train) -> str:
    if settings.seeds > 1:
        return f"Each figure is the mean of {settings.seeds} seeds, and allows for their spread."
    return "With one seed, the figures are about these checkpoints and not about the arms; --seeds trains more."

"""The figures of a transfer experiment, and their tables."""

from collections.abc import Callable, Mapping, Sequence
from itertools import combinations

import numpy as np
from scipy import stats

from chiaroscuro.evaluation.intervals import pooled, ratio_interval, variance_of_mean
from chiaroscuro.evaluation.report.sections import Bars, Section, Table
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
    """The two arrays have a row for each seed, which says for each item whether it was right."""
    by_seed = within.mean(axis=1).tolist()
    low, high = ratio_interval(_by_scene(scenes, within), by_seed)
    return Accuracy(
        within_valence=100 * within.mean(),
        interval=(100 * low, 100 * high),
        all_emotions=100 * among_all.mean(),
        by_seed=[100 * own for own in by_seed],
    )


def compare(test: str, scenes: Sequence[str], right: Mapping[str, Array]) -> list[ArmLead]:
    """Each pair of arms on the same items, with Holm's correction."""
    pairs = list(combinations(sorted(right, key=lambda arm: -right[arm].mean()), 2))
    leads = corrected([_lead(scenes, 100.0 * right[a] - 100.0 * right[b]) for a, b in pairs])
    return [ArmLead(test=test, better=a, worse=b, lead=lead) for (a, b), lead in zip(pairs, leads, strict=True)]


def _lead(scenes: Sequence[str], gaps: Array) -> Effect:
    """With several seeds, a lead must also stand out from the seeds' spread: a t-test on both variances."""
    totals, items = _by_scene(scenes, gaps).T
    lead = swap_test(
        len(totals), int(np.count_nonzero(totals)), lambda signs: signs @ totals[totals != 0] / len(scenes)
    )
    if len(gaps) == 1 or lead.p is None:
        return lead
    of_scenes = ((totals - gaps.mean() * items) / items.mean()).tolist()
    variance, freedom = pooled([variance_of_mean(of_scenes), variance_of_mean(gaps.mean(axis=1).tolist())])
    p = 2 * stats.t.sf(abs(gaps.mean()) / np.sqrt(variance), freedom) if variance else 0
    return lead.model_copy(update={"p": max(float(p), lead.p)})


def _by_scene(scenes: Sequence[str], values: Array) -> Array:
    """For each scene, the total of its items' means over the seeds, and the number of its items."""
    _, places = np.unique(scenes, return_inverse=True)
    return np.array([np.bincount(places, values.mean(axis=0)).round(9), np.bincount(places)]).T


def sections(result: Transfer) -> list[Section]:
    arms = result.arms

    def table(cell: Callable[[Accuracy], str]) -> list[list[str | int]]:
        return [
            [name, own.items, *(cell(arm.tests[name]) for arm in arms.values())] for name, own in result.sets.items()
        ]

    within = table(lambda found: "{:.1f} ({:.0f}–{:.0f})".format(found.within_valence, *found.interval))
    sizes = ", ".join(f"{name} {arm.examples:,}" for name, arm in arms.items())
    seeds = "With one seed, the figures are about these checkpoints and not about the arms; --seeds trains more."
    if result.settings.seeds > 1:
        seeds = f"Each figure is the mean of {result.settings.seeds} seeds, and allows for their spread."
    differences = Section(
        title="Differences between the arms",
        text=f"Paired tests by scene, with Holm's correction on each set. {seeds}",
        table=Table(
            header=["Tested on", "Arm", "Against", "Lead", "Test"],
            rows=[[c.test, c.better, c.worse, c.lead.mean, tested(c.lead)] for c in result.comparisons],
        ),
    )
    return [
        Section(
            title="Accuracy within the gold valence",
            text=f"With 95% intervals by scene. {seeds} Training examples: {sizes}.",
            table=Table(
                header=["Tested on", "Items", *arms, "Majority"],
                rows=[[*row, f"{own.majority:.1f}"] for row, own in zip(within, result.sets.values(), strict=True)],
            ),
            plot=Bars(
                labels=list(result.sets),
                series={name: [found.within_valence for found in arm.tests.values()] for name, arm in arms.items()},
                axis="accuracy",
            ),
        ),
        Section(
            title="Accuracy among all emotions",
            table=Table(header=["Tested on", "Items", *arms], rows=table(lambda found: f"{found.all_emotions:.1f}")),
        ),
        *[differences] * bool(result.comparisons),
    ]

"""Tests that the scores and the probes share."""

from collections import defaultdict
from collections.abc import Iterable, Sequence

import numpy as np
from scipy import stats

from chiaroscuro.taxonomy.records import Record

ALPHA = 0.05
# With fewer, no two-sided signed-rank test can reach ALPHA.
MIN_PAIRS = 6

Interval = tuple[float, float]


class Effect(Record):
    """A mean difference over scenes. `p` is None with too few of them."""

    scenes: int
    mean: float | None
    p: float | None

    @property
    def found(self) -> bool:
        return self.p is not None and self.p < ALPHA


def effect(differences: Iterable[tuple[str, float]]) -> Effect:
    """Whether (scene, difference) pairs lean one way, by Wilcoxon's test. A scene counts once."""
    by_scene = defaultdict(list)
    for scene, difference in differences:
        by_scene[scene].append(difference)
    means = np.array([np.mean(own) for own in by_scene.values()]).round(9)
    p = None if len(means) < MIN_PAIRS else float(stats.wilcoxon(means[means != 0]).pvalue) if means.any() else 1.0
    return Effect(scenes=len(means), mean=float(means.mean()) if len(means) else None, p=p)


def correlation(a: Sequence[float], b: Sequence[float], *, of_ranks: bool = False) -> tuple[float, float]:
    """The coefficient and its p-value. What never varies is correlated with nothing."""
    if len(set(a)) < 2 or len(set(b)) < 2:
        return 0.0, 1.0
    result = (stats.spearmanr if of_ranks else stats.pearsonr)(a, b)
    return float(result.statistic), float(np.nan_to_num(result.pvalue, nan=1))


def holm(ps: Sequence[float]) -> list[float]:
    """P-values corrected for having made all these tests."""
    order = np.argsort(ps)
    corrected = np.empty(len(ps))
    corrected[order] = np.maximum.accumulate(np.array(ps)[order] * np.arange(len(ps), 0, -1)).clip(max=1)
    return [float(p) for p in corrected]


def share_interval(shares: Sequence[float]) -> Interval | None:
    """A 95% interval for the mean of each scene's share, such as that of its labels that are right.

    It is Clopper and Pearson's, with a scene as one trial, since what belongs to one scene hangs together.
    """
    hits, trials = sum(shares), len(shares)
    if not trials:
        return None
    low = stats.beta.ppf(ALPHA / 2, hits, trials - hits + 1) if hits else 0
    return float(low), float(stats.beta.ppf(1 - ALPHA / 2, hits + 1, trials - hits) if hits < trials else 1)


def total_interval(counts: Sequence[int]) -> Interval:
    """A 95% interval for a total of rare events: Poisson's, widened as far as the events come in bunches."""
    total = sum(counts)
    bunch = max(sum(count**2 for count in counts) / total, 1) if total else 1
    low = stats.gamma.ppf(ALPHA / 2, total / bunch) if total else 0
    return float(low * bunch), float(stats.gamma.ppf(1 - ALPHA / 2, total / bunch + 1) * bunch)

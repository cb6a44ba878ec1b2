"""95% intervals that hold on small sets. A scene is the unit of evidence, since its labels hang together."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from scipy import stats

from chiaroscuro.evaluation.significance import ALPHA, Array

Interval = tuple[float, float]


class Variance(NamedTuple):
    value: float
    # Degrees of freedom.
    freedom: float


def share_interval(shares: Sequence[float]) -> Interval | None:
    """Return the interval for the mean of one share per scene, such as that of its labels that are right.

    A scene counts as one trial.
    """
    if not shares:
        return None
    return _clopper_pearson(sum(shares) / len(shares), len(shares))


def score_interval(
    counts: Array, score: Callable[[Array], Array], labels: int, seeds: Sequence[float] = ()
) -> Interval:
    """Return the interval for a score on 0–1 that follows from counts.

    `counts` has a row for each scene, and `score` takes rows of totals. `seeds` holds the score of each training run,
    if the counts are their mean.

    This is Korn and Graubard's: Clopper and Pearson's, on as many independent trials as would vary as much as the
    score does when each scene is left out in turn. A bootstrap is too narrow on few scenes, and has no width if none is
    wrong.
    """
    scenes = len(counts)
    if scenes < 2:
        return 0.0, 1.0
    total = counts.sum(axis=0)
    observed = float(score(total[None])[0])
    without_each_scene = score(total - counts)
    between_scenes = Variance((scenes - 1) * without_each_scene.var(), scenes - 1)
    variance, freedom = pooled([between_scenes, variance_of_mean(seeds)])

    trials: float = scenes
    if variance > 1e-12 and 0 < observed < 1:
        trials = min(observed * (1 - observed) / variance, labels)
    trials *= (stats.norm.ppf(ALPHA / 2) / stats.t.ppf(ALPHA / 2, freedom)) ** 2

    # Macro-F1 runs low on few scenes, so the interval also reaches around the score with its bias taken out.
    unbiased = float(np.clip(observed + (scenes - 1) * (observed - without_each_scene.mean()), 0, 1))
    low, _ = _clopper_pearson(min(observed, unbiased), trials)
    _, high = _clopper_pearson(max(observed, unbiased), trials)
    return low, high


def ratio_interval(hits_and_trials: Array, seeds: Sequence[float] = ()) -> Interval:
    """Return the interval for the share of hits, given a row of (hits, trials) for each scene."""

    def share_of_hits(totals: Array) -> Array:
        hits, trials = totals.T
        return np.asarray(hits / trials)

    return score_interval(hits_and_trials, share_of_hits, hits_and_trials[:, 1].sum(), seeds)


def total_interval(counts: Sequence[int]) -> Interval:
    """Return the interval for a total of rare events: Poisson's, widened as far as the events come in bunches."""
    total = sum(counts)
    if not total:
        return 0.0, float(stats.gamma.ppf(1 - ALPHA / 2, 1))
    bunch_size = max(sum(count**2 for count in counts) / total, 1)
    bunches = total / bunch_size
    low = stats.gamma.ppf(ALPHA / 2, bunches)
    high = stats.gamma.ppf(1 - ALPHA / 2, bunches + 1)
    return float(low * bunch_size), float(high * bunch_size)


def variance_of_mean(values: Sequence[float]) -> Variance:
    if len(values) < 2:
        return Variance(0.0, 1)
    return Variance(float(np.var(values, ddof=1)) / len(values), len(values) - 1)


def pooled(variances: Sequence[Variance]) -> Variance:
    """Add up variances, and work out the degrees of freedom of the sum by Satterthwaite's rule."""
    total = sum(variance.value for variance in variances)
    spread = sum(variance.value**2 / variance.freedom for variance in variances)
    if spread > 1e-30:
        return Variance(total, total**2 / spread)
    return Variance(total, variances[0].freedom)


def _clopper_pearson(share: float, trials: float) -> Interval:
    hits = share * trials
    low = stats.beta.ppf(ALPHA / 2, hits, trials - hits + 1) if share > 0 else 0
    high = stats.beta.ppf(1 - ALPHA / 2, hits + 1, trials - hits) if share < 1 else 1
    return float(low), float(high)

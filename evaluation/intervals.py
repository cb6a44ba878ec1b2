"""95% intervals that hold on small sets. A scene is the unit of evidence, since its labels hang together."""

from collections.abc import Callable, Sequence

import numpy as np
from scipy import stats

from chiaroscuro.evaluation.significance import ALPHA, Array

Interval = tuple[float, float]


def share_interval(shares: Sequence[float]) -> Interval | None:
    """For the mean of each scene's share, such as that of its labels that are right, with a scene as one trial."""
    return _clopper_pearson(sum(shares) / len(shares), len(shares)) if shares else None


def score_interval(
    counts: Array, score: Callable[[Array], Array], labels: int, seeds: Sequence[float] = ()
) -> Interval:
    """For a score on 0–1 that follows from counts. `counts` has a row for each scene, and `score` takes rows of totals.

    This is Korn and Graubard's: Clopper and Pearson's, on as many independent trials as would vary as much as the
    score does when each scene is left out in turn. A bootstrap is too narrow on few scenes, and has no width if none is
    wrong. `seeds` holds the score of each training run, if the counts are their mean.
    """
    scenes, total = len(counts), counts.sum(axis=0)
    if scenes < 2:
        return 0.0, 1.0
    found, without_one = float(score(total[None])[0]), score(total - counts)
    variance, freedom = pooled([((scenes - 1) * without_one.var(), scenes - 1), variance_of_mean(seeds)])
    trials = min(found * (1 - found) / variance, labels) if variance > 1e-12 and 0 < found < 1 else scenes
    trials *= (stats.norm.ppf(ALPHA / 2) / stats.t.ppf(ALPHA / 2, freedom)) ** 2
    # Macro-F1 runs low on few scenes, so the interval also reaches around the score with its bias taken out.
    unbiased = float(np.clip(found + (scenes - 1) * (found - without_one.mean()), 0, 1))
    return _clopper_pearson(min(found, unbiased), trials)[0], _clopper_pearson(max(found, unbiased), trials)[1]


def ratio_interval(hits_and_trials: Array, seeds: Sequence[float] = ()) -> Interval:
    """For the share of hits, from a row of (hits, trials) for each scene."""
    return score_interval(hits_and_trials, lambda own: own[:, 0] / own[:, 1], hits_and_trials[:, 1].sum(), seeds)


def total_interval(counts: Sequence[int]) -> Interval:
    """For a total of rare events: Poisson's, widened as far as the events come in bunches."""
    total = sum(counts)
    bunch = max(sum(count**2 for count in counts) / total, 1) if total else 1
    low = stats.gamma.ppf(ALPHA / 2, total / bunch) if total else 0
    return float(low * bunch), float(stats.gamma.ppf(1 - ALPHA / 2, total / bunch + 1) * bunch)


def variance_of_mean(values: Sequence[float]) -> tuple[float, float]:
    """With its degrees of freedom."""
    return (float(np.var(values, ddof=1)) / len(values), len(values) - 1) if len(values) > 1 else (0.0, 1)


def pooled(variances: Sequence[tuple[float, float]]) -> tuple[float, float]:
    """The sum of (variance, degrees of freedom) pairs, by Satterthwaite's rule."""
    total, spread = sum(own for own, _ in variances), sum(own**2 / freedom for own, freedom in variances)
    return total, total**2 / spread if spread > 1e-30 else variances[0][1]


def _clopper_pearson(share: float, trials: float) -> Interval:
    hits = share * trials
    low = stats.beta.ppf(ALPHA / 2, hits, trials - hits + 1) if share > 0 else 0
    return float(low), float(stats.beta.ppf(1 - ALPHA / 2, hits + 1, trials - hits) if share < 1 else 1)

"""Tests that the scores and the probes share. A scene is the unit of evidence, since its labels hang together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import Field, computed_field
from scipy import stats

from chiaroscuro.evaluation.report.sections import p_value
from chiaroscuro.taxonomy.records import Record

ALPHA = 0.05
# With fewer, no two-sided paired test can reach ALPHA.
MIN_PAIRS = 6
# Every pattern of swaps is tried for up to 13 scenes, and this many random ones for more.
SWAPS = 2**12
_BATCH = 256
# A p-value that rests on fewer random patterns than this is read from the tail of their spread.
_RARE = 10
Array = NDArray[Any]


class Effect(Record):
    """A difference over scenes. `p` is None with fewer than MIN_PAIRS of them."""

    scenes: int
    mean: float | None
    p: float | None
    # The lowest p that the test could have given on this many scenes.
    least_p: float = Field(0, exclude=True)

    @property
    def found(self) -> bool:
        return self.p is not None and self.p < ALPHA

    @computed_field  # type: ignore[prop-decorator]
    @property
    def too_few(self) -> bool:
        return not self.found and (self.p is None or self.least_p >= ALPHA)


def tested(effect: Effect) -> str:
    """Put the result of a test into words: its p-value, or why there is none."""
    if effect.p is None:
        return f"too few scenes for a test, which needs {MIN_PAIRS}"
    return "too few scenes differ for a test" if effect.too_few else p_value(effect.p)


def swap_test(scenes: int, differing: int, statistic: Callable[[Array], Array]) -> Effect:
    """Run a paired permutation test: how often the gap is this wide when each scene's two sides swap at random.

    `statistic` gives a gap for each row of signs. A row has a sign for each scene that differs, and -1 swaps it.
    SciPy's own cannot give a p below one over its resamples, which a correction for many tests then multiplies.
    """
    observed = float(statistic(np.ones((1, differing)))[0]) if scenes else None
    least_p = 2.0 ** (1 - (differing or scenes))
    if scenes < MIN_PAIRS:
        p = None
    elif not observed:
        p = 1.0
    elif least_p >= 1 / SWAPS:
        p = _exact_p(observed, differing, statistic)
    else:
        p = _sampled_p(observed, differing, statistic, least_p)
    return Effect(scenes=scenes, mean=observed, p=p, least_p=least_p)


def _exact_p(observed: float, differing: int, statistic: Callable[[Array], Array]) -> float:
    # A pattern and its opposite give gaps of the same width, so half of the patterns are enough.
    patterns = np.arange(2 ** (differing - 1))
    swapped = (patterns[:, None] >> np.arange(differing)) & 1
    gaps = statistic(_signs(swapped))
    return _count_as_wide(gaps, observed) / len(gaps)


def _sampled_p(observed: float, differing: int, statistic: Callable[[Array], Array], least_p: float) -> float:
    random = np.random.default_rng(0)
    batches = []
    for _ in range(SWAPS // _BATCH):
        swapped = random.integers(2, size=(_BATCH, differing), dtype=bool)
        batches.append(statistic(_signs(swapped)))
    gaps = np.concatenate(batches)
    as_wide = _count_as_wide(gaps, observed)
    p = (as_wide + 1) / (SWAPS + 1)
    if as_wide >= _RARE:
        return p
    # Sums of random signs have lighter tails than the normal curve, so this errs on the safe side.
    normal_tail: float = 2 * stats.norm.sf(abs(observed) / np.sqrt(np.mean(gaps**2)))
    return min(p, max(normal_tail, least_p))


def _signs(swapped: Array) -> Array:
    """Turn ones and zeros into -1 for a scene that is swapped and 1 for one that is not."""
    return np.where(swapped, -1.0, 1.0)


def _count_as_wide(gaps: Array, observed: float) -> int:
    return int(np.sum(np.abs(gaps) >= abs(observed) * (1 - 1e-9)))


def effect(differences: Iterable[tuple[str, float]]) -> Effect:
    """Test whether the mean of (scene, difference) pairs is other than zero. A scene counts once."""
    by_scene = defaultdict(list)
    for scene, difference in differences:
        by_scene[scene].append(difference)
    means = np.array([sum(values) / len(values) for values in by_scene.values()]).round(9)
    moved = means[means != 0]
    return swap_test(len(means), len(moved), lambda signs: signs @ moved / len(means))


def corrected(effects: Sequence[Effect]) -> list[Effect]:
    """Return the effects with Holm's correction for having made all these tests."""
    raw_ps = {index: test.p for index, test in enumerate(effects) if test.p is not None}
    adjusted_ps = holm(list(raw_ps.values()))
    # Holm's method stops at the first test that fails, where it multiplies by the number that are left.
    tests_left = sum(1 for p in adjusted_ps if p >= ALPHA)
    adjusted = list(effects)
    for index, p in zip(raw_ps, adjusted_ps, strict=True):
        adjusted[index] = effects[index].model_copy(update={"p": p, "least_p": effects[index].least_p * tests_left})
    return adjusted


def holm(ps: Sequence[float]) -> list[float]:
    """Return p-values adjusted by Holm's method, in the order given."""
    order = np.argsort(ps)
    multiplied = np.array(ps)[order] * np.arange(len(ps), 0, -1)
    adjusted = np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(multiplied).clip(max=1)
    return [float(p) for p in adjusted]


def tally(effects: Sequence[Effect], what: str) -> str:
    """Say how many effects were found, as in "3 of 10 emotions". Those that could not have been are counted apart."""
    significant = sum(1 for test in effects if test.found)
    undecided = sum(1 for test in effects if test.too_few)
    text = f"{significant} of {len(effects) - undecided} {what}"
    if undecided:
        text += f", with too few scenes to test {undecided} more"
    return text


class Correlation(NamedTuple):
    r: float
    p: float


def correlation(
    xs: Sequence[float], ys: Sequence[float], *, of_ranks: bool = False, control: Sequence[float] = ()
) -> Correlation:
    """Correlate two series, with what `control` explains taken out of both.

    What never varies is correlated with nothing.
    """
    if of_ranks:
        xs = stats.rankdata(xs)
        ys = stats.rankdata(ys)
    series = np.array([xs, ys], dtype=float).T
    columns = [np.ones(len(xs))]
    if len(set(control)) > 1:
        columns.append(np.asarray(control))
    predictors = np.array(columns).T
    weights, *_ = np.linalg.lstsq(predictors, series)
    residuals = (series - predictors @ weights).round(9)
    if not residuals.any(axis=0).all():
        return Correlation(0.0, 1.0)
    r = float(np.corrcoef(residuals.T)[0, 1])
    freedom = len(xs) - len(columns) - 1
    if freedom <= 0:
        return Correlation(r, 1.0)
    return Correlation(r, float(stats.beta.sf(r**2, 1 / 2, freedom / 2)))

"""Tests that the scores and the probes share. A scene is the unit of evidence, since its labels hang together."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from typing import Any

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
    if effect.p is None:
        return f"too few scenes for a test, which needs {MIN_PAIRS}"
    return "too few scenes differ for a test" if effect.too_few else p_value(effect.p)


def swap_test(scenes: int, differing: int, statistic: Callable[[Array], Array]) -> Effect:
    """A paired permutation test: how often the gap is this wide when each scene's two sides swap at random.

    `statistic` gives a gap for each row of signs. A row has a sign for each scene that differs, and -1 swaps it.
    SciPy's own cannot give a p below one over its resamples, which a correction for many tests then multiplies.
    """
    observed = float(statistic(np.ones((1, differing)))[0]) if scenes else None
    least = 2.0 ** (1 - (differing or scenes))
    if scenes < MIN_PAIRS or not observed:
        return Effect(scenes=scenes, mean=observed, p=None if scenes < MIN_PAIRS else 1.0, least_p=least)
    is_exact, random = least >= 1 / SWAPS, np.random.default_rng(0)
    if is_exact:
        gaps = statistic(1.0 - 2 * (np.arange(2 ** (differing - 1))[:, None] >> np.arange(differing) & 1))
    else:
        batches = (1.0 - 2 * random.integers(2, size=(_BATCH, differing), dtype=bool) for _ in range(SWAPS // _BATCH))
        gaps = np.concatenate([statistic(signs) for signs in batches])
    as_wide = int(np.sum(np.abs(gaps) >= abs(observed) * (1 - 1e-9)))
    p = as_wide / len(gaps) if is_exact else (as_wide + 1) / (SWAPS + 1)
    if not is_exact and as_wide < _RARE:
        # Sums of random signs have lighter tails than the normal curve, so this errs on the safe side.
        p = min(p, max(2 * stats.norm.sf(abs(observed) / np.sqrt(np.mean(gaps**2))), least))
    return Effect(scenes=scenes, mean=observed, p=p, least_p=least)


def effect(differences: Iterable[tuple[str, float]]) -> Effect:
    """Whether the mean of (scene, difference) pairs is other than zero. A scene counts once."""
    by_scene = defaultdict(list)
    for scene, difference in differences:
        by_scene[scene].append(difference)
    means = np.array([sum(own) / len(own) for own in by_scene.values()]).round(9)
    moved = means[means != 0]
    return swap_test(len(means), len(moved), lambda signs: signs @ moved / len(means))


def corrected(effects: Sequence[Effect]) -> list[Effect]:
    """With Holm's correction for having made all these tests."""
    ps = holm([one.p for one in effects if one.p is not None])
    # Holm's method stops at the first test that fails, where it multiplies by the number that are left.
    left, in_turn = sum(p >= ALPHA for p in ps), iter(ps)
    return [
        one if one.p is None else one.model_copy(update={"p": next(in_turn), "least_p": one.least_p * left})
        for one in effects
    ]


def holm(ps: Sequence[float]) -> list[float]:
    order = np.argsort(ps)
    adjusted = np.empty(len(ps))
    adjusted[order] = np.maximum.accumulate(np.array(ps)[order] * np.arange(len(ps), 0, -1)).clip(max=1)
    return [float(p) for p in adjusted]


def tally(effects: Sequence[Effect], what: str) -> str:
    """Such as "3 of 10 emotions". Those that could not have been found are counted apart."""
    undecided = sum(one.too_few for one in effects)
    text = f"{sum(one.found for one in effects)} of {len(effects) - undecided} {what}"
    return text + f", with too few scenes to test {undecided} more" * bool(undecided)


def correlation(
    a: Sequence[float], b: Sequence[float], *, of_ranks: bool = False, control: Sequence[float] = ()
) -> tuple[float, float]:
    """The coefficient and its p-value, with what `control` explains taken out of both.

    What never varies is correlated with nothing.
    """
    both = np.array([stats.rankdata(own) if of_ranks else own for own in (a, b)], dtype=float).T
    known = np.array([np.ones(len(a)), *([control] if len(set(control)) > 1 else [])]).T
    rest = (both - known @ np.linalg.lstsq(known, both)[0]).round(9)
    if not rest.any(axis=0).all():
        return 0.0, 1.0
    r, freedom = float(np.corrcoef(rest.T)[0, 1]), len(a) - known.shape[1] - 1
    return r, float(stats.beta.sf(r**2, 1 / 2, freedom / 2)) if freedom > 0 else 1.0

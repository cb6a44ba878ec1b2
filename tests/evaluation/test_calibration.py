"""What the statistics say must be true. benchmarks/calibration.py runs the same simulations many more times."""

import numpy as np
import pytest
from scipy import stats
from threadpoolctl import threadpool_limits

from chiaroscuro.evaluation.significance import correlation, effect
from chiaroscuro.evaluation.significance import tested as described

import simulations
from simulations import INTERVALS, TESTS, rate

# These fit many models in each run, so they get few runs each, and are also judged together.
FITTED = (simulations.audited, simulations.decoded, simulations.within_valence, simulations.stated)
FITTED_RUNS = 10
# These take tens of milliseconds a run. All the others take a few.
RUNS = dict.fromkeys(
    (
        "Any lead among 11 systems",
        "Components",
        "Dimensions on which emotions differ",
        "Speech against behaviour",
        "Retrieval, 10 and 3 emotions",
    ),
    40,
)
USUAL_RUNS = 200


@pytest.fixture(autouse=True)
def single_thread():
    with threadpool_limits(1):
        yield


def false_alarms(name, runs):
    """Count the seeded runs without an effect in which the test reports one."""
    return round(rate(TESTS[name][0], runs, False) * runs)


def most_alarms(runs):
    """Return the count of false alarms that a true 5% test exceeds in only one set of runs in forty."""
    return stats.binom.ppf(0.975, runs, 0.05)


def is_fitted(name):
    return TESTS[name][0].func in FITTED


@pytest.mark.slow
@pytest.mark.parametrize("name", INTERVALS)
def test_an_interval_holds_the_truth(name):
    assert np.mean([rate(case, 30) for case in INTERVALS[name]]) >= 0.92


@pytest.mark.slow
@pytest.mark.parametrize("name", TESTS)
def test_a_test_finds_what_is_planted(name):
    assert rate(TESTS[name][-1], 3, True) > 0.5


@pytest.mark.slow
@pytest.mark.parametrize("name", [name for name in TESTS if not is_fitted(name)])
def test_a_test_seldom_finds_what_is_not_there(name):
    runs = RUNS.get(name, USUAL_RUNS)
    assert false_alarms(name, runs) <= most_alarms(runs)


@pytest.mark.slow
def test_the_tests_that_fit_models_seldom_find_what_is_not_there():
    alarms = {name: false_alarms(name, FITTED_RUNS) for name in TESTS if is_fitted(name)}
    assert max(alarms.values()) <= most_alarms(FITTED_RUNS), alarms
    assert sum(alarms.values()) <= most_alarms(FITTED_RUNS * len(alarms)), alarms


@pytest.mark.slow
def test_a_test_at_three_times_its_level_is_caught(monkeypatch):
    monkeypatch.setattr(simulations, "ALPHA", 0.15)
    assert false_alarms("Overlap at equal size", USUAL_RUNS) > most_alarms(USUAL_RUNS)


def test_the_paired_test_and_the_correlation_match_scipy():
    a, b = np.random.default_rng(0).normal(0.5, size=(2, 11))
    exact = stats.permutation_test((a,), np.mean, permutation_type="samples").pvalue
    assert effect(zip("abcdefghijk", a, strict=True)).p == pytest.approx(exact)
    assert correlation(list(a), list(b)) == pytest.approx(tuple(stats.pearsonr(a, b)))
    assert correlation(list(a), list(b), of_ranks=True) == pytest.approx(tuple(stats.spearmanr(a, b)))
    assert "too few" in described(effect((str(n), n < 4) for n in range(100)))

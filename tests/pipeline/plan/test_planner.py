"""The plan keeps every quota, however the set grows."""

from collections import Counter
from itertools import count, product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.plan.planner import make_slots
from chiaroscuro.pipeline.plan.quotas import emotion_shares, lacking_pairs, largest_balanced
from chiaroscuro.taxonomy.emotions import Emotion, Exclusion, Taxonomy, load_taxonomy

from balance import NEGATIVE, POSITIVE, TYPES, spread

TAXONOMY = load_taxonomy()


def grown(slots, total, seed, taxonomy=TAXONOMY, config=None):
    config = config or Config()
    shares = emotion_shares(taxonomy, config.weights)
    kept = largest_balanced(Counter(slot.pair for slot in slots), shares, total)
    pairs = lacking_pairs(kept, shares, total, seed)
    names = ((f"P{n}", f"N{n}") for n in count())
    return [*slots, *make_slots(pairs, [s.factors() for s in slots], taxonomy, config, seed, names, len(slots) + 1)]


def assert_within_one(slots, taxonomy=TAXONOMY):
    assert spread([slot.positive for slot in slots], taxonomy.names("positive")) <= 1
    assert spread([slot.negative for slot in slots], taxonomy.names("negative")) <= 1
    assert spread([slot.pair for slot in slots], taxonomy.pairs()) <= 1
    assert spread([slot.scenario_type for slot in slots], taxonomy.scenario_types) <= 1
    assert spread([slot.a_is_positive for slot in slots], [True, False]) <= 1
    assert spread([slot.positive_first for slot in slots], [True, False]) <= 1


@given(st.lists(st.integers(1, 60), min_size=1, max_size=5), st.integers(0, 1000))
def test_every_quota_is_within_one_however_the_set_grows(steps, seed):
    slots = []
    for step in steps:
        total = len(slots) + step
        slots = grown(slots, total, seed)
        assert len(slots) == total
        assert_within_one(slots)
        assert spread([(s.a_is_positive, s.positive_first) for s in slots], list(product([True, False], repeat=2))) <= 1


@given(st.integers(1, 7), st.integers(1, 7), st.integers(1, 90), st.integers(0, 1000))
def test_any_number_of_emotions_balances(positives, negatives, total, seed):
    emotions = {f"p{i}": Emotion(valence="positive", trigger="t") for i in range(positives)}
    emotions |= {f"n{i}": Emotion(valence="negative", trigger="t") for i in range(negatives)}
    taxonomy = Taxonomy(emotions=emotions, scenario_types={"one": "a", "two": "b"})
    assert_within_one(grown([], total, seed, taxonomy), taxonomy)


@given(st.integers(5, 120), st.integers(0, 1000), st.randoms())
def test_dropped_scenes_are_replaced_in_kind(total, seed, random):
    survivors = random.sample(grown([], total, seed), total * 2 // 3)
    assert_within_one(grown(survivors, total, seed))


@pytest.mark.slow
@given(st.integers(0, 1000))
def test_slot_and_order_are_independent_of_emotion_and_type(seed):
    slots = grown([], 500, seed)
    for name in POSITIVE + NEGATIVE + TYPES:
        matching = [slot for slot in slots if name in (*slot.pair, slot.scenario_type)]
        assert spread([slot.a_is_positive for slot in matching], [True, False]) <= 8
        assert spread([slot.positive_first for slot in matching], [True, False]) <= 8


@given(st.integers(1, 200), st.integers(0, 1000))
def test_weights_give_each_its_share_within_one(total, seed):
    config = Config(weights={"emotions": {"fear": 2.5, "joy": 0}, "scenario_types": {"zero_sum": 0}})
    slots = grown([], total, seed, config=config)
    counts = Counter(name for slot in slots for name in (*slot.pair, slot.scenario_type))
    assert abs(counts["fear"] - total * 2.5 / 6.5) < 1
    assert abs(counts["pride"] - total / 4) < 1
    assert counts["joy"] == counts["zero_sum"] == 0


@given(st.integers(12, 150), st.integers(0, 1000))
def test_excluded_combinations_are_never_planned_and_the_totals_hold(total, seed):
    exclude = (
        Exclusion(scenario_type="zero_sum", negative="disgust"),
        Exclusion(scenario_type="zero_sum", positive="joy"),
    )
    slots = grown([], total, seed, TAXONOMY.model_copy(update={"exclude": exclude}))
    assert not [s for s in slots if s.scenario_type == "zero_sum" and {"disgust", "joy"} & set(s.pair)]
    assert_within_one(slots)


def test_the_seed_fixes_the_plan():
    assert grown([], 40, 7) == grown([], 40, 7) != grown([], 40, 8)


def test_a_pairs_other_scenes_do_not_tell_a_scenes_layout():
    """Four scenes of each pair have about 68 of the 100 combinations by chance, and 80 if they are evened."""
    plans = [grown([], 100, seed) for seed in range(20)]
    combinations = [{(slot.pair, slot.a_is_positive, slot.positive_first) for slot in plan} for plan in plans]
    assert sum(map(len, combinations)) / len(plans) < 75

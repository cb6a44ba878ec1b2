"""A mixed set holds its quotas for any weights and taxonomy, and its layout tells nothing."""

from collections import Counter
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.plan.planner import make_slots
from chiaroscuro.pipeline.plan.set_quotas import SetQuotas
from chiaroscuro.taxonomy.emotions import Emotion, Taxonomy, load_taxonomy

WEIGHTS = st.lists(st.integers(1, 3), min_size=2, max_size=6)
CONTRASTS = st.fixed_dictionaries({name: st.integers(0, 4) for name in ("opposite", "same", "unaffected")}).filter(
    lambda weights: weights["same"] or weights["unaffected"]
)


def contrast_of(pair):
    kinds = {name[0] for name in pair}
    if "neutral" in pair:
        return "unaffected"
    return "opposite" if kinds == {"p", "m"} else "same"


@pytest.mark.slow
@given(WEIGHTS, WEIGHTS, CONTRASTS, st.lists(st.integers(1, 80), min_size=1, max_size=3), st.integers(0, 99))
def test_emotions_and_contrasts_stay_within_one_of_their_quotas(plus, minus, contrasts, steps, seed):
    by_valence = {
        "positive": {f"p{n}": w for n, w in enumerate(plus)},
        "negative": {f"m{n}": w for n, w in enumerate(minus)},
    }
    emotions = {name: Emotion(valence=valence, trigger="so") for valence, names in by_valence.items() for name in names}
    config = Config(weights={"emotions": by_valence["positive"] | by_valence["negative"], "contrasts": contrasts})
    taxonomy = Taxonomy(emotions=emotions, scenario_types={"any": "any"}).with_contrasts(config.weights.of_contrasts)
    quotas = SetQuotas.of(taxonomy, config.weights)
    same_share = contrasts["same"] / sum(contrasts.values())
    have = Counter()
    total = 0
    for step in steps:
        total += step
        try:
            kept = quotas.largest_balanced(have, total)
        except InputError:
            # Only an emotion that is more than half of its valence can lack partners of its own valence.
            assert same_share and any(2 * max(weights) > sum(weights) for weights in (plus, minus))
            return
        assert kept <= have
        whole = kept + Counter(quotas.lacking(kept, total, seed))
        assert whole.total() == quotas.largest_balanced(have | whole, total).total() == total
        for name, weight in contrasts.items():
            scenes = sum(n for pair, n in whole.items() if contrast_of(pair) == name)
            assert abs(scenes - total * weight / sum(contrasts.values())) < 1
        of_a_valence = total * (2 - contrasts["unaffected"] / sum(contrasts.values())) / 2
        for weights in by_valence.values():
            for name, weight in weights.items():
                people = sum(n for pair, n in whole.items() if name in pair)
                assert abs(people - of_a_valence * weight / sum(weights.values())) <= 1 + 1e-9
        have |= whole


@pytest.mark.slow
def test_no_layout_or_pair_stands_out_in_a_mixed_plan():
    config = Config(model="any", weights={"contrasts": {"opposite": 2, "same": 1, "unaffected": 1}})
    taxonomy = load_taxonomy().with_contrasts()
    pairs = SetQuotas.of(taxonomy, config.weights).lacking(Counter(), 400, 0)
    slots = list(make_slots(pairs, [], taxonomy, config, 0, ((f"P{n}", f"N{n}") for n in count())))
    assert set(Counter(pairs).values()) == {8, 5, 10}
    assert all(slot.scenario_type in taxonomy.types_for(slot.pair) for slot in slots)
    for contrast in taxonomy.contrasts:
        for emotion in taxonomy.emotions:
            own = [slot for slot in slots if emotion in slot.pair and taxonomy.contrast(slot.pair) == contrast]
            is_a = sum(1 for slot in own if slot.a_is_positive == (slot.positive == emotion))
            is_first = sum(1 for slot in own if slot.positive_first == (slot.positive == emotion))
            assert abs(is_a - len(own) / 2) <= 3 and abs(is_first - len(own) / 2) <= 3


def test_a_type_of_ones_own_may_have_the_name_of_a_packaged_one():
    own = load_taxonomy().model_copy(update={"scenario_types": {"different_stakes": "mine"}}).with_contrasts()
    assert list(own.types_of("opposite")) == ["different_stakes"]
    assert "different_stakes" not in own.types_of("same")

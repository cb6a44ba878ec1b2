"""Building makes up for the scenes that annotators label otherwise."""

import random

import pytest

from balance import NEGATIVE, POSITIVE
from support import annotate

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("seed", [0, 1])
def test_a_few_rounds_of_build_and_review_balance_the_gold(space, seed):
    rng = random.Random(seed)

    def relabel(labels):
        # A quarter of the scenes, and mostly toward one emotion, as people do.
        if rng.random() < 0.25:
            return [rng.choices(POSITIVE if label in POSITIVE else NEGATIVE, [1, 1, 4, 1, 1])[0] for label in labels]
        return labels

    for _ in range(5):
        if not space.build(200, "--seed", seed, posts=500).json["new_scenes"]:
            break
        assert space.build(200, posts=500).json["calls"] == 0
        annotate(space, relabel)
    status = space.status()
    assert status["scenes"] == 200
    assert set(status["emotions"].values()) == {40}
    assert 200 < status["with_gold"] == 200 + status["spares"] < 290

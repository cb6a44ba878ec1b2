"""Telling a guesser from a careful annotator."""

import random
from collections import Counter
from itertools import combinations

import pytest

from chiaroscuro.pipeline.review.flagging import clearly_worse

from balance import NEGATIVE, POSITIVE


def simulated_flags(seed, guessing, accuracy):
    """60 items for each person, two people to an item. Some items are hard for everyone."""
    rng, given, asked = random.Random(seed), [], []
    for pair in [*combinations(guessing, 2)] * (60 // (len(guessing) - 1)):
        truth, chance = (rng.choice(POSITIVE), rng.choice(NEGATIVE)), accuracy + rng.choice([-0.1, 0.1])
        given.append({})
        asked.append(truth if rng.random() < 0.7 else (rng.choice(POSITIVE), rng.choice(NEGATIVE)))
        for name in pair:
            guesses = rng.random() < guessing[name]
            given[-1][name] = tuple(
                rng.choice(options)
                if guesses
                else label
                if rng.random() < chance
                else rng.choice(sorted({*options} - {label}))
                for label, options in zip(truth, (POSITIVE, NEGATIVE), strict=True)
            )
    return clearly_worse(given, asked)


@pytest.mark.slow
@pytest.mark.parametrize(("others", "accuracy"), [("ab", 0.9), ("ab", 0.8), ("abcd", 0.8)])
def test_a_guesser_is_flagged_and_a_careful_annotator_is_not(others, accuracy):
    careful = dict.fromkeys(others, 0)
    runs = Counter(name for seed in range(200) for name in simulated_flags(seed, careful | {"z": 0.7}, accuracy))
    assert runs.pop("z") >= 190, runs
    assert runs.total() < 10
    assert sum(bool(simulated_flags(seed, careful | {"z": 0}, accuracy)) for seed in range(200)) < 10


def test_of_two_people_neither_is_flagged():
    assert not any(simulated_flags(seed, {"a": 0, "z": 0.7}, 0.9) for seed in range(20))

"""How many hidden labels a visitor gets from the balance of the public rows. No sentence is written or read.

The visitor knows which pairs of emotions are hidden, since the whole set has each equally often. They also know that
the plan evens mode, position and naming within each emotion. So they sample the ways to give those pairs to the hidden
rows, favour the ways that leave the set even, and guess each row's commonest emotions.
"""

import itertools
from collections import Counter
from pathlib import Path
from random import Random

import numpy as np

from chiaroscuro.pipeline.plan.balance import quotas_of
from chiaroscuro.pipeline.plan.dealing import deal
from chiaroscuro.pipeline.plan.planner import make_slots
from chiaroscuro.pipeline.project import Config, Project
from chiaroscuro.release.balancing import Kind, even_part

PROJECT = Project(Path(), Config(model="any"))
EMOTIONS = list(PROJECT.taxonomy.emotions)
# New scenes in a release, how many of them are hidden, and the number of runs.
CASES = ((50, 5, 20), (100, 10, 10), (50, 20, 6), (200, 20, 8), (500, 50, 3), (1000, 100, 2))
STEPS = 60_000


def planned(scenes: int, seed: int) -> list[Kind]:
    pairs = quotas_of(PROJECT).lacking(Counter(), scenes, seed)
    slots = list(make_slots(pairs, [], PROJECT.taxonomy, PROJECT.config, seed, itertools.repeat(("Ana", "Ben"))))
    halves = Counter(physical=scenes // 2, non_physical=scenes // 2)
    to_even_within = [[*slot.pair, slot.a_is_positive] for slot in slots]
    modes = deal(halves, dict.fromkeys(halves, 1), Counter(), to_even_within, Random(seed))
    return [
        Kind(slot.pair, mode, slot.a_is_positive, slot.positive_first, None, False, named=bool(slot.names))
        for slot, mode in zip(slots, modes, strict=True)
    ]


def looks(kinds: list[Kind]) -> np.ndarray:
    """What shows of each scene, less its expected value."""
    rows = [
        (kind.mode == "physical", kind.a_is_positive, kind.positive_first, kind.a_is_positive == kind.positive_first)
        for kind in kinds
    ]
    named = np.array([kind.named for kind in kinds]) - 0.75
    return np.column_stack([np.array(rows) - 0.5, named])


def emotions(kinds: list[Kind]) -> np.ndarray:
    return np.array([[emotion in kind.pair for emotion in EMOTIONS] for kind in kinds], dtype=float)


def right_guesses(public: list[Kind], hidden: list[Kind], random: Random) -> int:
    shown = looks(hidden)
    given = emotions(random.sample(hidden, len(hidden)))
    # How uneven the whole set would be, and how uneven its hidden part.
    of_hidden = given.T @ shown
    of_public = emotions(public).T @ looks(public)
    unevenness = np.inf
    votes = np.zeros_like(given)
    for step in range(STEPS):
        first, second = random.sample(range(len(hidden)), 2)
        swapped = of_hidden + np.outer(given[second] - given[first], shown[first] - shown[second])
        after_swap = ((of_public + swapped) ** 2).sum() + 0.7 * (swapped**2).sum()
        if np.log(random.random()) < unevenness - after_swap:
            of_hidden = swapped
            unevenness = after_swap
            given[[first, second]] = given[[second, first]]
        if step > STEPS / 10:
            votes += given
    right = 0
    for kind, its_votes in zip(hidden, votes, strict=True):
        for emotion, valence in zip(kind.pair, ("positive", "negative"), strict=True):
            right += emotion == max(PROJECT.taxonomy.names(valence), key=lambda name: its_votes[EMOTIONS.index(name)])
    return right


if __name__ == "__main__":
    for scenes, hidden_scenes, runs in CASES:
        right = 0
        for seed in range(runs):
            kinds = Counter(planned(scenes, seed))
            hidden = even_part(kinds, quotas_of(PROJECT), hidden_scenes, [], is_hidden=True)
            right += right_guesses(list((kinds - hidden).elements()), list(hidden.elements()), Random(seed))
        labels = 2 * hidden_scenes * runs
        print(f"{hidden_scenes} hidden of {scenes}: {right / labels:.0%} of {labels} labels", flush=True)

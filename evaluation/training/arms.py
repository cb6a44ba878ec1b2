"""The training and validation examples of the paper's three arms."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import zip_longest
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.people import Person
from chiaroscuro.pipeline.support.seeds import rng


class Arm(NamedTuple):
    train: list[Person]
    validation: list[Person]


def matched_slice(pool: Sequence[Person], like: Arm, seed: int) -> Arm:
    """Draw as many texts as `like` has, with no role. Emotions take turns, so frequent ones fill in for the rare."""
    by_emotion = defaultdict(list)
    texts = list({person.text: person for person in pool}.values())
    for person in rng(seed, "slice").sample(texts, len(texts)):
        by_emotion[person.emotion].append(person._replace(role=None))
    in_turn: list[Person] = []
    for turn in zip_longest(*by_emotion.values()):
        in_turn += filter(None, turn)
    needed = len(like.train) + len(like.validation)
    if len(in_turn) < needed:
        raise InputError(
            f"GoEmotions has {len(in_turn):,} usable texts, and matching the release takes {needed:,}. "
            "Name its whole training file, or train with --arm release."
        )
    taken = rng(seed, "validation").sample(in_turn[:needed], needed)
    return Arm(train=taken[: len(like.train)], validation=taken[len(like.train) :])


def joined(first: Arm, second: Arm) -> Arm:
    return Arm(first.train + second.train, first.validation + second.validation)

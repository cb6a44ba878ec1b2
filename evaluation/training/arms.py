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
    """As many texts as `like` has, with no role. Emotions take turns, so frequent ones fill in for the rare."""
    by_emotion = defaultdict(list)
    texts = list({person.text: person for person in pool}.values())
    for person in rng(seed, "slice").sample(texts, len(texts)):
        by_emotion[person.emotion].append(person._replace(role=None))
    in_turn = [person for turn in zip_longest(*by_emotion.values()) for person in turn if person]
    size, held_out = len(like.train), len(like.validation)
    if len(in_turn) < size + held_out:
        raise InputError(
            f"GoEmotions has {len(in_turn):,} usable texts, and matching the release takes {size + held_out:,}. "
            "Name its whole training file, or train with --arm release."
        )
    taken = rng(seed, "validation").sample(in_turn[: size + held_out], size + held_out)
    return Arm(taken[:size], taken[size:])


def joined(first: Arm, second: Arm) -> Arm:
    return Arm(first.train + second.train, first.validation + second.validation)

"""Lettered options, with the right letter spread evenly so that guessing one letter gains nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from string import ascii_uppercase

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.seeds import rng
from chiaroscuro.taxonomy.records import Pair, Row

# Letter to emotion.
Options = dict[str, str]


def lettered(rows: Sequence[Row], choices: Callable[[str], list[str]], seed: int) -> list[tuple[Options, Options]]:
    """A's and B's options for each labelled row. `choices` gives the emotions to offer beside a label."""
    labels = [label_pair(row) for row in rows]
    sides: list[list[Options]] = [[{}] * len(rows), [{}] * len(rows)]
    for side, options in enumerate(sides):
        random, by_size = rng(seed, "letters", side), defaultdict(list)
        for index, pair in enumerate(labels):
            by_size[len(choices(pair[side]))].append(index)
        for size, indices in by_size.items():
            if size > len(ascii_uppercase):
                raise InputError(f"{size} emotions are more than can be lettered A to Z. Use a smaller taxonomy.")
            even = dict.fromkeys(range(size), 1)
            groups = [(labels[index][side], rows[index].split) for index in indices]
            places = deal(next_values(Counter(), even, len(indices), random), even, Counter(), groups, random)
            for index, place in zip(indices, places, strict=True):
                label = labels[index][side]
                order = random.sample([name for name in choices(label) if name != label], size - 1)
                options[index] = dict(zip(ascii_uppercase, [*order[:place], label, *order[place:]], strict=False))
    return list(zip(*sides, strict=True))


def label_pair(row: Row) -> Pair:
    if labels := row.version.labels:
        return labels
    raise InputError(f"{row.id}: no labels. It needs human_gold_a and _b, or generation_emotion_a and _b.")


def letter_of(emotion: str, options: Options) -> str:
    return next(letter for letter, name in options.items() if name == emotion)

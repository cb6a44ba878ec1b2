"""Lettered options, with the right letter spread evenly so that guessing one letter gains nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from string import ascii_uppercase

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.records import Row

# Letter to emotion.
Options = dict[str, str]


def lettered(rows: Sequence[Row], choices: Callable[[str], list[str]], seed: int) -> list[tuple[Options, ...]]:
    """The options of each labelled person in each row. `choices` gives the emotions to offer beside a label."""
    labels = [labels_of(row) for row in rows]
    sides: list[list[Options]] = [[{}] * len(rows), [{}] * len(rows)]
    for side, options in enumerate(sides):
        random, by_size = rng(seed, "letters", side), defaultdict(list)
        for index, pair in enumerate(labels):
            if side < len(pair):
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
    return [tuple(filter(None, both)) for both in zip(*sides, strict=True)]


def letter_of(emotion: str, options: Options) -> str:
    return next(letter for letter, name in options.items() if name == emotion)

"""Lettered options, with the right letter spread evenly so that guessing one letter gains nothing."""

from collections import Counter, defaultdict
from collections.abc import Callable, Sequence
from random import Random
from string import ascii_uppercase

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.records import Row

# Letter to emotion.
Options = dict[str, str]


def lettered(rows: Sequence[Row], choices: Callable[[str], list[str]], seed: int) -> list[tuple[Options, ...]]:
    """Return the options of each labelled person in each row. `choices` gives the emotions to offer beside a label."""
    return lettered_among(rows, [[choices(label) for label in labels_of(row)] for row in rows], seed)


def lettered_among(rows: Sequence[Row], offers: Sequence[Sequence[list[str]]], seed: int) -> list[tuple[Options, ...]]:
    """Letter the emotions that `offers` has for each row and each of its people."""
    labels = [labels_of(row) for row in rows]
    options: list[list[Options]] = [[] for _ in rows]
    for side in (0, 1):
        random = rng(seed, "letters", side)
        label_by_row = {index: pair[side] for index, pair in enumerate(labels) if side < len(pair)}
        rows_by_size = defaultdict(list)
        for index in label_by_row:
            rows_by_size[len(offers[index][side])].append(index)
        for size, indices in rows_by_size.items():
            groups = [(label_by_row[index], rows[index].split) for index in indices]
            for index, place in zip(indices, _even_places(size, groups, random), strict=True):
                label = label_by_row[index]
                order = random.sample([name for name in offers[index][side] if name != label], size - 1)
                order.insert(place, label)
                options[index].append(dict(zip(ascii_uppercase, order, strict=False)))
    return [tuple(row_options) for row_options in options]


def _even_places(size: int, groups: Sequence[tuple[str, str | None]], random: Random) -> list[int]:
    """Place each right answer among `size` options, evenly overall and within each group of label and split."""
    if size > len(ascii_uppercase):
        raise InputError(f"{size} emotions are more than can be lettered A to Z. Use a smaller taxonomy.")
    even = dict.fromkeys(range(size), 1)
    places = next_values(Counter(), even, len(groups), random)
    return deal(places, even, Counter(), groups, random)


def letter_of(emotion: str, options: Options) -> str:
    return next(letter for letter, name in options.items() if name == emotion)


def has_own_options(row: Row) -> bool:
    """Tell whether a row comes with options for each of its people, and its labels are among them."""
    labels = labels_of(row)
    if len(row.options) != len(labels):
        return False
    return all(label in options.values() for label, options in zip(labels, row.options, strict=True))

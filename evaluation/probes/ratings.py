"""A table of appraisal ratings, by a model or by people."""

from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from pydantic import RootModel

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.people import ID_COLUMNS, LABEL_COLUMNS, first_of, labels_in
from chiaroscuro.evaluation.probes.dimensions import RESERVED, DimensionSet, packaged_sets
from chiaroscuro.pipeline.calls.request import BadReply
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Entry, as_text
from chiaroscuro.pipeline.files.writing import unguarded, write_table

MIN_SCENES = 5
ENOUGH_EMOTIONS = f"two emotions with {MIN_SCENES} scenes each"
Matrix = NDArray[np.float64]
RatingsReply = RootModel[dict[str, float]]


class Rated(NamedTuple):
    id: str
    row_id: str
    scene_id: str
    role: str | None
    emotion: str
    # The dimension that the rater said matters most.
    stated: str | None
    values: tuple[float, ...]
    # Only in people's files: every emotion that this rater named, and their reasoning by step.
    labels: tuple[str, ...] = ()
    reasoning: Mapping[str, str] = {}


@dataclass(frozen=True)
class Ratings:
    dimensions: DimensionSet
    rows: Sequence[Rated]
    # Rows of a file that lack a rating.
    incomplete: int = 0

    @cached_property
    def raw(self) -> Matrix:
        """The ratings on their own scales, with a column for each dimension."""
        return np.array([row.values for row in self.rows], dtype=float).reshape(-1, len(self.dimensions.names))

    @cached_property
    def unit(self) -> Matrix:
        """The ratings brought to 0–1."""
        return to_unit(self.raw, self.dimensions)

    @cached_property
    def emotions(self) -> NDArray[np.str_]:
        return np.array([row.emotion for row in self.rows], dtype=str)

    def emotions_with(self, least: int) -> list[str]:
        """Return, in alphabetical order, the emotions that have ratings from at least this many scenes."""
        rated = {(row.emotion, row.scene_id) for row in self.rows}
        scenes = Counter(emotion for emotion, _ in rated)
        return sorted(emotion for emotion, count in scenes.items() if count >= least)

    def per_scene(self, emotion: str) -> Matrix:
        """Return each scene's first rating of an emotion, on 0–1.

        The others are not independent, and a mean would spread less.
        """
        _, first = np.unique([row.scene_id for row in self.rows if row.emotion == emotion], return_index=True)
        values: Matrix = self.unit[self.emotions == emotion][first]
        return values


def to_unit(values: Matrix | Sequence[float], dimensions: DimensionSet) -> Matrix:
    """Bring ratings from each dimension's scale to 0–1."""
    low, high = np.array([dimensions.scale_of(name) for name in dimensions.names], dtype=float).T
    return np.asarray((np.asarray(values) - low) / (high - low), dtype=float)


def values_of(reply: RatingsReply, dimensions: DimensionSet) -> tuple[float, ...]:
    """Return a reply's ratings in the order of the dimensions, or raise BadReply if one is unusable."""
    for name in dimensions.names:
        low, high = dimensions.scale_of(name)
        if not low <= reply.root.get(name, np.nan) <= high:
            raise BadReply("bad_rating", f"'{name}' is missing or off its scale.")
    return tuple(reply.root[name] for name in dimensions.names)


def write_ratings(path: Path, ratings: Ratings) -> None:
    columns = [*RESERVED, *ratings.dimensions.names]
    records = (dict(zip(columns, _cells(row), strict=True)) for row in ratings.rows)
    write_table(path, columns, records)


def _cells(row: Rated) -> list[str | float | None]:
    return [*(getattr(row, column) for column in RESERVED), *row.values]


def read_ratings(path: Path, dimensions: DimensionSet | None) -> Ratings:
    """Read a file of ratings. Without `dimensions`, its columns must be those of a packaged set."""
    rows = []
    incomplete = 0
    for number, item in enumerate(reading.read_whole(path, {*LABEL_COLUMNS, *ID_COLUMNS}), 1):
        dimensions = dimensions or _matching_set(item)
        if number == 1:
            _require_columns(item, dimensions)
        if rated := _rated(item, number, dimensions):
            rows.append(rated)
        else:
            incomplete += 1
    if not rows or not dimensions:
        raise InputError(f"{path}: no row has a column 'emotion' and every rating. Name a file of ratings.")
    return Ratings(dimensions, rows, incomplete)


def _require_columns(entry: Entry, dimensions: DimensionSet) -> None:
    for name in dimensions.names:
        if name not in entry.fields:
            raise InputError(f"{entry.place}: no column '{name}'. Name this file's dimensions with --dimensions.")


def _rated(entry: Entry, number: int, dimensions: DimensionSet) -> Rated | None:
    """Read one row of a file, or return None if it lacks its emotion or a rating."""
    emotion = first_of(entry, LABEL_COLUMNS)
    values = tuple(_rating(entry, name, dimensions) for name in dimensions.names)
    if not emotion or np.isnan(values).any():
        return None
    id = unguarded(first_of(entry, ID_COLUMNS) or f"row-{number}")
    reasoning = {}
    for step in dimensions.steps:
        if text := first_of(entry, [f"reasoning_{step}"]):
            reasoning[step] = text
    return Rated(
        id=id,
        row_id=first_of(entry, ["row_id"]) or id,
        scene_id=first_of(entry, ["scene_id"]) or id,
        role=first_of(entry, ["role"]),
        emotion=labels_in(emotion)[0],
        stated=first_of(entry, ["stated"]),
        values=values,
        labels=labels_in(first_of(entry, ["annotator_emotion"]) or emotion),
        reasoning=reasoning,
    )


def _matching_set(entry: Entry) -> DimensionSet:
    for dimensions in packaged_sets():
        if entry.fields.keys() >= dimensions.dimensions.keys():
            return dimensions
    raise InputError(
        f"{entry.place}: these columns are not those of core, carebench or envent. "
        "Describe them in a YAML file, and name it with --dimensions."
    )


def _rating(entry: Entry, name: str, dimensions: DimensionSet) -> float:
    """Read one rating, which may have a decimal comma. An empty cell gives NaN."""
    text = unguarded(as_text(entry.fields.get(name)))
    if not text:
        return np.nan
    low, high = dimensions.scale_of(name)
    with suppress(ValueError):
        value = float(text.replace(",", "."))
        if low <= value <= high:
            return value
    raise InputError(f"{entry.place}: '{name}' is '{text[:20]}', not a number from {low} to {high}. Correct it.")

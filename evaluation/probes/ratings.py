"""A table of appraisal ratings, by a model or by people."""

from collections.abc import Mapping, Sequence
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
        return np.array([row.values for row in self.rows], dtype=float).reshape(-1, len(self.dimensions.names))

    @cached_property
    def unit(self) -> Matrix:
        return to_unit(self.raw, self.dimensions)

    @cached_property
    def emotions(self) -> NDArray[np.str_]:
        return np.array([row.emotion for row in self.rows], dtype=str)

    def emotions_with(self, least: int) -> list[str]:
        """The emotions that have ratings from at least this many scenes."""
        scenes = [emotion for emotion, _ in {(row.emotion, row.scene_id) for row in self.rows}]
        return [str(name) for name, count in zip(*np.unique(scenes, return_counts=True), strict=True) if count >= least]

    def per_scene(self, emotion: str) -> Matrix:
        """On 0–1, the first rating of each scene: the others are not independent, and a mean would spread less."""
        _, first = np.unique([row.scene_id for row in self.rows if row.emotion == emotion], return_index=True)
        own: Matrix = self.unit[self.emotions == emotion][first]
        return own


def to_unit(values: Matrix | Sequence[float], dimensions: DimensionSet) -> Matrix:
    """Every scale brought to 0–1."""
    low, high = np.array([dimensions.scale_of(name) for name in dimensions.names], dtype=float).T
    return np.asarray((np.asarray(values) - low) / (high - low), dtype=float)


def values_of(reply: RatingsReply, dimensions: DimensionSet) -> tuple[float, ...]:
    for name in dimensions.names:
        low, high = dimensions.scale_of(name)
        if not low <= reply.root.get(name, np.nan) <= high:
            raise BadReply("bad_rating", f"'{name}' is missing or off its scale.")
    return tuple(reply.root[name] for name in dimensions.names)


def write_ratings(path: Path, ratings: Ratings) -> None:
    columns = [*RESERVED, *ratings.dimensions.names]
    write_table(
        path, columns, (dict(zip(columns, (*row[: len(RESERVED)], *row.values), strict=True)) for row in ratings.rows)
    )


def read_ratings(path: Path, dimensions: DimensionSet | None) -> Ratings:
    """Without `dimensions`, the file's columns must be those of a packaged set."""
    rows, incomplete = [], 0
    for number, item in enumerate(reading.read_whole(path, {*LABEL_COLUMNS, *ID_COLUMNS}), 1):
        dimensions = dimensions or _matching_set(item)
        if number == 1 and (lacking := [name for name in dimensions.names if name not in item.fields]):
            raise InputError(f"{item.place}: no column '{lacking[0]}'. Name this file's dimensions with --dimensions.")
        emotion, values = first_of(item, LABEL_COLUMNS), [_rating(item, name, dimensions) for name in dimensions.names]
        if not emotion or np.isnan(values).any():
            incomplete += 1
            continue
        id = unguarded(first_of(item, ID_COLUMNS) or f"row-{number}")
        row_id, scene_id = (first_of(item, [column]) or id for column in ("row_id", "scene_id"))
        role, stated = first_of(item, ["role"]), first_of(item, ["stated"])
        labels = labels_in(first_of(item, ["annotator_emotion"]) or emotion)
        reasoning = {step: text for step in dimensions.steps if (text := first_of(item, [f"reasoning_{step}"]))}
        rows.append(Rated(id, row_id, scene_id, role, labels_in(emotion)[0], stated, tuple(values), labels, reasoning))
    if not rows or not dimensions:
        raise InputError(f"{path}: no row has a column 'emotion' and every rating. Name a file of ratings.")
    return Ratings(dimensions, rows, incomplete)


def _matching_set(entry: Entry) -> DimensionSet:
    for dimensions in packaged_sets():
        if entry.fields.keys() >= dimensions.dimensions.keys():
            return dimensions
    raise InputError(
        f"{entry.place}: these columns are not those of core, carebench or envent. "
        "Describe them in a YAML file, and name it with --dimensions."
    )


def _rating(entry: Entry, name: str, dimensions: DimensionSet) -> float:
    text, (low, high) = unguarded(as_text(entry.fields.get(name))), dimensions.scale_of(name)
    try:
        if not text or low <= float(text.replace(",", ".")) <= high:
            return float(text.replace(",", ".") or "nan")
    except ValueError:
        pass
    raise InputError(f"{entry.place}: '{name}' is '{text[:20]}', not a number from {low} to {high}. Correct it.")

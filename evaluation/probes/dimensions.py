"""The appraisal dimensions to rate on, and the personas to rate as."""

from pathlib import Path
from typing import Self

from pydantic import Field, RootModel, model_validator

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.calls.request import Schema, object_schema
from chiaroscuro.pipeline.config.sections import Many
from chiaroscuro.taxonomy.emotions import Name
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.taxonomy.yaml_file import load_yaml, suggestion

_SETS = {path.stem: path for path in sorted(Path(__file__).with_name("dimension_sets").glob("*.yaml"))}
_PERSONAS = Path(__file__).with_name("personas.yaml")
WIDEST_SCALE = 100
# The other columns of a file of ratings.
RESERVED = ("id", "row_id", "scene_id", "role", "emotion", "stated")


class Dimension(Record):
    question: str
    scale: tuple[int, int] | None = None
    step: str | None = None
    high: Many[str] = ()
    low: Many[str] = ()


class DimensionSet(Record):
    scale: tuple[int, int] = (1, 5)
    steps: dict[Name, str] = {}
    dimensions: dict[Name, Dimension] = Field(min_length=2)

    @property
    def names(self) -> list[str]:
        return list(self.dimensions)

    def scale_of(self, name: str) -> tuple[int, int]:
        return self.dimensions[name].scale or self.scale

    def schema_of_ratings(self) -> Schema:
        ratings = {}
        for name in self.dimensions:
            low, high = self.scale_of(name)
            ratings[name] = {"type": "integer", "enum": list(range(low, high + 1))}
        return object_schema("ratings", **ratings)

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for name, dimension in self.dimensions.items():
            low, high = self.scale_of(name)
            if not 0 < high - low <= WIDEST_SCALE:
                raise ValueError(f"the scale of '{name}' must rise, by {WIDEST_SCALE} at most. Write it as [1, 5]")
            if dimension.step and dimension.step not in self.steps:
                raise ValueError(f"'{name}' names the step '{dimension.step}'. Add it under 'steps'")
            if name in RESERVED:
                raise ValueError(f"'{name}' is a column of every file of ratings. Rename the dimension")
        return self


def load_dimensions(name: str) -> DimensionSet:
    """Load a packaged set by name, or the user's YAML file."""
    if name not in _SETS and not Path(name).is_file():
        raise InputError(f"{name}: no such file, and no packaged set of dimensions. {suggestion(name, list(_SETS))}")
    return load_yaml(_SETS.get(name) or Path(name), DimensionSet)


def packaged_sets() -> list[DimensionSet]:
    return [load_dimensions(name) for name in _SETS]


def load_persona(name: str | None, file: Path | None) -> str:
    if name is None:
        return ""
    personas = load_yaml(file or _PERSONAS, RootModel[dict[str, str]]).root
    if name not in personas:
        raise InputError(f"There is no persona '{name}'. {suggestion(name, list(personas))}")
    return personas[name]

"""The emotions and scenario types that a project works with."""

from itertools import product
from pathlib import Path
from typing import Annotated, Self

from pydantic import Field, StringConstraints, model_validator

from chiaroscuro.taxonomy.records import VALENCES, Labels, Pair, Record, Valence
from chiaroscuro.taxonomy.yaml_file import load_yaml, suggestion

TAXONOMY_FILE = Path(__file__).with_name("taxonomy.yaml")
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]


class Emotion(Record):
    valence: Valence
    trigger: str = Field(min_length=1)
    keywords: tuple[str, ...] = ()
    nrc: tuple[str, ...] = ()
    forms: tuple[str, ...] = ()
    advice: str = ""
    physical: str = ""


class Exclusion(Record):
    scenario_type: str
    positive: str | None = None
    negative: str | None = None

    def covers(self, pair: Pair) -> bool:
        """Tell whether the rule applies to this pair. An emotion that it leaves out stands for any."""
        positive, negative = pair
        return self.positive in (None, positive) and self.negative in (None, negative)


class Taxonomy(Record):
    emotions: dict[Name, Emotion]
    scenario_types: dict[Name, str] = Field(min_length=1)
    exclude: tuple[Exclusion, ...] = ()
    goemotions: dict[str, str] = {}

    def names(self, valence: Valence) -> list[str]:
        return [name for name, emotion in self.emotions.items() if emotion.valence == valence]

    def valence(self, emotion: str | None) -> Valence | None:
        return self.emotions[emotion].valence if emotion in self.emotions else None

    def valences(self, labels: Labels | None) -> list[Valence | None]:
        return [self.valence(label) for label in labels or ()]

    def options(self, emotion: str | None) -> list[str]:
        """Return the emotions that share this one's valence, or all of them if that is unknown."""
        valence = self.valence(emotion)
        return self.names(valence) if valence else list(self.emotions)

    def pair(self, labels: Labels | None) -> Pair | None:
        """Return A's and B's labels as (positive, negative), or None unless they are one of each."""
        if labels is None or {self.valence(label) for label in labels} != set(VALENCES):
            return None
        label_a, label_b = labels
        if self.valence(label_a) == "positive":
            return labels
        return label_b, label_a

    def pairs(self) -> list[Pair]:
        return list(product(self.names("positive"), self.names("negative")))

    def types_for(self, pair: Pair) -> list[str]:
        excluded = {rule.scenario_type for rule in self.exclude if rule.covers(pair)}
        return [name for name in self.scenario_types if name not in excluded]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        for valence in VALENCES:
            if not self.names(valence):
                raise ValueError(f"there is no {valence} emotion. Add at least one")
        for rule in self.exclude:
            _require("exclude", rule.scenario_type, list(self.scenario_types))
            _require("exclude", rule.positive, self.names("positive"))
            _require("exclude", rule.negative, self.names("negative"))
        for target in self.goemotions.values():
            _require("goemotions", target, list(self.emotions))
        for pair in self.pairs():
            if not self.types_for(pair):
                raise ValueError(f"'exclude' leaves no scenario type for {' and '.join(pair)}. Allow one")
        return self


def _require(section: str, name: str | None, known: list[str]) -> None:
    if name is not None and name not in known:
        raise ValueError(f"'{section}' names '{name}', which is not defined. {suggestion(name, known)}")


def load_taxonomy(path: Path | None = None) -> Taxonomy:
    return load_yaml(path or TAXONOMY_FILE, Taxonomy)

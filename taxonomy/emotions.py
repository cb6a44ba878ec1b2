"""The emotions and scenario types that a project works with."""

from collections.abc import Iterable
from functools import cache
from itertools import combinations
from pathlib import Path
from typing import Annotated, Literal, Self

from pydantic import Field, StringConstraints, model_validator

from chiaroscuro.taxonomy.records import CONTRASTS, NEUTRAL, VALENCES, Contrast, Labels, Pair, Record, Row, Valence
from chiaroscuro.taxonomy.yaml_file import load_yaml, suggestion

TAXONOMY_FILE = Path(__file__).with_name("taxonomy.yaml")
_CONTRASTS_FILE = Path(__file__).with_name("contrasts.yaml")
Name = Annotated[str, StringConstraints(pattern=r"^[a-z][a-z0-9_]*$")]


class Emotion(Record):
    # An emotion such as surprise has none.
    valence: Valence | Literal["none"]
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


ContrastTypes = dict[Literal["same", "unaffected"], Annotated[dict[Name, str], Field(min_length=1)]]


class _Additions(Record):
    neutral: Emotion
    contrast_types: ContrastTypes


class Taxonomy(Record):
    """A scene's *contrast* follows from its two labels. A *mixed* taxonomy serves more than opposite scenes."""

    emotions: dict[Name, Emotion]
    scenario_types: dict[Name, str] = Field(min_length=1)
    exclude: tuple[Exclusion, ...] = ()
    goemotions: dict[str, str] = {}
    # The scenario types of the other contrasts. These two fields are left out of a taxonomy's hash.
    contrast_types: ContrastTypes = Field({}, exclude=True)
    contrasts: tuple[Contrast, ...] = Field(("opposite",), exclude=True)

    @property
    def is_mixed(self) -> bool:
        return self.contrasts != ("opposite",)

    def with_contrasts(self, contrasts: Iterable[Contrast] = CONTRASTS) -> Self:
        """Return the taxonomy of a set with these contrasts. A mixed one has neutral, and their scenario types."""
        wanted = tuple(contrast for contrast in CONTRASTS if contrast in contrasts)
        if wanted == self.contrasts:
            return self
        added = _additions()
        # A name that the taxonomy gives to a type of opposite scenes keeps that meaning.
        packaged_types = {
            contrast: {name: shape for name, shape in types.items() if name not in self.scenario_types}
            for contrast, types in added.contrast_types.items()
        }
        contrast_types = packaged_types | self.contrast_types
        scenario_types = dict(self.scenario_types)
        for contrast, types in contrast_types.items():
            scenario_types |= types if contrast in wanted else {}
        return self.model_copy(
            update={
                "emotions": self.emotions | {NEUTRAL: self.emotions.get(NEUTRAL, added.neutral)},
                "scenario_types": scenario_types,
                "contrast_types": contrast_types,
                "contrasts": wanted,
            }
        )

    def contrast(self, labels: Labels | None) -> Contrast | None:
        """An emotion without a valence is opposed to none, so it makes a scene of the contrast `same`."""
        if not labels or labels[0] == labels[1] or not self.emotions.keys() >= set(labels):
            return None
        if set(self.valences(labels)) == set(VALENCES):
            return "opposite"
        return "unaffected" if any(map(self.is_neutral, labels)) else "same"

    def with_its_contrast(self, row: Row) -> Row:
        version = row.version.model_copy(update={"contrast": self.contrast(row.version.labels)})
        return row.model_copy(update={"version": version})

    def is_neutral(self, label: str) -> bool:
        return label == NEUTRAL and not self.valence(label)

    def names(self, valence: Valence) -> list[str]:
        return [name for name, emotion in self.emotions.items() if emotion.valence == valence]

    def valence(self, emotion: str | None) -> Valence | None:
        valence = self.emotions[emotion].valence if emotion in self.emotions else "none"
        return None if valence == "none" else valence

    def valences(self, labels: Labels | None) -> list[Valence | None]:
        return [self.valence(label) for label in labels or ()]

    def options(self, emotion: str | None) -> list[str]:
        """Return the emotions to offer for a person with this one. In a mixed set, the options must tell nothing."""
        return list(self.emotions) if self.is_mixed else self.of_its_valence(emotion)

    def offers(self, asked: Labels, gold: Labels) -> bool:
        return all(label in self.options(emotion) for emotion, label in zip(asked, gold, strict=True))

    def of_its_valence(self, emotion: str | None) -> list[str]:
        """Return the emotions that share this one's valence, or all of them if that is unknown."""
        valence = self.valence(emotion)
        return self.names(valence) if valence else list(self.emotions)

    def narrowest_options(self, labels: Labels) -> list[list[str]]:
        """Return what labels are taken to have been chosen from, where nothing says."""
        if self.contrast(labels) == "opposite":
            return [self.of_its_valence(label) for label in labels]
        return [list(self.emotions) for _ in labels]

    def pair(self, labels: Labels | None) -> Pair | None:
        """Return two labels in a fixed order: positive, negative, without a valence, neutral.

        Returns None for labels that no scene of this set can have. In a mixed set, gold may be any two.
        """
        if labels is None or not self.emotions.keys() >= set(labels):
            return None
        if not self.is_mixed and self.contrast(labels) != "opposite":
            return None
        first, second = sorted(labels, key=self._place)
        return first, second

    def _place(self, label: str) -> tuple[bool, int, int]:
        return self.is_neutral(label), (*VALENCES, None).index(self.valence(label)), list(self.emotions).index(label)

    def pairs(self, contrast: Contrast | None = None) -> list[Pair]:
        """Return the pairs of one contrast, or of all that this set has."""
        wanted = [contrast] if contrast else self.contrasts
        ordered = sorted(self.emotions, key=self._place)
        return [pair for pair in combinations(ordered, 2) if self.contrast(pair) in wanted]

    def types_of(self, contrast: Contrast | None) -> list[str]:
        if contrast in ("same", "unaffected"):
            return list(self.contrast_types.get(contrast, ()))
        of_others = {name for types in self.contrast_types.values() for name in types}
        return [name for name in self.scenario_types if name not in of_others]

    def types_for(self, pair: Pair) -> list[str]:
        excluded = {rule.scenario_type for rule in self.exclude if rule.covers(pair)}
        return [name for name in self.types_of(self.contrast(pair)) if name not in excluded]

    @model_validator(mode="after")
    def _is_consistent(self) -> Self:
        if "contrasts" in self.model_fields_set:
            raise ValueError("'contrasts' belongs under weights in chiaroscuro.yaml. Move it there")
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


@cache
def _additions() -> _Additions:
    return load_yaml(_CONTRASTS_FILE, _Additions)


def _require(section: str, name: str | None, known: list[str]) -> None:
    if name is not None and name not in known:
        raise ValueError(f"'{section}' names '{name}', which is not defined. {suggestion(name, known)}")


def load_taxonomy(path: Path | None = None) -> Taxonomy:
    return load_yaml(path or TAXONOMY_FILE, Taxonomy)

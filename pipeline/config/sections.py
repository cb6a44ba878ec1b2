"""The sections of chiaroscuro.yaml that are not about a model."""

import datetime
import re
from pathlib import Path
from typing import Annotated, Any, Literal, TypeVar
from urllib.parse import urlencode

from pydantic import BeforeValidator, ConfigDict, Field, field_validator, model_validator

from chiaroscuro.taxonomy.records import Contrast, Record


def _listed(value: Any) -> Any:
    return [value] if isinstance(value, str) else value


PROLIFIC_PARAMETER = "PROLIFIC_PID"
T = TypeVar("T")
# A list, which may be written without brackets if it has one entry.
Many = Annotated[tuple[T, ...], BeforeValidator(_listed)]
Weight = Annotated[float, Field(ge=0, le=1000)]


class Settings(Record):
    model_config = ConfigDict(allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        # An unknown key stays even if it is blank, so that it is reported.
        return {key: value for key, value in values.items() if value is not None or key not in cls.model_fields}


class Weights(Settings):
    emotions: dict[str, Weight] = {}
    scenario_types: dict[str, Weight] = {}
    # One that is not named gets nothing. They are left out of a release's hash of its settings, unless they are set.
    contrasts: dict[Contrast, Weight] = Field({}, exclude_if=lambda weights: not weights)

    @property
    def of_contrasts(self) -> dict[Contrast, float]:
        return {contrast: weight for contrast, weight in self.contrasts.items() if weight} or {"opposite": 1}


class Files(Settings):
    """The project's own versions of the packaged data, relative to the project's folder."""

    taxonomy: Path | None = None
    lexicon: Path | None = None
    people: Path | None = None
    names: Path | None = None
    ways: Path | None = None
    examples: Path | None = None
    prompts: Path | None = None


class Leakage(Settings):
    add: Many[str] = ()
    allow: Many[str] = ()
    nrc_gate: bool = False


class Ingest(Settings):
    body_column: Many[str] | None = None
    title_column: str | None = None
    encoding: str | None = None
    subreddits: Many[str] = ()
    min_words: int = Field(15, ge=0)
    keep_nsfw: bool = False
    exclude_topics: Many[str] = ("sexual_abuse", "self_harm")
    exclude_terms: Many[str] = ()
    # An export's artefacts, each with the text to put in its place.
    replace: dict[Annotated[str, Field(min_length=1)], str] = Field({}, exclude_if=lambda marks: not marks)

    @field_validator("replace")
    @classmethod
    def _ends(cls, marks: dict[str, str]) -> dict[str, str]:
        if any(mark in replacement for mark in marks for replacement in marks.values()):
            raise ValueError("no replacement may hold a text that is itself replaced")
        return marks


class Crowd(Settings):
    workers: int = Field(ge=1)
    # Text files, relative to the project.
    consent: Path
    instructions: Path | None = None
    completion_code: str = Field(min_length=1)
    # Where the platform takes the code. Prolific's is known.
    completion_url: str | None = Field(None, pattern=r"^https?://\S+$")
    id_parameter: str = Field(PROLIFIC_PARAMETER, pattern=r"^\w+$")
    items: int = Field(20, ge=1)
    checks: int = Field(4, ge=0)
    practice: int = Field(3, ge=0)
    # The share of the check items' labels that must be right.
    pass_share: float = Field(0.7, ge=0, le=1)
    idle_minutes: float = Field(30, gt=0)

    @property
    def completion_link(self) -> str | None:
        if self.completion_url or self.id_parameter != PROLIFIC_PARAMETER:
            return self.completion_url
        return f"https://app.prolific.com/submissions/complete?{urlencode({'cc': self.completion_code})}"


class Review(Settings):
    annotators: Many[str] = ()
    per_item: int | None = Field(None, ge=1)
    both_versions: bool = False
    format: Literal["csv", "xlsx", "label-studio"] = "csv"
    skips: Literal["leave_out", "adjudicate"] = "leave_out"
    rule: Literal["unanimous", "majority"] = "unanimous"
    tiebreak: bool = False
    crowd: Crowd | None = None

    @field_validator("annotators")
    @classmethod
    def _are_file_names(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if not all(re.fullmatch(r"\w[\w .@-]{0,60}", name) for name in names):
            raise ValueError("a name may hold letters, digits, spaces and . _ @ -. Write several as [ana, ben]")
        usable = {name.casefold() for name in names} - {"adjudication", "adjudicator"}
        if len(usable) < len(names):
            raise ValueError("names must differ from one another, and from 'adjudication' and 'adjudicator'")
        return names


class Ratios(Settings):
    train: Weight = 0.8
    val: Weight = 0.1
    test: Weight = 0.1

    @model_validator(mode="before")
    @classmethod
    def _unnamed_splits_get_nothing(cls, given: Any) -> Any:
        if not isinstance(given, dict) or not given:
            return given
        shares = dict.fromkeys(cls.model_fields, 0)
        for name, share in given.items():
            split = "val" if name == "validation" else name
            shares[split] = share
        if not any(shares.values()):
            raise ValueError("give at least one split a share")
        return shares


class Release(Settings):
    name: str = Field("chiaroscuro", pattern=r"^\w[\w.-]{0,90}$")
    license: str = "cc-by-4.0"
    authors: Many[str] = ()
    # Markdown for the card, such as credit for imported scenes.
    notes: str = ""
    # More metadata for the card's header, such as license_name or extra_gated_prompt.
    card: dict[str, Any] = {}
    labels: Literal["gold", "generation"] = "gold"
    size: int | None = Field(None, ge=1)
    generators: Many[str] = ()
    prompt_hashes: Many[str] = ()
    paired: bool = False
    splits: Ratios = Ratios()
    # A balanced test split of this many scenes that were built here, in place of the test ratio.
    test_scenes: int | None = Field(None, ge=1)
    # Release imported scenes whole, and count them toward no quota.
    keep_imported: bool = False
    # None does as the last release did.
    hide_test_labels: bool | None = None
    # For the card. Only the maintainer knows these, so it says where one is missing.
    source: str = ""
    source_terms: str = ""
    contact: str = ""
    annotators: str = ""
    guidelines: str = ""
    pay: str = ""
    # For the Croissant metadata.
    date: datetime.date | None = None
    use_cases: str = ""
    social_impact: str = ""
    repo: str | None = Field(None, pattern=r"^[\w.-]+/[\w.-]+$")
    public: bool = False

    @field_validator("card")
    @classmethod
    def _leaves_ours_alone(cls, metadata: dict[str, Any]) -> dict[str, Any]:
        if "configs" in metadata:
            raise ValueError("`configs` lists the release's files, so it cannot be set")
        if "license" in metadata:
            raise ValueError("give the licence as release.license")
        return metadata

    @field_validator("license")
    @classmethod
    def _is_hub_identifier(cls, name: str) -> str:
        if not re.fullmatch(r"[a-z0-9.+-]+", name):
            raise ValueError("expected the Hub's identifier for a licence, such as cc-by-4.0")
        return name


class Notify(Settings):
    # A command line, or its words. No shell reads it.
    command: str | tuple[str, ...] | None = None
    # An address, in which $NAME stands for a variable of the environment.
    webhook: str | None = None
    events: Many[Literal["stopped", "released", "waiting"]] = ("stopped", "released", "waiting")


class Expand(Settings):
    step: int = Field(100, ge=1)
    target: int | None = Field(None, ge=1, le=1_000_000)
    # Release when this many more scenes have labels. None never releases.
    release_every: int | None = Field(None, ge=1)
    publish: bool = False
    notify: Notify = Notify()


class Batch(Settings):
    api: bool = False
    poll_seconds: float = Field(30, gt=0)
    # For offline runners: where to write the next wave, and where to read the last one's results.
    requests: Path | None = None
    results: Path | None = None
    # Forget the batches that are open.
    abandon: bool = False

    @property
    def is_on(self) -> bool:
        return bool(self.api or self.requests or self.results)


class Dask(Settings):
    scheduler: str | None = None
    shard_size: int = Field(32, ge=1)


class OutsideSet(Settings):
    """Where another labelled set is, and how to read it. Of several column names, the first that is there counts."""

    source: str | None = None
    text: Many[str] = ("text",)
    label: Many[str] = ("label",)
    role: str | None = None
    # Only rows with these values are read.
    where: dict[str, str] = {}
    # For labels given as numbers, from 0.
    label_names: tuple[str, ...] = ()
    mapping: dict[str, str] = {}
    # Also map GoEmotions' other labels, as the taxonomy says.
    related_labels: bool = False


class Train(Settings):
    encoder: str = "FacebookAI/roberta-large"
    arms: Many[Literal["release", "goemotions", "both"]] = Field(("release", "goemotions", "both"), min_length=1)
    epochs: int = Field(5, ge=1)
    learning_rate: float = Field(2e-5, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    batch_size: int = Field(16, ge=1)
    seed: int = Field(42, ge=0, lt=2**32)
    seeds: int = Field(1, ge=1)
    goemotions: str = "hf:google-research-datasets/go_emotions:simplified:train"
    outside: dict[str, OutsideSet] = {}

"""The settings in chiaroscuro.yaml."""

import re
from pathlib import Path
from typing import Annotated, Any, Literal, Self, TypeVar
from urllib.parse import urlsplit

from pydantic import BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from chiaroscuro.errors import InputError
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.taxonomy.yaml_file import explain

CONFIG_VERSION = 1
PREPARED = {
    "embedded": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "embedded:tiny": "HuggingFaceTB/SmolLM2-135M-Instruct",
}

T = TypeVar("T")
Many = Annotated[tuple[T, ...], BeforeValidator(lambda value: [value] if isinstance(value, str) else value)]
Weight = Annotated[float, Field(ge=0, le=1000)]


class Settings(Record):
    model_config = ConfigDict(allow_inf_nan=False)

    @model_validator(mode="before")
    @classmethod
    def _blank_means_default(cls, values: Any) -> Any:
        if not isinstance(values, dict):
            return values
        return {key: value for key, value in values.items() if value is not None or key not in cls.model_fields}


class Price(Settings):
    """US dollars for a million tokens."""

    input: float = Field(ge=0)
    output: float = Field(ge=0)
    cached_input: float | None = Field(None, ge=0)


class Model(Settings):
    model: str = Field("embedded", min_length=1)
    base_url: str | None = None
    api_key_env: str = "OPENAI_API_KEY"
    style: Literal["auto", "free", "guided"] = "auto"
    max_tokens: int = Field(2000, ge=1)
    extra_body: dict[str, Any] = {}
    price: Price | None = None
    requests_per_minute: float | None = Field(None, gt=0)
    tokens_per_minute: float | None = Field(None, gt=0)

    @property
    def is_embedded(self) -> bool:
        return self.model == "embedded" or self.model.startswith("embedded:") or self.model.lower().endswith(".gguf")

    @property
    def public_name(self) -> str:
        """What scenes and the ledger record: never a path on the user's machine."""
        name = self.model
        return PREPARED.get(name) or (Path(name.removeprefix("embedded:")).name if self.is_embedded else name)

    @property
    def is_guided(self) -> bool:
        return self.style == "guided" or (self.style == "auto" and self.is_embedded)

    def shared_by(self, workers: int) -> Self:
        limits = ("requests_per_minute", "tokens_per_minute")
        return self.model_copy(update={name: limit / workers for name in limits if (limit := getattr(self, name))})

    @field_validator("base_url")
    @classmethod
    def _is_plain_url(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected a URL such as http://127.0.0.1:8000/v1")
        if parts.username or parts.password or parts.query:
            raise ValueError("a URL must hold no credentials or query. Put the key in the environment")
        return url

    @field_validator("api_key_env")
    @classmethod
    def _is_variable_name(cls, name: str) -> str:
        if not re.fullmatch(r"[A-Z_][A-Z0-9_]*", name):
            raise ValueError("expected the name of an environment variable, such as OPENAI_API_KEY, not the key")
        return name


class Generator(Model):
    weight: float = Field(1, gt=0, le=1000)
    name: str | None = Field(None, min_length=1, max_length=100, coerce_numbers_to_str=True)
    # A folder whose prompt files replace those of `files.prompts`, and the packaged ones.
    prompts: Path | None = None

    @property
    def label(self) -> str:
        """What its scenes record as their generator."""
        return self.name or self.public_name


class Judge(Model):
    action: Literal["flag", "repair"] = "flag"


class Weights(Settings):
    emotions: dict[str, Weight] = {}
    scenario_types: dict[str, Weight] = {}


class Files(Settings):
    """The project's own versions of the packaged data, relative to the project's folder."""

    taxonomy: Path | None = None
    lexicon: Path | None = None
    people: Path | None = None
    names: Path | None = None
    examples: Path | None = None
    prompts: Path | None = None


class Leakage(Settings):
    add: Many[str] = ()
    allow: Many[str] = ()
    nrc_gate: bool = False


class Ingest(Settings):
    body_column: str | None = Field(None, coerce_numbers_to_str=True)
    title_column: str | None = Field(None, coerce_numbers_to_str=True)
    encoding: str | None = None
    subreddits: Many[str] = ()
    min_words: int = Field(15, ge=0)
    keep_nsfw: bool = False
    exclude_topics: Many[str] = ("sexual_abuse", "self_harm")
    exclude_terms: Many[str] = ()


class Crowd(Settings):
    workers: int = Field(ge=1)
    # Text files, relative to the project.
    consent: Path
    instructions: Path | None = None
    completion_code: str = Field(min_length=1, coerce_numbers_to_str=True)
    id_parameter: str = Field("PROLIFIC_PID", pattern=r"^\w+$")
    items: int = Field(20, ge=1)
    checks: int = Field(4, ge=0)
    practice: int = Field(3, ge=0)
    # The share of the check items' labels that must be right.
    pass_share: float = Field(0.7, ge=0, le=1)
    idle_minutes: float = Field(30, gt=0)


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
        if len({name.casefold() for name in names} - {"adjudication", "adjudicator"}) < len(names):
            raise ValueError("names must differ from one another, and from 'adjudication' and 'adjudicator'")
        return names


class Release(Settings):
    name: str = Field("chiaroscuro", pattern=r"^\w[\w.-]{0,90}$")
    license: str = "cc-by-4.0"
    authors: Many[str] = ()
    # Markdown for the card, such as credit for imported scenes.
    notes: str = ""
    labels: Literal["gold", "generation"] = "gold"
    size: int | None = Field(None, ge=1)
    generators: Many[str] = ()
    prompt_hashes: Many[str] = ()
    paired: bool = False
    repo: str | None = Field(None, pattern=r"^[\w.-]+/[\w.-]+$")
    public: bool = False

    @field_validator("license")
    @classmethod
    def _is_hub_identifier(cls, name: str) -> str:
        if not re.fullmatch(r"[a-z0-9.-]+", name):
            raise ValueError("expected the Hub's identifier for a licence, such as cc-by-4.0")
        return name


class Expand(Settings):
    step: int = Field(100, ge=1)
    target: int | None = Field(None, ge=1, le=1_000_000)
    # Release when this many more scenes have labels. None never releases.
    release_every: int | None = Field(None, ge=1)
    publish: bool = False


class Batch(Settings):
    api: bool = False
    poll_seconds: float = Field(30, gt=0)
    # For offline runners: where to write the next wave, and where to read the last one's results.
    requests: Path | None = None
    results: Path | None = None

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

    model_config = ConfigDict(coerce_numbers_to_str=True)


class Train(Settings):
    encoder: str = "FacebookAI/roberta-large"
    arms: Many[Literal["release", "goemotions", "both"]] = Field(("release", "goemotions", "both"), min_length=1)
    epochs: int = Field(5, ge=1)
    learning_rate: float = Field(2e-5, gt=0)
    weight_decay: float = Field(0.01, ge=0)
    batch_size: int = Field(16, ge=1)
    seed: int = Field(42, ge=0, lt=2**32)
    goemotions: str = "hf:google-research-datasets/go_emotions:simplified:train"
    outside: dict[str, OutsideSet] = {}


M = TypeVar("M", bound=Model)


class Config(Model):
    version: int = Field(CONFIG_VERSION, ge=1)
    scenes: int | None = Field(None, ge=1, le=1_000_000)
    seed: int | None = None
    sources: Many[str] = ()
    ingest: Ingest = Ingest()
    weights: Weights = Weights()
    role_noun_share: float = Field(0.25, ge=0, le=1)
    steer_vocabulary: bool = True
    max_repairs: int = Field(4, ge=0, le=20)
    max_attempts: int = Field(6, ge=1)
    max_extra_share: float = Field(1.0, ge=0, le=10)
    generators: tuple[Generator, ...] = ()
    judge: Judge | None = None
    concurrency: int = Field(16, ge=1, le=1000)
    timeout_seconds: float = Field(120, gt=0)
    patience_seconds: float = Field(30, ge=0)
    max_cost: float | None = Field(None, ge=0)
    max_calls: int | None = Field(None, ge=0)
    batch: Batch = Batch()
    dask: Dask = Dask()
    leakage: Leakage = Leakage()
    validators: Many[str] = ()
    review: Review = Review()
    release: Release = Release()
    expand: Expand = Expand()
    train: Train = Train()
    files: Files = Files()

    @field_validator("version")
    @classmethod
    def _is_known_version(cls, version: int) -> int:
        if version > CONFIG_VERSION:
            raise ValueError(f"this release reads versions up to {CONFIG_VERSION}. Upgrade chiaroscuro")
        return version

    @model_validator(mode="after")
    def _has_one_way_to_run(self) -> Self:
        if self.batch.is_on and self.dask.scheduler:
            raise ValueError("A build runs either in batches or on Dask. Choose one")
        return self

    def all_generators(self) -> list[Generator]:
        if self.base_url and not self.generators and not self.judge and "model" not in self.model_fields_set:
            raise InputError(f"An endpoint is set ({self.base_url}) but no model. Name its model with --model.")
        found = [self.resolved(one) for one in self.generators or [Generator(model=self.model)]]
        if len({one.label for one in found}) < len(found):
            raise InputError("Two generators in chiaroscuro.yaml go by the same name. Give each a `name` of its own.")
        return found

    def model_named(self, name: str) -> Model:
        """A model that the config describes keeps its endpoint and price."""
        if self.judge and self.judge.model == name and all(one.model != name for one in self.generators):
            return self.resolved(self.judge)
        return self.overridden({"model": name}).all_generators()[0]

    def resolved(self, model: M) -> M:
        """What a generator or the judge does not set, it takes from the top level wherever that can be meant for it."""
        own = model.model_fields_set
        shared = {"style", "max_tokens"} | ({"model"} if isinstance(model, Generator) and model.name else set())
        if not model.base_url and "api_key_env" not in own:
            shared |= {"base_url", "api_key_env", "requests_per_minute", "tokens_per_minute"}
        if not self.generators and isinstance(model, Generator):
            shared = set(Model.model_fields)
        elif (
            model.model == self.model
            or "model" in shared - own
            or (isinstance(model, Generator) and self._describes_its_only_generator)
        ):
            shared.add("price")
        return model.model_copy(update={key: getattr(self, key) for key in shared - own})

    @property
    def _describes_its_only_generator(self) -> bool:
        return len(self.generators) == 1 and "model" not in self.model_fields_set

    def overridden(self, flags: dict[str, Any]) -> Self:
        """These settings with flags on top. A flag that is None was not given."""
        values = self.model_dump(exclude_unset=True)
        if name := flags.get("model"):
            values["generators"] = [g for g in values.get("generators", ()) if name in (g.get("name"), g.get("model"))]
            # A price belongs to the model that is named beside it, if one is.
            if values.get("model", name) != name or (self._describes_its_only_generator and not values["generators"]):
                values.pop("price", None)
        # A flag is more particular than any line of the file.
        forced = {"style": flags.get("style"), "base_url": name and flags.get("base_url")}
        if values.get("generators"):
            values["generators"] = [one | {k: v for k, v in forced.items() if v} for one in values["generators"]]
        for key, value in flags.items():
            if isinstance(value, dict):
                given = {k: v for k, v in value.items() if v is not None}
                value = (values.get(key) or {}) | given if given else None
            if value is not None:
                values[key] = value
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise InputError(f"Bad option: {explain(error, type(self))}") from None

"""All the settings in chiaroscuro.yaml, and how flags override them."""

from typing import Any, Self, TypeVar

from pydantic import Field, ValidationError, field_validator, model_validator

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.models import Generator, Judge, Model
from chiaroscuro.pipeline.config.sections import (
    Batch,
    Dask,
    Expand,
    Files,
    Ingest,
    Leakage,
    Many,
    Release,
    Review,
    Train,
    Weights,
)
from chiaroscuro.taxonomy.yaml_file import explain

CONFIG_VERSION = 1
_ENDPOINT_SETTINGS = frozenset({"base_url", "api_key_env", "requests_per_minute", "tokens_per_minute"})

M = TypeVar("M", bound=Model)


class Config(Model):
    version: int = Field(CONFIG_VERSION, ge=1)
    scenes: int | None = Field(None, ge=1, le=1_000_000)
    seed: int | None = None
    sources: Many[str] = ()
    # A file with a topic on each line, `everyday` for the packaged list, or `none`.
    topics: str | None = Field(None, min_length=1)
    # The share of scenes that are written from topics, while there are unused posts too.
    topic_share: float = Field(0.5, ge=0, le=1)
    ingest: Ingest = Ingest()
    weights: Weights = Weights()
    role_noun_share: float = Field(0.25, ge=0, le=1)
    steer_vocabulary: bool = True
    steer_ways: bool = True
    max_repairs: int = Field(4, ge=0, le=20)
    max_attempts: int = Field(6, ge=1)
    max_wasted_calls: int = Field(120, ge=1)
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
        listed = self.generators or (Generator(model=self.model),)
        generators = [self.resolved(generator) for generator in listed]
        labels = {generator.label for generator in generators}
        if len(labels) < len(generators):
            raise InputError("Two generators in chiaroscuro.yaml go by the same name. Give each a `name` of its own.")
        return generators

    def model_named(self, name: str) -> Model:
        """Return the settings for a model by name. One that the config describes keeps its endpoint and price."""
        is_generator = any(generator.model == name for generator in self.generators)
        if self.judge and self.judge.model == name and not is_generator:
            return self.resolved(self.judge)
        return self.overridden({"model": name}).all_generators()[0]

    def resolved(self, model: M) -> M:
        """Fill in what a generator or the judge does not set from the top level, wherever that can be meant for it."""
        inherited = self._settings_meant_for(model) - model.model_fields_set
        return model.model_copy(update={key: getattr(self, key) for key in inherited})

    def _settings_meant_for(self, model: Model) -> set[str]:
        is_generator = isinstance(model, Generator)
        if is_generator and not self.generators:
            return set(Model.model_fields)

        settings = {"style", "max_tokens"}
        has_its_own_endpoint = model.base_url or "api_key_env" in model.model_fields_set or model.is_gguf
        if not has_its_own_endpoint:
            settings |= _ENDPOINT_SETTINGS
        # A generator with a name but no model is a variation on the top level's model.
        if isinstance(model, Generator) and model.name and "model" not in model.model_fields_set:
            settings |= {"model", "price"}
        if model.model == self.model or (is_generator and self._describes_its_only_generator):
            settings.add("price")
        return settings

    @property
    def _describes_its_only_generator(self) -> bool:
        return len(self.generators) == 1 and "model" not in self.model_fields_set

    def overridden(self, flags: dict[str, Any]) -> Self:
        """Return these settings with flags on top. A flag that is None was not given."""
        values = self.model_dump(exclude_unset=True)
        if flags.get("model"):
            self._narrow_to_model(values, flags["model"])
        # A flag is more particular than any line of the file.
        for generator in values.get("generators", ()):
            if flags.get("style"):
                generator["style"] = flags["style"]
            if flags.get("model") and flags.get("base_url"):
                generator["base_url"] = flags["base_url"]
        for key, value in flags.items():
            _apply_flag(values, key, value)
        try:
            return self.model_validate(values)
        except ValidationError as error:
            raise InputError(f"Bad option: {explain(error, type(self))}") from None

    def _narrow_to_model(self, values: dict[str, Any], name: str) -> None:
        """Remove from `values` the generators and the price that belong to any model but this one."""
        values["generators"] = [
            generator
            for generator in values.get("generators", ())
            if name in (generator.get("name"), generator.get("model"))
        ]
        # A price belongs to the model that is named beside it, if one is.
        names_another_model = values.get("model", name) != name
        describes_another_generator = self._describes_its_only_generator and not values["generators"]
        if names_another_model or describes_another_generator:
            values.pop("price", None)


def _apply_flag(values: dict[str, Any], key: str, flag: Any) -> None:
    """Set one flag in `values`. A dict holds a section's flags, and leaves the rest of that section as it is."""
    if isinstance(flag, dict):
        given = {name: value for name, value in flag.items() if value is not None}
        if given:
            section = values.get(key) or {}
            values[key] = section | given
    elif flag is not None:
        values[key] = flag

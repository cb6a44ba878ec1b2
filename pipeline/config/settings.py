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
        if not model.base_url and "api_key_env" not in own and not model.is_gguf:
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

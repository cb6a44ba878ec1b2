"""The settings of a model: where it is, what it costs, and how it is asked."""

import re
from pathlib import Path
from typing import Any, Literal, Self
from urllib.parse import urlsplit

from pydantic import Field, field_validator

from chiaroscuro.pipeline.config.sections import Settings
from chiaroscuro.pipeline.support.seeds import digest

TOKEN_LIMITS = ("max_completion_tokens", "max_tokens")
PREPARED = {
    "embedded": "HuggingFaceTB/SmolLM2-1.7B-Instruct",
    "embedded:tiny": "HuggingFaceTB/SmolLM2-135M-Instruct",
}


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
        if self.model == "embedded" or self.model.startswith("embedded:"):
            return True
        return self.is_gguf and not self.base_url

    @property
    def is_gguf(self) -> bool:
        return self.model.lower().endswith(".gguf")

    @property
    def token_limit(self) -> int:
        """The limit on a reply's tokens that is really sent. One in `extra_body` overrides `max_tokens`."""
        overrides = [self.extra_body.get(name) for name in TOKEN_LIMITS]
        usable = [limit for limit in overrides if isinstance(limit, int) and limit > 0]
        return max(usable, default=self.max_tokens)

    @property
    def public_name(self) -> str:
        """The name that scenes and the ledger record, which is never a path on the user's machine."""
        if self.model in PREPARED:
            return PREPARED[self.model]
        if self.is_embedded or self.is_gguf:
            return Path(self.model.removeprefix("embedded:")).name
        return self.model

    @property
    def is_guided(self) -> bool:
        if self.style == "auto":
            return self.is_embedded
        return self.style == "guided"

    @property
    def account(self) -> str:
        """A hash of where and how this model is called, and at what price. Two generators may share one."""
        return digest(self.model_dump(mode="json", include=set(Model.model_fields) - {"style"}))

    def shared_by(self, workers: int) -> Self:
        """Return these settings with one worker's share of the rate limits."""
        limits = {}
        if self.requests_per_minute:
            limits["requests_per_minute"] = self.requests_per_minute / workers
        if self.tokens_per_minute:
            limits["tokens_per_minute"] = self.tokens_per_minute / workers
        return self.model_copy(update=limits)

    @field_validator("base_url")
    @classmethod
    def _is_plain_url(cls, url: str) -> str:
        parts = urlsplit(url)
        if parts.scheme not in ("http", "https") or not parts.hostname or parts.port == 0:
            raise ValueError("expected a URL such as http://127.0.0.1:8000/v1")
        if "api-version" in parts.query:
            raise ValueError("for Azure, use https://RESOURCE.openai.azure.com/openai/v1, which needs no api-version")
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
    name: str | None = Field(None, min_length=1, max_length=100)
    # A folder whose prompt files replace those of `files.prompts`, and the packaged ones.
    prompts: Path | None = None

    @property
    def label(self) -> str:
        """The name that this generator's scenes record as their generator."""
        return self.name or self.public_name


class Judge(Model):
    action: Literal["flag", "repair"] = "flag"

"""What goes to a model, and what comes back."""

import json
import re
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.records import Call, Finish, Reply
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.prompts.loader import Message

Schema = dict[str, Any]
T = TypeVar("T", bound=BaseModel)


@dataclass(frozen=True)
class Request:
    model: Model
    messages: list[Message]
    # The place: with it in the key, a resumed call replays and a deliberate second try does not.
    subject: str
    stage: str
    place: str = ""
    temperature: float = 0.0
    schema: Schema | None = None
    # A tight limit for an embedded model. A hosted one keeps its own, since it may spend tokens on reasoning first.
    local_tokens: int | None = None

    @property
    def token_limit(self) -> int:
        return self.local_tokens if self.local_tokens and self.model.is_embedded else self.model.max_tokens

    @cached_property
    def key(self) -> str:
        """The endpoint is not part of it: a server that moves must not be paid again."""
        model = (self.model.model, self.model.public_name, self.model.extra_body)
        return digest(
            *model, self.messages, self.schema, self.temperature, self.subject, self.stage, self.place, length=32
        )

    @property
    def key_if_cut_off(self) -> str:
        """A reply that hit the token limit stands only for that limit."""
        return f"{self.key}/{self.token_limit}"

    @property
    def keys(self) -> tuple[str, str]:
        return self.key, self.key_if_cut_off

    def answered(self, reply: Reply) -> Call:
        key = self.key_if_cut_off if reply.finish == "truncated" else self.key
        return Call(key=key, subject=self.subject, stage=self.stage, model=self.model.public_name, reply=reply)

    @cached_property
    def prompt_bytes(self) -> int:
        """An upper bound on the prompt's tokens, since no token is shorter than a byte."""
        return len(json.dumps([self.messages, self.schema]))

    def body(self) -> dict[str, Any]:
        body = {
            "model": self.model.model,
            "messages": self.messages,
            "temperature": self.temperature,
            "max_completion_tokens": self.token_limit,
            "seed": int(self.key[:7], 16),
        }
        if self.schema:
            schema = {"name": self.schema["title"], "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
        return body | self.model.extra_body


Ask = Callable[[Request], Awaitable[Reply]]


class BadReply(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def object_schema(title: str, /, **properties: Schema) -> Schema:
    """A schema that OpenAI's strict mode takes: every field required, and no others."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"title": title, "type": "object", "properties": properties, **closed}


def read_completion(completion: Any, prompt_bytes: int) -> Reply | None:
    """The reply in a chat completion's JSON, or None if it is not one."""
    try:
        choice, usage = completion["choices"][0], completion.get("usage") or {}
        message = choice.get("message") or {}
        text = str(message.get("refusal") or message.get("content") or "").encode(errors="replace").decode()
        finishes: dict[str, Finish] = {"length": "truncated", "content_filter": "filtered"}
        return Reply(
            text=text,
            finish="refused" if message.get("refusal") else finishes.get(choice.get("finish_reason"), "stop"),
            # An endpoint that reports no usage is not free, so estimate.
            prompt_tokens=usage.get("prompt_tokens") or prompt_bytes // 4,
            cached_tokens=(usage.get("prompt_tokens_details") or {}).get("cached_tokens") or 0,
            completion_tokens=usage.get("completion_tokens") or len(text) // 4,
        )
    except (LookupError, TypeError, AttributeError, ValidationError):
        return None


def parse_json(reply: Reply, shape: type[T]) -> T:
    """The reply as a record. Code fences, thinking and talk around the JSON are forgiven."""
    if reply.finish == "truncated":
        raise BadReply("truncated", "The reply was cut off at the token limit. Answer more briefly.")
    if reply.finish != "stop":
        raise BadReply(reply.finish, f"The endpoint gave no answer ({reply.finish}): {reply.text[:200]}")
    text = re.sub(r"(?s)^.*</think>", "", reply.text)
    try:
        return shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the reply"
        raise BadReply("bad_json", f"Not the JSON that was asked for ({where}: {problem['msg']}).") from None

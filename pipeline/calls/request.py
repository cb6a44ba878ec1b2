"""What goes to a model, and what comes back."""

import json
import re
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from chiaroscuro.pipeline.config.models import TOKEN_LIMITS, Model
from chiaroscuro.pipeline.records import Call, Reply
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.prompts.loader import Message

Schema = dict[str, Any]
T = TypeVar("T", bound=BaseModel)


NO_ROOM = (
    "The model used up max_tokens on reasoning before it wrote anything. Raise max_tokens in chiaroscuro.yaml, or "
    "lower reasoning_effort in extra_body."
)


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
    # An attempt that was filtered has ended, and must replay so. A question that was filtered is still open.
    repeats_if_filtered: bool = False

    @property
    def token_limit(self) -> int:
        return self.local_tokens if self.local_tokens and self.model.is_embedded else self.model.token_limit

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
        key = ledger_key(self.key, self.token_limit, reply, secrets.token_hex(6))
        return Call(key=key, subject=self.subject, stage=self.stage, model=self.model.public_name, reply=reply)

    @cached_property
    def prompt_bytes(self) -> int:
        """An upper bound on the prompt's tokens, since no token is shorter than a byte."""
        return len(json.dumps([self.messages, self.schema]))

    def body(self) -> dict[str, Any]:
        body: dict[str, Any] = {"model": self.model.model, "messages": self.messages, "temperature": self.temperature}
        if self.model.extra_body.keys().isdisjoint(TOKEN_LIMITS):
            body["max_completion_tokens"] = self.token_limit
        body["seed"] = int(self.key[:7], 16)
        if self.schema:
            schema = {"name": self.schema["title"], "strict": True, "schema": self.schema}
            body["response_format"] = {"type": "json_schema", "json_schema": schema}
            body["messages"] = _naming(list(self.schema["properties"]), self.messages)
        return body | self.model.extra_body


def _naming(keys: list[str], messages: list[Message]) -> list[Message]:
    """Some endpoints ignore a schema in silence, so the prompt must name the keys too."""
    text = " ".join(message["content"] for message in messages)
    if all((key if len(keys) > 1 else f'"{key}"') in text for key in keys):
        return messages
    return with_addition(messages, f"The JSON object's keys: {', '.join(map(json.dumps, keys))}.")


def with_addition(messages: list[Message], text: str) -> list[Message]:
    return [*messages[:-1], messages[-1] | {"content": f"{messages[-1]['content']}\n\n{text}"}]


def ledger_key(key: str, limit: int, reply: Reply, occasion: str) -> str:
    """A request can fail on many occasions, and each may be billed."""
    return f"{key}/{limit}" if reply.finish == "truncated" else key if reply.is_answer else f"{key}/failed/{occasion}"


Ask = Callable[[Request], Awaitable[Reply]]


class BadReply(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def object_schema(title: str, /, **properties: Schema) -> Schema:
    """A schema that OpenAI's strict mode takes: every field required, and no others."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"title": title, "type": "object", "properties": properties, **closed}


def parse_json(reply: Reply, shape: type[T]) -> T:
    """The reply as a record. Code fences, thinking and talk around the JSON are forgiven."""
    if reply.had_no_room:
        raise BadReply("no_room", NO_ROOM)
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

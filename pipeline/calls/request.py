"""What goes to a model, and what comes back."""

import json
import secrets
from collections.abc import Awaitable, Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from chiaroscuro.pipeline.config.models import TOKEN_LIMITS, Model
from chiaroscuro.pipeline.records import Call, Reply
from chiaroscuro.pipeline.support.replies import without_thinking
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
    # These three say where in the work the call is made. They are part of the key, so that a resumed call is replayed
    # and a deliberate second try is not.
    subject: str
    stage: str
    place: str = ""
    temperature: float = 0.0
    schema: Schema | None = None
    # A tight limit for an embedded model. A hosted one keeps its own, since it may spend tokens on reasoning first.
    local_tokens: int | None = None
    # An attempt that was filtered has ended, and must replay so. A question that was filtered is still open.
    repeats_if_filtered: bool = False
    # The scene that the subject is a version or a retelling of. An attempt needs none: it has its scene's id.
    scene_id: str | None = None

    @property
    def token_limit(self) -> int:
        if self.local_tokens and self.model.is_embedded:
            return self.local_tokens
        return self.model.token_limit

    @cached_property
    def key(self) -> str:
        """The request's key in the ledger. It leaves the address out, so a server that moves is not paid again."""
        model = (self.model.model, self.model.public_name, self.model.extra_body)
        return digest(
            *model, self.messages, self.schema, self.temperature, self.subject, self.stage, self.place, length=32
        )

    @property
    def key_if_cut_off(self) -> str:
        """The key for a reply that hit the token limit, which is replayed only while that limit stays the same."""
        return f"{self.key}/{self.token_limit}"

    @property
    def keys(self) -> tuple[str, str]:
        return self.key, self.key_if_cut_off

    def answered(self, reply: Reply) -> Call:
        """Return the ledger's entry for this reply to the request."""
        key = ledger_key(self.key, self.token_limit, reply, secrets.token_hex(6))
        return Call(
            key=key,
            subject=self.subject,
            stage=self.stage,
            model=self.model.public_name,
            reply=reply,
            scene_id=self.scene_id,
        )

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
    """Return messages that name the JSON keys, since some endpoints ignore a schema in silence."""
    text = " ".join(message["content"] for message in messages)
    # A lone key, such as `answer`, may be in the prompt as an ordinary word, so it counts only in quotes.
    mentions = [f'"{keys[0]}"'] if len(keys) == 1 else keys
    if all(mention in text for mention in mentions):
        return messages
    return with_addition(messages, f"The JSON object's keys: {', '.join(map(json.dumps, keys))}.")


def with_addition(messages: list[Message], text: str) -> list[Message]:
    """Return the messages with a paragraph added to the last."""
    *earlier, last = messages
    return [*earlier, last | {"content": f"{last['content']}\n\n{text}"}]


def ledger_key(key: str, limit: int, reply: Reply, occasion: str) -> str:
    """Return the key under which a reply is stored. A failure gets one that no request looks up."""
    if reply.finish == "truncated":
        return f"{key}/{limit}"
    if reply.is_answer:
        return key
    # A request can fail on many occasions, and each may be billed.
    return f"{key}/failed/{occasion}"


Ask = Callable[[Request], Awaitable[Reply]]


class BadReply(Exception):
    def __init__(self, code: str, message: str) -> None:
        super().__init__(message)
        self.code = code


def object_schema(title: str, /, **properties: Schema) -> Schema:
    """Return a schema that OpenAI's strict mode takes: every field required, and no others."""
    closed = {"required": list(properties), "additionalProperties": False}
    return {"title": title, "type": "object", "properties": properties, **closed}


def parse_json(reply: Reply, shape: type[T]) -> T:
    """Return the reply as a record, or raise BadReply. Code fences, thinking and talk around the JSON are forgiven."""
    if reply.had_no_room:
        raise BadReply("no_room", NO_ROOM)
    if reply.finish == "truncated":
        raise BadReply("truncated", "The reply was cut off at the token limit. Answer more briefly.")
    if reply.finish != "stop":
        raise BadReply(reply.finish, f"The endpoint gave no answer ({reply.finish}): {reply.text[:200]}")
    text = without_thinking(reply.text)
    try:
        return shape.model_validate_json(text[text.find("{") : text.rfind("}") + 1])
    except ValidationError as error:
        problem = error.errors()[0]
        where = ".".join(map(str, problem["loc"])) or "the reply"
        raise BadReply("bad_json", f"Not the JSON that was asked for ({where}: {problem['msg']}).") from None

"""Learn which request fields an endpoint refuses, and send it what it takes."""

import json
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from chiaroscuro.pipeline.support.console import notify

Body = dict[str, Any]


def _without(field: str) -> Callable[[Body], Body]:
    return lambda body: {key: value for key, value in body.items() if key != field}


def _older_token_field(body: Body) -> Body:
    return {"max_tokens" if key == "max_completion_tokens" else key: value for key, value in body.items()}


def _schema_in_prompt(body: Body) -> Body:
    if "response_format" not in body:
        return body
    schema = json.dumps(body["response_format"]["json_schema"]["schema"])
    *earlier, last = body["messages"]
    last = last | {"content": f"{last['content']}\n\nAnswer with one JSON object of this schema:\n{schema}"}
    return body | {"messages": [*earlier, last], "response_format": {"type": "json_object"}}


class Change(NamedTuple):
    name: str
    complaint: str
    apply: Callable[[Body], Body]
    notice: str


_SCHEMA = r"response_format|json_schema|json_object|schema|structured output|json mode"
CHANGES = (
    Change("no_temperature", r"temperature", _without("temperature"), "refuses `temperature`, so its default is used"),
    Change("no_seed", r"\bseed\b", _without("seed"), "refuses `seed`, so none is sent"),
    Change(
        "older_limit",
        r"max_completion_tokens",
        _older_token_field,
        "refuses `max_completion_tokens`, so `max_tokens` is sent",
    ),
    Change("no_limit", r"max_tokens", _without("max_tokens"), "refuses a token limit, so replies are not capped"),
    Change("json_mode", _SCHEMA, _schema_in_prompt, "refuses JSON schemas, so the schema goes in the prompt"),
    Change("plain_text", _SCHEMA, _without("response_format"), "refuses JSON mode too, so replies are read as text"),
)


class Dialect:
    def __init__(self, model: str, learned: Sequence[str] = ()) -> None:
        self._model = model
        self._changes = [change for name in learned for change in CHANGES if change.name == name]

    @property
    def learned(self) -> list[str]:
        return [change.name for change in self._changes]

    def adapt(self, body: Body) -> Body:
        for change in self._changes:
            body = change.apply(body)
        return body

    def learn(self, complaint: str, original: Body, sent: Body) -> bool:
        """Whether it is worth sending this request again."""
        if self.adapt(original) != sent:
            return True  # Another request has taught us something since.
        for change in CHANGES:
            if change not in self._changes and re.search(change.complaint, complaint, re.I):
                if change.apply(sent) == sent:
                    continue
                self._changes.append(change)
                notify(f"The endpoint for {self._model} {change.notice}.")
                return True
        return False

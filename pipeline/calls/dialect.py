"""Learn which request fields an endpoint refuses, or ignores, and so what a call may cost."""

import json
import os
import re
from collections.abc import Callable, Sequence
from typing import Any, NamedTuple

from chiaroscuro.pipeline.calls.prices import cost_of
from chiaroscuro.pipeline.calls.request import Request, with_addition
from chiaroscuro.pipeline.config.models import TOKEN_LIMITS, Model
from chiaroscuro.pipeline.records import Reply
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.console import notify

Body = dict[str, Any]
LONGEST = "longest:"
_ONE_LIMIT = "one_limit"


def _without(field: str) -> Callable[[Body], Body]:
    return lambda body: {key: value for key, value in body.items() if key != field}


def _older_token_field(body: Body) -> Body:
    return {"max_tokens" if key == "max_completion_tokens" else key: value for key, value in body.items()}


def _both_token_fields(body: Body) -> Body:
    return ({"max_tokens": body["max_completion_tokens"]} if "max_completion_tokens" in body else {}) | body


def _schema_in_prompt(body: Body) -> Body:
    if "json_schema" not in body.get("response_format", {}):
        return body
    schema = json.dumps(body["response_format"]["json_schema"]["schema"])
    messages = with_addition(body["messages"], f"Answer with one JSON object of this schema:\n{schema}")
    return body | {"messages": messages, "response_format": {"type": "json_object"}}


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


# An error that merely mentions a field teaches nothing.
_REFUSAL = re.compile(
    r"unsupported|not (be )?(support|allow|permit|accept|avail|recogni|implement|used|specif)|n't support|unknown"
    r"|unrecogni[sz]ed|unexpected|unavailable|deprecated|extra.(input|field|forbid)|only (the default|supports?)"
    r"|invalid (schema|param|argument|field)|must be (one of|')|cannot|should be '",
    re.I,
)


class Dialect:
    """`longest` is the longest reply that ever passed its limit, in tokens. It is kept in the store."""

    def __init__(self, model: Model, store: Store, is_capped: bool, learned: Sequence[str] = ()) -> None:
        self._model, self._store, self._is_capped = model, store, is_capped
        self._changes = [change for name in learned for change in CHANGES if change.name == name]
        self._key = f"{LONGEST}{model.model}:{model.token_limit}"
        self.longest: int = store.get(self._key, 0)
        # Some servers ignore the newer field in silence. A refusal of the older one is at least loud.
        self._sends_both = (is_capped or bool(self.longest)) and bool(
            model.base_url or os.environ.get("OPENAI_BASE_URL")
        )
        self._refuses_both, self._has_warned = _ONE_LIMIT in learned, False
        if self.longest:
            self._warn(f"has billed {self.longest:,} tokens for a reply that was limited to {model.token_limit:,}")

    @property
    def learned(self) -> list[str]:
        return [change.name for change in self._changes] + [_ONE_LIMIT] * self._refuses_both

    def adapt(self, body: Body) -> Body:
        body = _both_token_fields(body) if self._sends_both and not self._refuses_both else body
        for change in self._changes:
            body = change.apply(body)
        return body

    def learn(self, complaint: str, original: Body, sent: Body) -> bool:
        """Whether it is worth sending this request again."""
        if self.adapt(original) != sent:
            return True  # Another request has taught us something since.
        if "max_tokens" in complaint and sent.keys() >= {*TOKEN_LIMITS} and "max_tokens" not in original:
            self._refuses_both = True
            return True
        for change in CHANGES if _REFUSAL.search(complaint) else ():
            if (
                change not in self._changes
                and re.search(change.complaint, complaint, re.I)
                and change.apply(sent) != sent
            ):
                self._changes.append(change)
                notify(f"The endpoint for {self._model.model} {change.notice}.")
                if change.name == "no_limit":
                    self._warn("takes no limit on its replies")
                return True
        return False

    def observe(self, reply: Reply, limit: int, sent: Body) -> None:
        """A reply that is longer than its limit shows that the limit does not hold."""
        if reply.completion_tokens <= limit * self._choices * 1.02 + 8:
            return
        if reply.completion_tokens > self.longest:
            self.longest = reply.completion_tokens
            self._store.set(self._key, self.longest)
        if "max_tokens" not in sent and "no_limit" not in self.learned and not self._is_capped and not self._sends_both:
            self._sends_both = True
            notify(
                f"The endpoint for {self._model.model} ignores `max_completion_tokens`, so `max_tokens` is sent too."
            )
        else:
            self._warn(f"billed {reply.completion_tokens:,} tokens for a reply that was limited to {limit:,}")

    def worst_cost(self, request: Request) -> float:
        tokens = max(request.token_limit * self._choices, 2 * self.longest)
        return cost_of(request.model, request.prompt_bytes, 0, tokens) or 0.0

    @property
    def _choices(self) -> int:
        return n if isinstance(n := self._model.extra_body.get("n"), int) else 1

    def _warn(self, what: str) -> None:
        if self._is_capped and not self._has_warned:
            self._has_warned = True
            notify(
                f"The endpoint for {self._model.model} {what}, so the cost cap cannot be guaranteed. "
                "Each call now reserves twice the longest reply so far."
            )

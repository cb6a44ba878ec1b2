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
from chiaroscuro.pipeline.store import remembered
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.console import notify

Body = dict[str, Any]
_ONE_LIMIT = "one_limit"


def _without(field: str) -> Callable[[Body], Body]:
    return lambda body: {key: value for key, value in body.items() if key != field}


def _older_token_field(body: Body) -> Body:
    return {"max_tokens" if key == "max_completion_tokens" else key: value for key, value in body.items()}


def _both_token_fields(body: Body) -> Body:
    if "max_completion_tokens" not in body:
        return body
    return {"max_tokens": body["max_completion_tokens"]} | body


def _schema_in_prompt(body: Body) -> Body:
    if "json_schema" not in body.get("response_format", {}):
        return body
    schema = json.dumps(body["response_format"]["json_schema"]["schema"])
    messages = with_addition(body["messages"], f"Answer with one JSON object of this schema:\n{schema}")
    return body | {"messages": messages, "response_format": {"type": "json_object"}}


class Change(NamedTuple):
    """A way to reword requests for an endpoint that refuses them."""

    name: str
    # A pattern for the error that calls for this change.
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
_CHANGES_BY_NAME = {change.name: change for change in CHANGES}

# An error that merely mentions a field teaches nothing.
_REFUSAL = re.compile(
    r"unsupported|not (be )?(support|allow|permit|accept|avail|recogni|implement|used|specif)|n't support|unknown"
    r"|unrecogni[sz]ed|unexpected|unavailable|deprecated|extra.(input|field|forbid)|only (the default|supports?)"
    r"|invalid (schema|param|argument|field)|must be (one of|')|cannot|should be '",
    re.I,
)


class Dialect:
    """The changes that one endpoint needs in our requests, and how far its replies have overrun their token limit."""

    def __init__(self, model: Model, store: Store, is_capped: bool, learned: Sequence[str] = ()) -> None:
        self._model = model
        self._store = store
        self._is_capped = is_capped
        self._changes = [_CHANGES_BY_NAME[name] for name in learned if name in _CHANGES_BY_NAME]
        self._name_in_store = f"{model.model}:{model.token_limit}"
        # The tokens of the longest reply that ever passed its limit, in this run or an earlier one.
        self.longest = remembered.LONGEST_REPLY.get(store, self._name_in_store)
        # Some servers ignore `max_completion_tokens` in silence. A refusal of `max_tokens` is at least loud.
        is_other_provider = bool(model.base_url or os.environ.get("OPENAI_BASE_URL"))
        self._sends_both_limits = is_other_provider and (is_capped or self.longest > 0)
        self._refuses_both_limits = _ONE_LIMIT in learned
        self._has_warned = False
        if self.longest:
            self._warn(f"has billed {self.longest:,} tokens for a reply that was limited to {model.token_limit:,}")

    @property
    def learned(self) -> list[str]:
        """The names of the changes made so far, in the form that the constructor takes."""
        names = [change.name for change in self._changes]
        if self._refuses_both_limits:
            names.append(_ONE_LIMIT)
        return names

    def adapt(self, body: Body) -> Body:
        if self._sends_both_limits and not self._refuses_both_limits:
            body = _both_token_fields(body)
        for change in self._changes:
            body = change.apply(body)
        return body

    def learn(self, complaint: str, original: Body, sent: Body) -> bool:
        """Adopt the change that a refusal calls for, and return whether the request is now worth sending again."""
        if self.adapt(original) != sent:
            return True  # Another request has taught us something since.
        we_added_max_tokens = "max_tokens" not in original and all(field in sent for field in TOKEN_LIMITS)
        if we_added_max_tokens and "max_tokens" in complaint:
            self._refuses_both_limits = True
            return True
        change = self._change_for(complaint, sent)
        if change is None:
            return False
        self._changes.append(change)
        notify(f"The endpoint for {self._model.model} {change.notice}.")
        if change.name == "no_limit":
            self._warn("takes no limit on its replies")
        return True

    def _change_for(self, complaint: str, sent: Body) -> Change | None:
        """Return the first untried change that fits the complaint and would alter the request."""
        if not _REFUSAL.search(complaint):
            return None
        for change in CHANGES:
            if change in self._changes:
                continue
            if re.search(change.complaint, complaint, re.I) and change.apply(sent) != sent:
                return change
        return None

    def observe(self, reply: Reply, limit: int, sent: Body) -> None:
        """If the reply overran its token limit, remember by how much, and send the older field too or else warn."""
        if reply.completion_tokens <= limit * self._choices * 1.02 + 8:
            return
        if reply.completion_tokens > self.longest:
            self.longest = reply.completion_tokens
            remembered.LONGEST_REPLY.set(self._store, self._name_in_store, self.longest)
        has_tried_max_tokens = "max_tokens" in sent or "no_limit" in self.learned or self._sends_both_limits
        if has_tried_max_tokens or self._is_capped:
            self._warn(f"billed {reply.completion_tokens:,} tokens for a reply that was limited to {limit:,}")
        else:
            self._sends_both_limits = True
            notify(
                f"The endpoint for {self._model.model} ignores `max_completion_tokens`, so `max_tokens` is sent too."
            )

    def worst_cost(self, request: Request) -> float:
        tokens = max(request.token_limit * self._choices, 2 * self.longest)
        return cost_of(request.model, request.prompt_bytes, 0, tokens) or 0.0

    @property
    def _choices(self) -> int:
        """How many completions each request asks for."""
        choices = self._model.extra_body.get("n")
        return choices if isinstance(choices, int) else 1

    def _warn(self, what: str) -> None:
        if self._is_capped and not self._has_warned:
            self._has_warned = True
            notify(
                f"The endpoint for {self._model.model} {what}, so the cost cap cannot be guaranteed. "
                "Each call now reserves twice the longest reply so far."
            )

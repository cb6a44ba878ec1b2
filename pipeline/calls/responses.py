"""Read what an endpoint sent back, live or in a batch. All that we know of providers' habits is in one table."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from time import time
from typing import Any, Literal, NamedTuple

from chiaroscuro.pipeline.calls.prices import CACHE_WRITE_SURCHARGE, cost_of
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.records import Finish, Reply

Remedy = Literal["wait", "retry", "stop", "reject", "filtered", "truncated", "bad_json"]
NO_KEY = "none"


class Habit(NamedTuple):
    # Patterns for the status, and for the error's words and codes. A model's own text is never among those.
    status: str
    words: str
    remedy: Remedy
    advice: str = ""


_NO_QUOTA = "the account's quota is used up. Add credit or wait for it to renew, then run the same command"
_BAD_KEY = "it refused the key. Check {key}"
_KEY_UNSET = "it wants a key, and {key} is not set"
_NO_MODEL = "it does not serve the model '{model}' to you. Check --model"
_NO_PATH = "check --model, and that --base-url ends in /v1, or for Azure in /openai/v1"
_NO_CONTEXT = "the model's context is too small. Lower max_tokens, or serve it with a larger one"
_LIMIT = r"max_(completion_)?tokens"
# The first that fits decides.
HABITS = (
    Habit("429", r"limit: 0\b|PerDay", "stop", _NO_QUOTA),  # Gemini
    Habit("429", r"RESOURCE_EXHAUSTED|retry in \d", "wait"),  # Gemini's limit for a minute sounds like an empty account
    Habit("402", r"in_flight_budget|retry-after", "wait"),  # OpenRouter
    Habit("402", "", "stop", _NO_QUOTA),
    Habit("4..", r"insufficient_quota|billing_hard_limit|exceeded your.*quota|credit balance", "stop", _NO_QUOTA),
    Habit("413", r"rate_limit_exceeded", "stop", "one request is over its limit of tokens a minute. Lower max_tokens"),
    Habit("401", "", "stop", _BAD_KEY),
    Habit("400", r"API key not valid|API_KEY_INVALID|(invalid|incorrect).api.key", "stop", _BAD_KEY),
    Habit("400", r"json_validate_failed", "bad_json"),  # Groq
    Habit("40[03]", r"moderation|flagged|content.?(policy|filter)", "filtered"),
    Habit("40[034]", r"model_not_found|DeploymentNotFound", "stop", _NO_MODEL),
    Habit("40[04]", r"(invalid|unknown|valid) model|model.{0,80}not (found|exist)", "stop", _NO_MODEL),
    Habit("403", "", "stop", _BAD_KEY),
    Habit("200", r"unexpected endpoint", "stop", _NO_PATH),  # LM Studio
    Habit("40[45]", "", "stop", _NO_PATH),
    Habit("400", r"could not finish|output limit was reached", "truncated"),  # OpenAI
    Habit("400", rf"context.*({_LIMIT}|in the completion)|{_LIMIT}.*context", "stop", _NO_CONTEXT),
    Habit("400|422", rf"{_LIMIT}.*(too large|at most|less than|exceed|range|maximum)", "stop", "lower max_tokens"),
    Habit("429", "", "wait"),
    Habit("40[89]|425|[^4].*", "", "retry"),
    Habit("4..", "", "reject"),
)


class Failure(NamedTuple):
    status: int
    remedy: Remedy
    # The provider's own, on one line and without the key, which some echo.
    words: str
    advice: str
    wait: float

    def explained(self, where: str) -> str:
        return f"{where}: {self.advice}. It says: {self.words} (HTTP {self.status})."


class Reading(NamedTuple):
    # What goes into the ledger: an answer, or a failure that may have been billed.
    reply: Reply | None
    failure: Failure | None


def read_response(
    status: int, body: Any, headers: Mapping[str, str], model: Model, key: str, prompt_bytes: int, discount: float = 1
) -> Reading:
    def billed(text: str, finish: Finish, usage: Any, otherwise: tuple[int, int]) -> Reply:
        return _with_usage(text, finish, usage, otherwise, model, discount)

    body = body[0] if isinstance(body, list) and body else body
    usage = body.get("usage") if isinstance(body, dict) else None
    if status == 200 and (said := _completion(body)):
        # An endpoint that reports no usage is not free, so estimate.
        return Reading(billed(*said, usage, (prompt_bytes // 4, len(said[0]) // 4)), None)
    failure = diagnose(status, body, headers, model, key)
    if failure.remedy == "filtered":
        return Reading(billed(failure.words, "filtered", usage, (0, 0)), None)
    if failure.remedy == "truncated":
        return Reading(billed("", "truncated", usage, (prompt_bytes // 4, model.token_limit)), None)
    if failure.remedy == "bad_json":
        text = str(_error_in(body).get("failed_generation") or "{}")
        return Reading(billed(text, "stop", usage, (prompt_bytes // 4, len(text) // 4)), None)
    return Reading(billed(failure.words, "failed", usage, (0, 0)) if status == 200 else None, failure)


def diagnose(status: int, body: Any, headers: Mapping[str, str], model: Model, key: str) -> Failure:
    error = _error_in(body)
    if status == 200 and str(error.get("code")).isdecimal():
        status = int(error["code"])
    words = " ".join(str(error.get("message") or "no reason given").split())
    words = (words if len(key) <= len(NO_KEY) else words.replace(key, "[key]"))[:300].rstrip(".")
    codes = json.dumps([error.get(name) for name in ("code", "type", "status", "param", "details")])
    source = error["metadata"].get("limit_source") if isinstance(error.get("metadata"), dict) else None
    signs = f"{words} {codes} {source} {'retry-after' * ('retry-after' in headers)}"
    habit = next(one for one in HABITS if re.fullmatch(one.status, str(status)) and re.search(one.words, signs, re.I))
    advice = _KEY_UNSET if habit.advice == _BAD_KEY and key == NO_KEY else habit.advice
    advice = advice.format(key=model.api_key_env, model=model.model)
    return Failure(status, habit.remedy, words, advice, _wait(headers, signs))


def _error_in(body: Any) -> dict[str, Any]:
    body = body[0] if isinstance(body, list) and body else body
    if not isinstance(body, dict):
        return {"message": "the reply is not a chat completion" + f" ({str(body)[:80]})" * bool(body)}
    choice = choices[0] if isinstance(choices := body.get("choices"), list) and choices else None
    error = body.get("error") or (choice.get("error") if isinstance(choice, dict) else None) or body.get("detail")
    if error:
        return error if isinstance(error, dict) else {"message": error}
    if body.get("message") or body.get("code"):
        return body
    return {"message": "the reply is empty" if choice else "the reply is not a chat completion"}


def _completion(body: Any) -> tuple[str, Finish] | None:
    """The text and why it ended, unless it is no answer."""
    try:
        choice = body["choices"][0]
        message, reason = choice.get("message") or {}, choice.get("finish_reason")
        content = message.get("refusal") or message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part.get("type") == "text")
        text = str(content).encode(errors="replace").decode()
    except (LookupError, TypeError, AttributeError):
        return None
    finishes: dict[str, Finish] = {"length": "truncated", "content_filter": "filtered"}
    finish = "refused" if message.get("refusal") else finishes.get(str(reason), "stop")
    if finish == "truncated" and text.lstrip().startswith("<think>") and "</think>" not in text:
        text = ""
    return None if reason == "error" or choice.get("error") or not (text or finish != "stop") else (text, finish)


def _with_usage(
    text: str, finish: Finish, usage: Any, otherwise: tuple[int, int], model: Model, discount: float
) -> Reply:
    def count(*path: str) -> int:
        value = usage
        for name in path:
            value = value.get(name) if isinstance(value, dict) else None
        return max(int(value), 0) if isinstance(value, int | float) else 0

    prompt = count("prompt_tokens") or otherwise[0]
    # Some providers count thinking only in the total.
    completion = max(count("completion_tokens"), count("total_tokens") - prompt) or otherwise[1]
    cached = min(count("prompt_tokens_details", "cached_tokens"), prompt)
    surcharge = CACHE_WRITE_SURCHARGE * count("prompt_tokens_details", "cache_write_tokens")
    cost = cost_of(model, prompt + surcharge, cached, completion)
    tokens = {"prompt_tokens": prompt, "cached_tokens": cached, "completion_tokens": completion}
    return Reply(text=text, finish=finish, cost=None if cost is None else cost * discount, **tokens)


def _wait(headers: Mapping[str, str], signs: str) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time()
    said = re.search(r'(?:retry in |retryDelay": ")(\d+(?:\.\d+)?)(m?)s', signs)
    return float(said[1]) / (1000 if said[2] else 1) if said else 0.0

"""Read what an endpoint sent back, live or in a batch. All that we know of providers' habits is in one table."""

import json
import re
from collections.abc import Mapping
from contextlib import suppress
from email.utils import parsedate_to_datetime
from enum import StrEnum
from time import time
from typing import Any, NamedTuple

from chiaroscuro.pipeline.calls.prices import CACHE_WRITE_SURCHARGE, cost_of
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.records import Finish, Reply
from chiaroscuro.pipeline.support.replies import without_thinking

NO_KEY = "none"


class Remedy(StrEnum):
    """What to do about a response that is no completion."""

    WAIT = "wait"  # We are throttled. Slow down, and send it again.
    RETRY = "retry"  # The fault may pass. Send it again.
    STOP = "stop"  # No request can succeed. Stop the run.
    REJECT = "reject"  # This request is refused. Reword it or give it up.
    # Some providers report as an error what others report as a completion. These are read as that completion.
    FILTERED = "filtered"
    TRUNCATED = "truncated"
    BAD_JSON = "bad_json"


class Habit(NamedTuple):
    """A kind of error that some provider sends, and its remedy."""

    # Patterns for the status, and for the error's words and codes. A model's own text is never among those.
    status: str
    words: str
    remedy: Remedy
    advice: str = ""

    def fits(self, status: int, signs: str) -> bool:
        return bool(re.fullmatch(self.status, str(status)) and re.search(self.words, signs, re.I))


_NO_QUOTA = "the account's quota is used up. Add credit or wait for it to renew, then run the same command"
_BAD_KEY = "it refused the key. Check {key}"
_KEY_UNSET = "it wants a key, and {key} is not set"
_NO_MODEL = "it does not serve the model '{model}' to you. Check --model"
_NO_PATH = "check --model, and that --base-url ends in /v1, or for Azure in /openai/v1"
_NO_CONTEXT = "the model's context is too small. Lower max_tokens, or serve it with a larger one"
_OVER_RATE = "one request is over its limit of tokens a minute. Lower max_tokens"
_LIMIT = r"max_(completion_)?tokens"
# The first that fits decides.
HABITS = (
    Habit("429", r"limit: 0\b|PerDay", Remedy.STOP, _NO_QUOTA),  # Gemini
    # Gemini's limit for a minute sounds like an empty account.
    Habit("429", r"RESOURCE_EXHAUSTED|retry in \d", Remedy.WAIT),
    Habit("402", r"in_flight_budget|retry-after", Remedy.WAIT),  # OpenRouter
    Habit("402", "", Remedy.STOP, _NO_QUOTA),
    Habit("4..", r"insufficient_quota|billing_hard_limit|exceeded your.*quota|credit balance", Remedy.STOP, _NO_QUOTA),
    Habit("413", r"rate_limit_exceeded", Remedy.STOP, _OVER_RATE),
    Habit("401", "", Remedy.STOP, _BAD_KEY),
    Habit("400", r"API key not valid|API_KEY_INVALID|(invalid|incorrect).api.key", Remedy.STOP, _BAD_KEY),
    Habit("400", r"json_validate_failed", Remedy.BAD_JSON),  # Groq
    Habit("40[03]", r"moderation|flagged|content.?(policy|filter)", Remedy.FILTERED),
    Habit("40[034]", r"model_not_found|DeploymentNotFound", Remedy.STOP, _NO_MODEL),
    Habit("40[04]", r"(invalid|unknown|valid) model|model.{0,80}not (found|exist)", Remedy.STOP, _NO_MODEL),
    Habit("403", "", Remedy.STOP, _BAD_KEY),
    Habit("200", r"unexpected endpoint", Remedy.STOP, _NO_PATH),  # LM Studio
    Habit("40[45]", "", Remedy.STOP, _NO_PATH),
    Habit("400", r"could not finish|output limit was reached", Remedy.TRUNCATED),  # OpenAI
    Habit("400", rf"context.*({_LIMIT}|in the completion)|{_LIMIT}.*context", Remedy.STOP, _NO_CONTEXT),
    Habit("400|422", rf"{_LIMIT}.*(too large|at most|less than|exceed|range|maximum)", Remedy.STOP, "lower max_tokens"),
    # Everything else: wait if throttled, retry a time-out, a conflict or a server's error, and reject other 4xx.
    Habit("429", "", Remedy.WAIT),
    Habit("40[89]|425|[^4].*", "", Remedy.RETRY),
    Habit("4..", "", Remedy.REJECT),
)


class Failure(NamedTuple):
    status: int
    remedy: Remedy
    # The provider's message, on one line and without the key, which some echo.
    words: str
    advice: str = ""
    # The seconds that the provider asks us to wait.
    wait: float = 0.0

    def explained(self, where: str) -> str:
        return f"{where}: {self.advice}. It says: {self.words} (HTTP {self.status})."


class Reading(NamedTuple):
    # What goes into the ledger: an answer, or a failure that may have been billed.
    reply: Reply | None
    failure: Failure | None


class _Completion(NamedTuple):
    text: str
    finish: Finish


class _Tokens(NamedTuple):
    prompt: int
    completion: int


_NO_TOKENS = _Tokens(0, 0)
_FINISHES: dict[str, Finish] = {"length": "truncated", "content_filter": "filtered"}


def read_response(
    status: int, body: Any, headers: Mapping[str, str], model: Model, key: str, prompt_bytes: int, discount: float = 1
) -> Reading:
    """Turn a response into a reply, a failure, or both if it is no answer and yet may have been billed."""
    body = _unwrapped(body)
    usage = body.get("usage") if isinstance(body, dict) else None
    # An endpoint that reports no usage is not free, so each reply comes with an estimate.
    prompt_tokens = prompt_bytes // 4

    def billed(text: str, finish: Finish, estimate: _Tokens) -> Reply:
        return _priced_reply(text, finish, usage, estimate, model, discount)

    completion = _completion_in(body) if status == 200 else None
    if completion:
        estimate = _Tokens(prompt_tokens, len(completion.text) // 4)
        return Reading(billed(completion.text, completion.finish, estimate), None)
    failure = diagnose(status, body, headers, model, key)
    if failure.remedy is Remedy.FILTERED:
        return Reading(billed(failure.words, "filtered", _NO_TOKENS), None)
    if failure.remedy is Remedy.TRUNCATED:
        return Reading(billed("", "truncated", _Tokens(prompt_tokens, model.token_limit)), None)
    if failure.remedy is Remedy.BAD_JSON:
        text = str(_error_in(body).get("failed_generation") or "{}")
        return Reading(billed(text, "stop", _Tokens(prompt_tokens, len(text) // 4)), None)
    if status == 200:
        return Reading(billed(failure.words, "failed", _NO_TOKENS), failure)
    return Reading(None, failure)


def diagnose(status: int, body: Any, headers: Mapping[str, str], model: Model, key: str) -> Failure:
    """Describe a response that is no completion, with the remedy of the first habit that fits it."""
    error = _error_in(body)
    if status == 200 and str(error.get("code")).isdecimal():
        status = int(error["code"])
    words = _message_of(error, key)
    signs = _signs_of(error, words, headers)
    habit = next(habit for habit in HABITS if habit.fits(status, signs))
    advice = habit.advice
    if advice == _BAD_KEY and key == NO_KEY:
        advice = _KEY_UNSET
    advice = advice.format(key=model.api_key_env, model=model.model)
    return Failure(status, habit.remedy, words, advice, _seconds_to_wait(headers, signs))


def _message_of(error: dict[str, Any], key: str) -> str:
    words = " ".join(str(error.get("message") or "no reason given").split())
    # A key as short as the placeholder is no secret, and would match ordinary words.
    if len(key) > len(NO_KEY):
        words = words.replace(key, "[key]")
    return words[:300].rstrip(".")


def _signs_of(error: dict[str, Any], words: str, headers: Mapping[str, str]) -> str:
    """Return the text in which a habit's pattern is looked for."""
    codes = json.dumps([error.get(name) for name in ("code", "type", "status", "param", "details")])
    metadata = error.get("metadata")
    limit_source = metadata.get("limit_source") if isinstance(metadata, dict) else None
    retry_after = "retry-after" if "retry-after" in headers else ""
    return f"{words} {codes} {limit_source} {retry_after}"


def _unwrapped(body: Any) -> Any:
    """Take the body out of the list in which some providers send it."""
    if isinstance(body, list) and body:
        return body[0]
    return body


def _error_in(body: Any) -> dict[str, Any]:
    """Find the error wherever the provider put it, or make one up that says what is wrong with the body."""
    body = _unwrapped(body)
    if not isinstance(body, dict):
        excerpt = f" ({str(body)[:80]})" if body else ""
        return {"message": f"the reply is not a chat completion{excerpt}"}
    choices = body.get("choices")
    choice = choices[0] if isinstance(choices, list) and choices else None
    error_of_choice = choice.get("error") if isinstance(choice, dict) else None
    error = body.get("error") or error_of_choice or body.get("detail")
    if error:
        return error if isinstance(error, dict) else {"message": error}
    if body.get("message") or body.get("code"):
        return body
    return {"message": "the reply is empty" if choice else "the reply is not a chat completion"}


def _completion_in(body: Any) -> _Completion | None:
    """Return the model's text and why it ended, or None if the body is malformed, an error or empty."""
    try:
        choice = body["choices"][0]
        message = choice.get("message") or {}
        text = _text_of(message)
    except (LookupError, TypeError, AttributeError):
        return None
    reason = choice.get("finish_reason")
    if reason == "error" or choice.get("error"):
        return None
    if message.get("refusal"):
        return _Completion(text, "refused")
    finish = _FINISHES.get(str(reason), "stop")
    if finish == "stop" and not text:
        return None
    if finish == "truncated" and not without_thinking(text).strip():
        return _Completion("", finish)
    return _Completion(text, finish)


def _text_of(message: Any) -> str:
    content = message.get("refusal") or message.get("content") or ""
    if isinstance(content, list):
        content = "".join(part["text"] for part in content if part.get("type") == "text")
    # JSON can carry half of a surrogate pair, which could not be stored.
    return str(content).encode(errors="replace").decode()


def _priced_reply(text: str, finish: Finish, usage: Any, estimate: _Tokens, model: Model, discount: float) -> Reply:
    """Return a reply with its tokens and cost. The estimate stands in for counts that the endpoint left out."""
    prompt = _count(usage, "prompt_tokens") or estimate.prompt
    # Some providers count thinking only in the total.
    completion = max(_count(usage, "completion_tokens"), _count(usage, "total_tokens") - prompt) or estimate.completion
    cached = min(_count(usage, "prompt_tokens_details", "cached_tokens"), prompt)
    surcharge = CACHE_WRITE_SURCHARGE * _count(usage, "prompt_tokens_details", "cache_write_tokens")
    cost = cost_of(model, prompt + surcharge, cached, completion)
    if cost is not None:
        cost *= discount
    return Reply(
        text=text, finish=finish, cost=cost, prompt_tokens=prompt, cached_tokens=cached, completion_tokens=completion
    )


def _count(usage: Any, *path: str) -> int:
    """Return the number at this path in the usage, or 0 if there is no sensible one."""
    value = usage
    for name in path:
        if not isinstance(value, dict):
            return 0
        value = value.get(name)
    if not isinstance(value, int | float):
        return 0
    return max(int(value), 0)


def _seconds_to_wait(headers: Mapping[str, str], signs: str) -> float:
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time()
    delay = re.search(r'(?:retry in |retryDelay": ")(?P<amount>\d+(?:\.\d+)?)(?P<unit>m?s)', signs)
    if not delay:
        return 0.0
    amount = float(delay["amount"])
    return amount / 1000 if delay["unit"] == "ms" else amount

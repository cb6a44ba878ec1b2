"""Send a request to one OpenAI-compatible endpoint until it is answered, or the run must stop."""

import json
import os
import random
import re
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime

import openai

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.calls.dialect import Dialect
from chiaroscuro.pipeline.calls.halt import Halt
from chiaroscuro.pipeline.calls.request import Request, read_completion
from chiaroscuro.pipeline.calls.throttle import Pace, Window
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.records import Reply

# An endpoint that has never answered is more likely misnamed than briefly down.
FIRST_CONTACT_SECONDS = 3
# Throttling is normal in a long run, so it gets this many times the patience.
THROTTLE_PATIENCE = 10
# A request that fails this often while others succeed is itself the problem.
MAX_FAILURES = 10
MAX_REJECTIONS_IN_A_ROW = 5
_NO_QUOTA = re.compile(r"insufficient_quota|billing_hard_limit|exceeded your current quota|credit balance", re.I)
NO_KEY = "none"
_ONE_INPUT = re.compile(r"moderation|flagged|content.?(policy|filter)", re.I)
_NO_MODEL = re.compile(r"model_not_found|(invalid|unknown|valid) model|model.{0,80}(not found|not exist)", re.I)


def api_key(model: Model) -> str:
    key = os.environ.get(model.api_key_env, "").strip()
    if not key and not (model.base_url or os.environ.get("OPENAI_BASE_URL")):
        raise InputError(f"{model.model} needs a key. Set {model.api_key_env}, or give --base-url for your own server.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{model.api_key_env} holds characters that no key has. Set it again.")
    return key or NO_KEY


def connect(base_url: str | None, key: str, timeout: float) -> openai.AsyncOpenAI:
    return openai.AsyncOpenAI(api_key=key, base_url=base_url, timeout=timeout, max_retries=0)


def describe(error: openai.APIError, key: str) -> str:
    """The endpoint's own words on one line, without the key, which some endpoints echo."""
    body = error.body if isinstance(error.body, dict) else {}
    text = " ".join(str(body.get("message") or error.message).split())
    return (text if len(key) <= len(NO_KEY) else text.replace(key, "[key]"))[:300].rstrip(".")


def fatal_cause(status: int, details: str, where: str, model: Model) -> str | None:
    """Why no retry can help, if so."""
    if status == 402 or _NO_QUOTA.search(details):
        return f"{where}: the account's quota is used up. Add credit, then run the same command."
    if status == 401 or (status == 403 and not _ONE_INPUT.search(details)):
        return f"{where} refused the key (HTTP {status}). Check {model.api_key_env}."
    if status in (404, 405) or (status == 400 and _NO_MODEL.search(details)):
        return f"{where} does not serve the model '{model.model}'. Check --model, and that --base-url ends in /v1."
    return None


def is_rejection(status: int) -> bool:
    """The endpoint will not take this request as it is."""
    return 400 <= status < 500 and status not in (408, 409, 425, 429)


class Endpoint:
    def __init__(self, model: Model, api: openai.AsyncOpenAI, window: Window, patience: float, halt: Halt) -> None:
        self._model, self._api, self._window, self._patience, self._halt = model, api, window, patience, halt
        self._dialect = Dialect(model.model)
        self._requests, self._tokens = Pace(model.requests_per_minute), Pace(model.tokens_per_minute)
        self._answers = self._rejections_in_a_row = 0
        self._failing_since: float | None = None
        self._reached = False

    async def send(self, request: Request) -> Reply:
        body, tries, failures_among_answers = request.body(), 0, 0
        while True:
            answers_before = self._answers
            sent = self._dialect.adapt(body)
            expected_tokens = request.prompt_bytes // 4 + min(request.token_limit, 300)
            await self._halt.sleep(max(self._requests.book(1), self._tokens.book(expected_tokens)))
            async with self._window.place():
                self._halt.check()
                sent_at = time.monotonic()
                result = await self._post(sent, request)
            if isinstance(result, Reply):
                self._tokens.book(result.prompt_tokens + result.completion_tokens - expected_tokens)
                self._answers, self._rejections_in_a_row, self._failing_since = self._answers + 1, 0, None
                self._window.grow()
                return result
            status, wait = None, 0.0
            if isinstance(result, openai.APIStatusError):
                status, wait = result.status_code, _retry_after(result)
                if cause := fatal_cause(status, str(result.body), str(self._api.base_url), self._model):
                    self._halt.stop(cause)
                if is_rejection(status):
                    if self._dialect.learn(str(result.body), body, sent):
                        continue
                    return await self._rejected(describe(result, self._api.api_key), answers_before)
            problem = describe(result, self._api.api_key) if result else "the reply is not a chat completion"
            if status in (429, 503):
                self._window.shrink(sent_at)
            tries += 1
            wait = max(wait, min(0.25 * 2**tries, 8) * random.uniform(0.5, 1))
            self._stop_if_down(problem, throttled=status == 429, wait=wait)
            await self._halt.sleep(wait)
            failures_among_answers += status != 429 and self._answers > answers_before
            if failures_among_answers >= MAX_FAILURES:
                return Reply(text=problem, finish="rejected")

    async def _post(self, body: dict[str, object], request: Request) -> Reply | openai.APIError | None:
        try:
            # The typed wrapper would spend more CPU on converting types than the whole rest of a call.
            raw = await self._api.post("/chat/completions", body=body, cast_to=bytes)
        except openai.APIError as error:
            self._reached |= isinstance(error, openai.APIStatusError)
            return error
        self._reached = True
        with suppress(ValueError):
            return read_completion(json.loads(raw), request.prompt_bytes)
        return None

    async def _rejected(self, problem: str, answers_before: int) -> Reply:
        """One bad post costs its attempt. If every request is refused, stop before the posts are used up."""
        self._rejections_in_a_row += 1
        while self._window.in_flight and self._answers == answers_before:
            await self._halt.sleep(0.05)
        if self._rejections_in_a_row >= MAX_REJECTIONS_IN_A_ROW * (4 if self._answers else 1):
            self._halt.stop(f"{self._api.base_url} rejects every request ({problem}). Check the model's settings.")
        return Reply(text=problem, finish="rejected")

    def _stop_if_down(self, problem: str, throttled: bool, wait: float) -> None:
        now = time.monotonic()
        self._failing_since = self._failing_since or now
        patience = self._patience if self._reached else min(self._patience, FIRST_CONTACT_SECONDS)
        if throttled:
            if now + wait - self._failing_since > self._patience * THROTTLE_PATIENCE:
                self._halt.stop(f"{self._api.base_url} keeps throttling ({problem}). Run the same command later.")
        elif now - self._failing_since > patience and not (self._reached and self._waits_for_others(now)):
            self._halt.stop(
                f"No answer from {self._api.base_url} for {now - self._failing_since:.0f} s ({problem}). "
                "Check --base-url and that the server is up, then run the same command."
            )

    def _waits_for_others(self, now: float) -> bool:
        """A slow endpoint may yet answer what is in flight."""
        return self._window.in_flight > 0 and now - (self._failing_since or now) < 2 * self._patience


def _retry_after(error: openai.APIStatusError) -> float:
    headers = error.response.headers
    with suppress(KeyError, ValueError):
        return float(headers["retry-after-ms"]) / 1000
    with suppress(KeyError, ValueError):
        return float(headers["retry-after"])
    with suppress(KeyError, ValueError):
        return parsedate_to_datetime(headers["retry-after"]).timestamp() - time.time()
    return 0.0

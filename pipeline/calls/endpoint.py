"""Send a request to one OpenAI-compatible endpoint until it is answered, or the run must stop."""

import json
import math
import os
import random
import time
from dataclasses import dataclass

import httpx2
import openai

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.connections import Connections
from chiaroscuro.pipeline.calls.dialect import Dialect
from chiaroscuro.pipeline.calls.halt import Halt
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.calls.responses import NO_KEY, Failure, Reading, read_response
from chiaroscuro.pipeline.calls.throttle import Pace, Window
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.records import Reply
from chiaroscuro.pipeline.store import ledger
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.console import notify

# Throttling is normal in a long run, so it gets this many times the patience.
THROTTLE_PATIENCE = 10
# A request that fails this often while others succeed is itself the problem.
MAX_FAILURES = 10
MAX_REJECTIONS_IN_A_ROW = 5
# Replies that are billed and yet no answer.
MAX_EMPTY_REPLIES = 5
WORTH_A_WORD = 10
# In place of a status.
TIMED_OUT = -1


def api_key(model: Model) -> str:
    key = os.environ.get(model.api_key_env, "").strip()
    if not key and not (model.base_url or os.environ.get("OPENAI_BASE_URL")):
        raise InputError(f"{model.model} needs a key. Set {model.api_key_env}, or give --base-url for your own server.")
    if not (key.isascii() and key.isprintable()):
        raise InputError(f"{model.api_key_env} holds characters that no key has. Set it again.")
    return key or NO_KEY


def connect(
    base_url: str | None, key: str, timeout: float, http: httpx2.AsyncClient | None = None
) -> openai.AsyncOpenAI:
    return openai.AsyncOpenAI(api_key=key, base_url=base_url, timeout=timeout, max_retries=0, http_client=http)


@dataclass
class Endpoint:
    model: Model
    api: openai.AsyncOpenAI
    # `api` gives the address and headers. Going through it for each call would cost a sixth of a build's CPU time.
    connections: Connections
    window: Window
    patience: float
    # The patience with an endpoint that has never answered, which is more likely misnamed than briefly down.
    first_contact: float
    halt: Halt
    budget: Budget
    store: Store

    def __post_init__(self) -> None:
        self._dialect = Dialect(self.model, self.store, self.budget.max_cost is not None)
        self._requests, self._tokens = Pace(self.model.requests_per_minute), Pace(self.model.tokens_per_minute)
        self._url = self.api.base_url.copy_with(path=f"{self.api.base_url.path.rstrip('/')}/chat/completions")
        headers = {**self.api.default_headers, **self.api.auth_headers}
        self._headers = httpx2.Headers({name: own for name, own in headers.items() if isinstance(own, str)})
        self._answers = self._rejections_in_a_row = 0
        self._failing_since: float | None = None
        self._reached, self._told_at = False, -math.inf

    async def send(self, request: Request, is_proven: bool) -> Reply:
        """Every try that may be billed counts against the caps. `is_proven` is true if the ledger had answers."""
        body, tries, own_failures, empty = request.body(), 0, 0, 0
        while True:
            expected_tokens = request.prompt_bytes // 4 + min(request.token_limit, 300)
            await self.halt.sleep(max(self._requests.book(1), self._tokens.book(expected_tokens)))
            # The first reply shows whether the token limit holds, so under a cost cap it comes alone.
            held = self.budget.hold(lambda: self._dialect.worst_cost(request), lambda: not self._answers, self.halt)
            async with self.window.place(), held as worst:
                self.halt.check()
                sent, sent_at, answers_before = self._dialect.adapt(body), time.monotonic(), self._answers
                reply, failure = await self._post(sent, request, worst)
                if reply:
                    self.budget.spend(reply)
                    ledger.record(self.store, request.answered(reply))
                    self._dialect.observe(reply, request.token_limit, sent)
                    self._answers += not failure
            if not failure:
                assert reply
                self._tokens.book(reply.prompt_tokens + reply.completion_tokens - expected_tokens)
                self._rejections_in_a_row, self._failing_since = 0, None
                self.window.grow()
                return reply
            if failure.remedy == "stop":
                self.halt.stop(failure.explained(str(self.api.base_url)))
            if failure.remedy == "reject" and self._dialect.learn(failure.words, body, sent):
                continue
            empty += bool(reply) and failure.remedy != "wait"
            if failure.remedy == "reject" or empty >= MAX_EMPTY_REPLIES or own_failures >= MAX_FAILURES:
                return await self._give_up(failure, reply, is_proven)
            was_crowded = self.window.size >= 2 or sent_at < self.window.shrunk_at
            if failure.status == TIMED_OUT:
                self.window.fit(sent_at, self._answers - answers_before)
            elif failure.remedy == "wait" or failure.status == 503:
                self.window.shrink(sent_at)
            tries += 1
            wait = max(
                failure.wait, min(0.25 * 2 ** min(tries, 10), max(8, self.patience / 30)) * random.uniform(0.5, 1)
            )
            # A request that waited in a server's queue behind our others says nothing about the server.
            is_our_doing = failure.status == TIMED_OUT and was_crowded
            if not is_our_doing:
                self._stop_if_down(failure, wait)
            await self.halt.sleep(wait)
            own_failures += failure.remedy != "wait" and not is_our_doing and self._answers > answers_before

    async def _post(self, body: dict[str, object], request: Request, worst: float) -> Reading:
        try:
            with self.connections.borrowed() as http:
                response = await http.post(self._url, content=json.dumps(body), headers=self._headers)
        except (httpx2.HTTPError, OSError) as error:
            was_sent = not type(error).__name__.startswith(("Connect", "Pool", "Unsupported"))
            if was_sent:
                self.budget.write_off(1, worst)
            timed_out = was_sent and isinstance(error, httpx2.TimeoutException)
            self._reached |= timed_out
            words = "Request timed out" if isinstance(error, httpx2.TimeoutException) else "Connection error"
            return Reading(None, Failure(TIMED_OUT if timed_out else 0, "retry", words, "", 0))
        status, raw, headers = 200 if response.is_success else response.status_code, response.content, response.headers
        self._reached = True
        try:
            content = json.loads(raw)
        except (ValueError, RecursionError):
            content = raw.decode(errors="replace")
        return read_response(status, content, headers, self.model, self.api.api_key, request.prompt_bytes)

    async def _give_up(self, failure: Failure, billed: Reply | None, is_proven: bool) -> Reply:
        """One bad post costs its attempt. If no request at all is answered, the settings are at fault."""
        self._rejections_in_a_row += 1
        while self.window.in_flight and not (self._answers or is_proven):
            await self.halt.sleep(0.05)
        if self._rejections_in_a_row >= MAX_REJECTIONS_IN_A_ROW and not (self._answers or is_proven):
            self.halt.stop(f"{self.api.base_url} rejects every request ({failure.words}). Check the model's settings.")
        return billed or Reply(text=failure.words, finish="rejected")

    def _stop_if_down(self, failure: Failure, wait: float) -> None:
        now = time.monotonic()
        self._failing_since = self._failing_since or now
        lasted = now - self._failing_since
        patience = self.patience if self._reached else min(self.patience, self.first_contact)
        if lasted > WORTH_A_WORD and now > self._told_at + patience and failure.remedy != "wait":
            self._told_at = now
            notify(f"No answer from {self.api.base_url} ({failure.words}). Trying for up to {patience:.0f} s.")
        if failure.remedy == "wait":
            if lasted + wait > self.patience * THROTTLE_PATIENCE:
                self.halt.stop(f"{self.api.base_url} keeps throttling ({failure.words}). Run the same command later.")
        # A slow endpoint may yet answer what is in flight.
        elif lasted > patience and not (self._reached and self.window.in_flight and lasted < 2 * self.patience):
            remedy = (
                "Raise timeout_seconds" if failure.status == TIMED_OUT else "Check --base-url and that the server is up"
            )
            self.halt.stop(
                f"No answer from {self.api.base_url} for {lasted:.0f} s ({failure.words}). {remedy}, then run "
                "the same command."
            )

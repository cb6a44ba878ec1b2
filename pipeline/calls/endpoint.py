"""Send a request to one OpenAI-compatible endpoint until it is answered, it is given up, or the run must stop.

`responses.HABITS` gives each failure a remedy, and `Endpoint.send` acts on it.

The request is sent again:
- after a growing pause, if it was throttled (WAIT), or met a server error, a time-out, a broken connection or an empty
  reply (RETRY);
- at once, if it was refused (REJECT) for a field that we can change or leave out.

The request is given up, and the run goes on:
- if it was refused for any other reason;
- after MAX_EMPTY_REPLIES empty replies;
- if it fails again after MAX_FAILURES failures during which other requests were answered.

The run stops:
- if no request could succeed (STOP), as with a bad key, an unknown model or a used-up quota;
- if the next try could pass a cap;
- if MAX_REJECTIONS_IN_A_ROW requests were given up, and the model has never answered;
- if the endpoint has answered nothing for `patience` seconds, or has only throttled for THROTTLE_PATIENCE times that.

A reply that is cut off, filtered or not valid JSON is no failure here. It is returned, and the caller decides.
"""

import json
import math
import random
import time
from dataclasses import dataclass
from typing import NamedTuple

import httpx2

from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.connections import Connections
from chiaroscuro.pipeline.calls.destination import Destination
from chiaroscuro.pipeline.calls.dialect import Body, Dialect
from chiaroscuro.pipeline.calls.halt import Halt
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.calls.responses import Failure, Reading, Remedy, read_response
from chiaroscuro.pipeline.calls.throttle import Paces, Window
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
# The user is told of an outage once it has lasted this long.
SILENT_OUTAGE_SECONDS = 10
# These two stand in for the HTTP status when no response came.
TIMED_OUT = -1
NO_CONNECTION = 0
OVERLOADED = 503


class _Try(NamedTuple):
    """One sending of a request, and what came of it."""

    body: Body
    sent_at: float
    # How many requests the endpoint had answered when this one was sent.
    answers_before: int
    reply: Reply | None
    failure: Failure | None


@dataclass
class _Setbacks:
    """What has gone wrong with one request so far."""

    # Of any kind. They only lengthen the pause.
    retries: int = 0
    empty_replies: int = 0
    # A failure counts here once its pause is over, since others may be answered during it.
    failures_while_others_succeeded: int = 0


@dataclass
class Endpoint:
    model: Model
    destination: Destination
    connections: Connections
    window: Window
    paces: Paces
    # How many seconds the endpoint may go on failing before the run stops.
    patience: float
    # The patience with an endpoint that was never reached, which is more likely misnamed than briefly down.
    first_contact: float
    halt: Halt
    budget: Budget
    store: Store

    def __post_init__(self) -> None:
        self._dialect = Dialect(self.model, self.store, is_capped=self.budget.max_cost is not None)
        self._answers = 0
        self._rejections_in_a_row = 0
        self._was_reached = False
        self._failing_since: float | None = None
        self._told_of_outage_at = -math.inf

    async def send(self, request: Request, has_replayed: bool) -> Reply:
        """Return the answer, or a reply that says why the request was given up. Raise Stopped if the run must stop.

        `has_replayed` says that this run has taken one of the model's answers from the ledger, so its settings work.
        """
        body = request.body()
        setbacks = _Setbacks()
        while True:
            last_try = await self._try_once(request, body)
            failure = last_try.failure
            if failure is None:
                assert last_try.reply
                self._note_success(request, last_try.reply)
                return last_try.reply

            if failure.remedy is Remedy.STOP:
                self.halt.stop(failure.explained(self.destination.base_url))

            if failure.remedy is Remedy.REJECT:
                if self._dialect.learn(failure.words, body, last_try.body):
                    continue
                return await self._give_up(failure, last_try.reply, has_replayed)

            if failure.remedy is Remedy.RETRY and last_try.reply:
                setbacks.empty_replies += 1
            if setbacks.empty_replies >= MAX_EMPTY_REPLIES:
                return await self._give_up(failure, last_try.reply, has_replayed)
            if setbacks.failures_while_others_succeeded >= MAX_FAILURES:
                return await self._give_up(failure, last_try.reply, has_replayed)

            await self._back_off(last_try, failure, setbacks)

    async def _try_once(self, request: Request, body: Body) -> _Try:
        """Send the request as soon as the rate limits and caps allow, and record whatever may be billed."""
        await self.halt.sleep(max(self.paces.requests.book(1), self.paces.tokens.book(_expected_tokens(request))))
        reservation = self.budget.hold(
            worst_cost=lambda: self._dialect.worst_cost(request),
            # The first answer shows whether the token limit holds, so under a cost cap its call goes alone.
            must_go_alone=lambda: self._answers == 0,
            halt=self.halt,
        )
        async with self.window.place(), reservation as worst_cost:
            self.halt.check()
            adapted_body = self._dialect.adapt(body)
            sent_at = time.monotonic()
            answers_before = self._answers
            reply, failure = await self._post(adapted_body, request, worst_cost)
            if reply:
                self.budget.spend(reply)
                ledger.record(self.store, request.answered(reply))
                self._dialect.observe(reply, request.token_limit, adapted_body)
            if failure is None:
                self._answers += 1
        return _Try(adapted_body, sent_at, answers_before, reply, failure)

    async def _post(self, body: Body, request: Request, worst_cost: float) -> Reading:
        destination = self.destination
        try:
            with self.connections.borrowed() as http:
                response = await http.post(destination.chat_url, content=json.dumps(body), headers=destination.headers)
        except (httpx2.HTTPError, OSError) as error:
            return Reading(None, self._failure_without_response(error, worst_cost))
        self._was_reached = True
        status = 200 if response.is_success else response.status_code
        content = _json_or_text(response.content)
        return read_response(status, content, response.headers, self.model, destination.key, request.prompt_bytes)

    def _failure_without_response(self, error: Exception, worst_cost: float) -> Failure:
        """Describe a time-out or a broken connection. A request that did go out counts against the caps."""
        was_sent = not type(error).__name__.startswith(("Connect", "Pool", "Unsupported"))
        if was_sent:
            self.budget.write_off(1, worst_cost)
        if not isinstance(error, httpx2.TimeoutException):
            return Failure(NO_CONNECTION, Remedy.RETRY, "Connection error")
        if not was_sent:
            return Failure(NO_CONNECTION, Remedy.RETRY, "Request timed out")
        self._was_reached = True
        return Failure(TIMED_OUT, Remedy.RETRY, "Request timed out")

    def _note_success(self, request: Request, reply: Reply) -> None:
        self.paces.tokens.book(reply.prompt_tokens + reply.completion_tokens - _expected_tokens(request))
        self._rejections_in_a_row = 0
        self._failing_since = None
        self.window.grow()

    async def _give_up(self, failure: Failure, billed: Reply | None, has_replayed: bool) -> Reply:
        """Return a reply that ends this request, or stop the run if the settings seem to be at fault."""
        self._rejections_in_a_row += 1
        if not has_replayed:
            # A single answer would show that the settings work, so wait for the requests in flight.
            while self.window.in_flight and self._answers == 0:
                await self.halt.sleep(0.05)
            if self._answers == 0 and self._rejections_in_a_row >= MAX_REJECTIONS_IN_A_ROW:
                self.halt.stop(
                    f"{self.destination.base_url} rejects every request ({failure.words}). Check the model's settings."
                )
        return billed or Reply(text=failure.words, finish="rejected")

    async def _back_off(self, last_try: _Try, failure: Failure, setbacks: _Setbacks) -> None:
        """Ease the load and pause before the next try, or stop the run if the endpoint has failed for too long."""
        # A request that timed out in the server's queue, behind our others, says nothing of itself or of the server.
        was_crowded = self.window.size >= 2 or last_try.sent_at < self.window.shrunk_at
        is_our_doing = failure.status == TIMED_OUT and was_crowded

        if failure.status == TIMED_OUT:
            self.window.fit(last_try.sent_at, answered_meanwhile=self._answers - last_try.answers_before)
        elif failure.remedy is Remedy.WAIT or failure.status == OVERLOADED:
            self.window.shrink(last_try.sent_at)

        setbacks.retries += 1
        pause = max(failure.wait, self._pause_before_retry(setbacks.retries))
        if failure.remedy is Remedy.WAIT:
            self._stop_if_throttled_too_long(failure, pause)
        elif not is_our_doing:
            self._stop_if_down_too_long(failure)
        await self.halt.sleep(pause)

        others_succeeded = self._answers > last_try.answers_before
        if failure.remedy is Remedy.RETRY and others_succeeded and not is_our_doing:
            setbacks.failures_while_others_succeeded += 1

    def _pause_before_retry(self, retries: int) -> float:
        """Return seconds that double with each retry up to a ceiling, with jitter so that requests spread out."""
        doubled = 0.25 * 2.0 ** min(retries, 10)
        ceiling = max(8, self.patience / 30)
        return min(doubled, ceiling) * random.uniform(0.5, 1)

    def _seconds_failing(self) -> float:
        """Return the time since the first failure that followed the last answer. The first call starts that clock."""
        now = time.monotonic()
        if self._failing_since is None:
            self._failing_since = now
        return now - self._failing_since

    def _stop_if_throttled_too_long(self, failure: Failure, pause: float) -> None:
        if self._seconds_failing() + pause > self.patience * THROTTLE_PATIENCE:
            self.halt.stop(
                f"{self.destination.base_url} keeps throttling ({failure.words}). Run the same command later."
            )

    def _stop_if_down_too_long(self, failure: Failure) -> None:
        lasted = self._seconds_failing()
        patience = self.patience if self._was_reached else min(self.patience, self.first_contact)
        if lasted > SILENT_OUTAGE_SECONDS:
            self._tell_of_outage(failure, patience)
        if lasted <= patience:
            return
        if self._was_reached and self.window.in_flight and lasted < 2 * self.patience:
            return  # A slow endpoint may yet answer what is in flight.
        advice = "Check --base-url and that the server is up"
        if failure.status == TIMED_OUT:
            advice = "Raise timeout_seconds"
        self.halt.stop(
            f"No answer from {self.destination.base_url} for {lasted:.0f} s ({failure.words}). {advice}, then run "
            "the same command."
        )

    def _tell_of_outage(self, failure: Failure, patience: float) -> None:
        now = time.monotonic()
        if now > self._told_of_outage_at + patience:
            self._told_of_outage_at = now
            notify(f"No answer from {self.destination.base_url} ({failure.words}). Trying for up to {patience:.0f} s.")


def _expected_tokens(request: Request) -> int:
    """Guess a call's tokens for the rate limit. The guess is corrected when the answer comes."""
    return request.prompt_bytes // 4 + min(request.token_limit, 300)


def _json_or_text(content: bytes) -> object:
    try:
        return json.loads(content)
    except (ValueError, RecursionError):
        return content.decode(errors="replace")

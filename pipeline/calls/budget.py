"""Caps that hold across concurrent calls."""

import asyncio
import math
from collections.abc import AsyncIterator, Callable, Iterable
from contextlib import asynccontextmanager

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.calls.halt import Halt
from chiaroscuro.pipeline.calls.prices import price_of
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.records import Reply
from chiaroscuro.pipeline.support.console import plural


class Budget:
    """What a run has spent. A call starts only if the caps hold even when all in flight cost their most."""

    def __init__(self, max_cost: float | None, max_calls: int | None) -> None:
        self.max_cost = max_cost
        self.max_calls = max_calls
        self.calls = 0
        self.tokens = 0
        self.cost = 0.0
        # How many of the calls had no known price.
        self.unpriced = 0
        # Requests that got no response, and may have been billed all the same.
        self.lost_calls = 0
        self.lost_cost = 0.0
        # Whether a cap is what stopped the run.
        self.reached = False
        # What is reserved for the calls in flight.
        self._held_calls = 0
        self._held_cost = 0.0

    def require_prices(self, models: Iterable[Model]) -> None:
        if self.max_cost is None:
            return
        for model in models:
            if price_of(model) is None:
                raise InputError(
                    f"A cost cap needs a price, and none is known for '{model.model}'. Set `price: {{input: …, "
                    "output: …}` (dollars a million tokens) in chiaroscuro.yaml, or use --max-calls."
                )

    def obstacle(self, calls: int, cost: float) -> str | None:
        """Return a message about the cap that these further calls would break, or None if they fit."""
        if self.max_calls == 0:
            return "A cap of 0 calls is too small for one call. Raise --max-calls."
        if self.max_cost is not None and calls == 1 and cost > self.max_cost:
            return (
                f"The cap of ${self.max_cost:g} is too small for one call, which may cost up to ${cost:.4f}. "
                "Raise --max-cost, or lower max_tokens."
            )
        unseen = " That counts requests which got no answer and may have been billed." if self.lost_calls else ""
        if calls > self.calls_left:
            return (
                f"Reached the cap of {plural(self.max_calls or 0, 'call')}.{unseen} "
                "Run the same command to go on, or raise --max-calls."
            )
        if cost > self.cost_left:
            return (
                f"Spent ${self.cost:.4f}, and the next call could pass the cap of ${self.max_cost:g}.{unseen} "
                "Run the same command to go on, or raise --max-cost."
            )
        return None

    def require_room(self, halt: Halt) -> None:
        """Stop the run unless the caps allow one more call."""
        if reason := self.obstacle(1, 0.0):
            self._refuse(reason, halt)

    def _refuse(self, reason: str, halt: Halt) -> None:
        if not halt.reason:
            self.reached = True
        halt.stop(reason)

    @asynccontextmanager
    async def hold(
        self, worst_cost: Callable[[], float], must_go_alone: Callable[[], bool], halt: Halt
    ) -> AsyncIterator[float]:
        """Wait until one more call fits the caps, and reserve and yield its worst cost. Stop the run if it never will.

        The two functions are called again while the call waits, since each reply may change what they say.
        """
        has_cost_cap = self.max_cost is not None
        while True:
            cost = worst_cost() if has_cost_cap else 0.0
            reason = self.obstacle(self._held_calls + 1, self._held_cost + cost)
            others_in_flight = self._held_calls > 0
            if reason and not others_in_flight:
                self._refuse(reason, halt)
            waits_for_others = has_cost_cap and others_in_flight and must_go_alone()
            if not reason and not waits_for_others:
                break
            await asyncio.sleep(0.02)
            halt.check()
        self._held_calls += 1
        self._held_cost += cost
        try:
            yield cost
        finally:
            self._held_calls -= 1
            self._held_cost -= cost

    def write_off(self, calls: int, cost: float) -> None:
        """Count against the caps what may have been spent out of sight."""
        self.lost_calls += calls
        self.lost_cost += cost

    @property
    def calls_left(self) -> float:
        return math.inf if self.max_calls is None else self.max_calls - self.calls - self.lost_calls

    @property
    def cost_left(self) -> float:
        return math.inf if self.max_cost is None else self.max_cost - self.cost - self.lost_cost

    def spend(self, reply: Reply) -> None:
        self.calls += 1
        self.tokens += reply.prompt_tokens + reply.completion_tokens
        if reply.cost is None:
            self.unpriced += 1
        else:
            self.cost += reply.cost

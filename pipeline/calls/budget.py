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
        self.max_cost, self.max_calls = max_cost, max_calls
        self.calls = self.tokens = self.lost_calls = self.unpriced = 0
        self.cost = self.lost_cost = 0.0
        self.reached = False
        self._held_calls, self._held_cost = 0, 0.0

    def require_prices(self, models: Iterable[Model]) -> None:
        for model in (model for model in models if self.max_cost is not None and price_of(model) is None):
            raise InputError(
                f"A cost cap needs a price, and none is known for '{model.model}'. "
                "Set `price: {input: …, output: …}` (dollars a million tokens) in chiaroscuro.yaml, or use --max-calls."
            )

    def obstacle(self, calls: int, cost: float) -> str | None:
        """Which cap this much more would break, if any."""
        if self.max_calls == 0:
            return "A cap of 0 calls is too small for one call. Raise --max-calls."
        if self.max_cost is not None and calls == 1 and cost > self.max_cost:
            return (
                f"The cap of ${self.max_cost:g} is too small for one call, which may cost up to ${cost:.4f}. "
                "Raise --max-cost, or lower max_tokens."
            )
        unseen = " That counts requests which got no answer and may have been billed." * bool(self.lost_calls)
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
        if reason := self.obstacle(1, 0.0):
            self._refuse(reason, halt)

    def _refuse(self, reason: str, halt: Halt) -> None:
        self.reached = not halt.reason or self.reached
        halt.stop(reason)

    @asynccontextmanager
    async def hold(
        self, worst_cost: Callable[[], float], alone: Callable[[], bool], halt: Halt
    ) -> AsyncIterator[float]:
        """Both are asked again while the call waits, since each reply may teach us more."""
        while True:
            worst = worst_cost() if self.max_cost is not None else 0.0
            reason = self.obstacle(self._held_calls + 1, self._held_cost + worst)
            if not reason and not (self.max_cost is not None and self._held_calls and alone()):
                break
            if reason and not self._held_calls:
                self._refuse(reason, halt)
            await asyncio.sleep(0.02)
            halt.check()
        self._held_calls, self._held_cost = self._held_calls + 1, self._held_cost + worst
        try:
            yield worst
        finally:
            self._held_calls, self._held_cost = self._held_calls - 1, self._held_cost - worst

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
        self.cost += reply.cost or 0.0
        self.unpriced += reply.cost is None

"""Prices, and caps that hold across concurrent calls."""

import asyncio
import math
from collections.abc import AsyncIterator, Iterable
from contextlib import asynccontextmanager, suppress
from functools import cache

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.calls.halt import Halt
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.config.models import Model, Price
from chiaroscuro.pipeline.records import Reply

BATCH_DISCOUNT = 0.5


def price_of(model: Model) -> Price | None:
    if model.is_embedded:
        return Price(input=0, output=0)
    return model.price or _listed_price(model.model, model.base_url)


@cache
def _listed_price(name: str, base_url: str | None) -> Price | None:
    # The library's bundled list is used as it is; its updater, which goes online, is never started.
    from genai_prices import Usage, calc_price

    def per_million(url: str | None, **tokens: int) -> float:
        return float(calc_price(Usage(**tokens), model_ref=name, provider_api_url=url).total_price) * 1000

    for url in (base_url, None):
        with suppress(LookupError):
            return Price(
                input=per_million(url, input_tokens=1000),
                output=per_million(url, output_tokens=1000),
                cached_input=per_million(url, input_tokens=1000, cache_read_tokens=1000),
            )
    return None


def cost_of(model: Model, prompt_tokens: float, cached_tokens: float, completion_tokens: float) -> float | None:
    price = price_of(model)
    if price is None:
        return None
    cached_price = price.input if price.cached_input is None else price.cached_input
    fresh = prompt_tokens - cached_tokens
    return (fresh * price.input + cached_tokens * cached_price + completion_tokens * price.output) / 1e6


def priced(reply: Reply, model: Model, discount: float = 1.0) -> Reply:
    cost = cost_of(model, reply.prompt_tokens, reply.cached_tokens, reply.completion_tokens)
    return reply.model_copy(update={"cost": None if cost is None else cost * discount})


def worst_cost(request: Request) -> float:
    return cost_of(request.model, request.prompt_bytes, 0, request.token_limit) or 0.0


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
        if calls > self.calls_left:
            return f"Reached the cap of {self.max_calls} calls. Run the same command to go on, or raise --max-calls."
        if cost > self.cost_left:
            return (
                f"Spent ${self.cost:.4f}, and the next call could pass the cap of ${self.max_cost:g}. "
                "Run the same command to go on, or raise --max-cost."
            )
        return None

    @asynccontextmanager
    async def hold(self, request: Request, halt: Halt) -> AsyncIterator[None]:
        worst = worst_cost(request) if self.max_cost is not None else 0.0
        while reason := self.obstacle(self._held_calls + 1, self._held_cost + worst):
            if not self._held_calls:
                self.reached = not halt.reason or self.reached
                halt.stop(reason)
            await asyncio.sleep(0.02)
            halt.check()
        self._held_calls, self._held_cost = self._held_calls + 1, self._held_cost + worst
        try:
            yield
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

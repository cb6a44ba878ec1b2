"""The one way to a model: replay from the ledger, or pay within the budget and record the reply."""

import asyncio
import signal
import threading
from collections.abc import Awaitable, Callable, Coroutine, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AsyncExitStack, suppress
from contextvars import copy_context
from typing import Any, TypeVar

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.connections import Connections
from chiaroscuro.pipeline.calls.destination import Destination, api_key
from chiaroscuro.pipeline.calls.embedded import server
from chiaroscuro.pipeline.calls.embedded.weights import gguf_path
from chiaroscuro.pipeline.calls.endpoint import Endpoint
from chiaroscuro.pipeline.calls.halt import CANCELLED, Halt, is_cancelled
from chiaroscuro.pipeline.calls.request import Request
from chiaroscuro.pipeline.calls.throttle import Pace, Paces, Window
from chiaroscuro.pipeline.config.models import Model
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.records import Reply
from chiaroscuro.pipeline.store import ledger
from chiaroscuro.pipeline.store.database import Store, store_errors
from chiaroscuro.pipeline.support.console import notify

T = TypeVar("T")
INTERRUPTED = "Interrupted. Run the same command to go on from here."
GRACE_SECONDS = 5
FIRST_CONTACT_SECONDS = 3
EMBEDDED_TIMEOUT_SECONDS = 1800


class Client:
    def __init__(self, config: Config, store: Store, models: Iterable[Model], budget: Budget | None = None) -> None:
        self.budget = budget or Budget(config.max_cost, config.max_calls)
        self.halt = Halt()
        self._config = config
        self._store = store
        # By account. The same model may be called at two prices, or with two keys.
        self._endpoints: dict[str, Endpoint] = {}
        self._paces: dict[tuple[object, ...], Paces] = {}
        self._embedded: dict[str, tuple[Destination, Window]] = {}
        # The models for which the ledger had a reply.
        self._replayed: set[str] = set()
        self._resources = AsyncExitStack()
        self._window = Window(config.concurrency)
        models = list(models)
        self.budget.require_prices(models)
        # Work that waits for a local model would only push the cached prompts out.
        self.workers = 1 if all(model.is_embedded for model in models) else config.concurrency

    async def ask(self, request: Request) -> Reply:
        """Return the ledger's reply to the request, or buy one if it has none."""
        stored = ledger.find(self._store, *request.keys)
        if stored and not (request.repeats_if_filtered and stored.finish == "filtered"):
            self._replayed.add(request.model.model)
            return stored
        self.halt.check()
        endpoint = self._endpoint(request.model)
        return await endpoint.send(request, has_replayed=request.model.model in self._replayed)

    def run(self, work: Callable[[], Awaitable[None]], workers: int | None = None) -> None:
        """Run copies of `work` side by side. Raises Stopped if they could not all finish."""
        run_coroutine(self._run(work, workers or self.workers))

    def map(self, work: Callable[[T], Awaitable[None]], items: Iterable[T]) -> None:
        """Do the work for every item, several at a time."""
        remaining = iter(items)

        async def worker() -> None:
            for item in remaining:
                await work(item)

        self.run(worker, max(self.workers, server.PARALLEL))

    async def _run(self, work: Callable[[], Awaitable[None]], workers: int) -> None:
        async def guarded() -> None:
            try:
                with store_errors():
                    await work()
            except Exception as error:
                self.halt.set(str(error) or repr(error))
                raise

        async with self._resources:
            tasks = [asyncio.create_task(guarded()) for _ in range(workers)]
            self._stop_gently_on_interrupt(tasks)
            watching = asyncio.create_task(self._stop_gently_if_cancelled())
            results = await asyncio.gather(*tasks, return_exceptions=True)
            watching.cancel()
        self._endpoints.clear()
        self._embedded.clear()
        errors = [result for result in results if isinstance(result, BaseException)]
        for error in errors:
            if not isinstance(error, Stopped | asyncio.CancelledError):
                raise error
        if errors:
            raise Stopped(self.halt.reason)

    async def _stop_gently_if_cancelled(self) -> None:
        while not is_cancelled():
            await asyncio.sleep(0.1)
        self.halt.set(CANCELLED)

    def _stop_gently_on_interrupt(self, tasks: list[asyncio.Task[None]]) -> None:
        loop = asyncio.get_running_loop()

        def interrupted() -> None:
            if self.halt.reason == INTERRUPTED:
                delay = 0
            else:
                delay = GRACE_SECONDS
                notify("Stopping: storing the replies that are on their way. Press Ctrl-C again to leave them.")
            self.halt.set(INTERRUPTED)
            for task in tasks:
                loop.call_later(delay, task.cancel)

        if threading.current_thread() is threading.main_thread():
            with suppress(NotImplementedError):  # Windows
                loop.add_signal_handler(signal.SIGINT, interrupted)

    def _endpoint(self, model: Model) -> Endpoint:
        """Return the model's endpoint. It opens on first use, so a run that only replays needs no key or weights."""
        account = model.account
        if account not in self._endpoints:
            self._endpoints[account] = self._open_endpoint(model)
        return self._endpoints[account]

    def _embedded_server(self, model: Model) -> tuple[Destination, Window]:
        if model.model not in self._embedded:
            address = self._resources.enter_context(server.serve(gguf_path(model.model)))
            self._embedded[model.model] = (Destination(address.base_url, address.key), Window(server.PARALLEL))
        return self._embedded[model.model]

    def _paces_of(self, model: Model) -> Paces:
        """Return the rate limits, which all share who call this model with the same key and the same limits."""
        limits = (model.requests_per_minute, model.tokens_per_minute)
        return self._paces.setdefault(
            (model.model, model.base_url, model.api_key_env, limits), Paces(*map(Pace, limits))
        )

    def _open_endpoint(self, model: Model) -> Endpoint:
        self.budget.require_room(self.halt)  # Or a model would be downloaded for a call that cannot be made.
        connections = Connections(EMBEDDED_TIMEOUT_SECONDS if model.is_embedded else self._config.timeout_seconds)
        self._resources.push_async_callback(connections.close)
        if model.is_embedded:
            destination, window = self._embedded_server(model)
        else:
            destination = Destination(model.base_url, api_key(model))
            window = self._window
        patience = self._config.patience_seconds
        user_set_patience = "patience_seconds" in self._config.model_fields_set
        return Endpoint(
            model=model,
            destination=destination,
            connections=connections,
            window=window,
            paces=self._paces_of(model),
            patience=patience,
            first_contact=patience if user_set_patience else FIRST_CONTACT_SECONDS,
            halt=self.halt,
            budget=self.budget,
            store=self._store,
        )


def run_coroutine(coroutine: Coroutine[Any, Any, T]) -> T:
    """Run a coroutine like asyncio.run, even in a notebook, where a loop is running already."""
    if not _is_loop_running():
        return asyncio.run(coroutine)
    with ThreadPoolExecutor(1) as thread:
        return thread.submit(copy_context().run, asyncio.run, coroutine).result()


def _is_loop_running() -> bool:
    try:
        asyncio.get_running_loop()
    except RuntimeError:
        return False
    return True

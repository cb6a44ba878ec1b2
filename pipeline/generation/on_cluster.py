"""Generate on a Dask cluster: a shard at a time for each worker, with the store written here alone."""

import math
import time
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.client import INTERRUPTED
from chiaroscuro.pipeline.calls.dialect import LONGEST
from chiaroscuro.pipeline.calls.halt import CANCELLED, is_cancelled
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.generation.coordinator import Coordinator
from chiaroscuro.pipeline.generation.shard import Shard, ShardResult, portable
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import ledger
from chiaroscuro.pipeline.support.console import notify, plural

POLL_SECONDS = 0.05
MAX_LOSSES_IN_A_ROW = 5


class Cluster(NamedTuple):
    client: Any  # distributed.Client, which is an extra
    task: Callable[[Shard], ShardResult]


class _Running(NamedTuple):
    future: Any
    shard: Shard
    has_all_that_is_left: bool


class ClusterRun:
    def __init__(self, project: Project, coordinator: Coordinator, budget: Budget, cluster: Cluster) -> None:
        self._project, self._coordinator, self._budget, self._cluster = project, coordinator, budget, cluster
        self._config, self._files = portable(project)
        self._running: dict[str, _Running] = {}
        self._stopped: str | None = None
        self._losses = 0
        # Near a cap, shares of what is left would be too small to buy a call, so one worker gets it all.
        self._one_at_a_time = False

    def run(self, report: Callable[[], None]) -> None:
        staffed_at = time.monotonic()
        while self._running or (self._coordinator.waiting and not self._stopped):
            try:
                workers = list(self._cluster.client.nthreads())
                staffed_at = time.monotonic() if workers else staffed_at
                for worker, running in list(self._running.items()):
                    if running.future.done() or worker not in workers:
                        self._take(self._running.pop(worker))
                        report()
                if time.monotonic() - staffed_at > self._config.patience_seconds:
                    raise Stopped("The Dask cluster has no workers. Start some, then run the same command.")
                self._stopped = CANCELLED if is_cancelled() else self._stopped
                if not self._stopped:
                    self._hand_out(workers)
                time.sleep(POLL_SECONDS)
            except KeyboardInterrupt:
                if self._stopped:
                    raise Stopped(INTERRUPTED) from None
                notify("Stopping: waiting for the shards that are out. Press Ctrl-C again to leave them.")
                self._stopped = INTERRUPTED
            except OSError as error:
                raise Stopped(f"Lost the Dask scheduler ({error}). Run the same command when it is back.") from None
        if self._stopped:
            raise Stopped(self._stopped)

    def _hand_out(self, workers: list[str]) -> None:
        idle = [worker for worker in workers if worker not in self._running]
        # After many failures, see how the shards that are out have done before paying for more.
        if self._one_at_a_time or self._coordinator.waste.calls >= self._wasted_share(len(workers)):
            idle = [] if self._running else idle[:1]
        for index, worker in enumerate(idle):
            size = min(self._config.dask.shard_size, math.ceil(self._coordinator.waiting / (len(idle) - index)))
            # Shares are kept small, because a lost shard's whole allowance is written off.
            sharers = (
                1 if self._one_at_a_time else max(len(idle) - index, self._coordinator.waiting // max(2 * size, 1))
            )
            attempts = list(islice(iter(self._coordinator.next_attempt, None), size))
            if not attempts:
                return
            known = [call for attempt in attempts for call in ledger.calls_for(self._project.store, attempt.id)]
            known = [
                call for call in known if call.reply.is_answer and (call.reply.finish != "truncated" or "/" in call.key)
            ]
            config = self._allowance(1 if self._one_at_a_time else len(workers), sharers)
            shard = Shard(
                config=config,
                files=self._files,
                attempts=attempts,
                known_calls=known,
                longest=self._project.store.starting_with(LONGEST),
            )
            # Pinned to its worker: Dask must not run a lost shard again by itself, outside the caps.
            future = self._cluster.client.submit(self._cluster.task, shard, workers=[worker], pure=False)
            self._running[worker] = _Running(future, shard, self._one_at_a_time)

    def _wasted_share(self, workers: int) -> int:
        return max(self._config.max_wasted_calls // max(workers, 1), 1)

    def _allowance(self, workers: int, sharers: int) -> Config:
        """The settings with this shard's part of the caps, the concurrency and the rate limits."""
        config, budget, out = self._config, self._budget, [running.shard.config for running in self._running.values()]
        part: dict[str, Any] = {"concurrency": max(config.concurrency // workers, 1)}
        part["max_wasted_calls"] = self._wasted_share(workers)
        if budget.max_calls is not None:
            part["max_calls"] = int(max(budget.calls_left - sum(c.max_calls or 0 for c in out), 0) // sharers)
        if budget.max_cost is not None:
            part["max_cost"] = max(budget.cost_left - sum(c.max_cost or 0 for c in out), 0) / sharers
        part["generators"] = tuple(generator.shared_by(workers) for generator in config.all_generators())
        part["judge"] = config.judge and config.judge.shared_by(workers)
        return config.model_copy(update=part)

    def _take(self, running: _Running) -> None:
        shard = running.shard
        result = _result(running.future)
        if result is None:
            running.future.cancel()
            notify(f"A worker was lost with {plural(len(shard.attempts), 'attempt')}. They go to the others.")
            # Nobody knows what it spent, so the caps must assume all of its allowance.
            self._budget.write_off(shard.config.max_calls or 0, shard.config.max_cost or 0)
            self._coordinator.put_back(shard.attempts)
            self._losses += 1
            if self._losses >= MAX_LOSSES_IN_A_ROW:
                self._stopped = "Workers keep dying. Check their memory and logs, then run the same command."
            return
        self._losses = 0
        with self._project.store.transaction():
            for call in result.new_calls:
                ledger.record(self._project.store, call)
                self._budget.spend(call.reply)
            for key, tokens in result.longest.items():
                if tokens > self._project.store.get(key, 0):
                    self._project.store.set(key, tokens)
                    notify(f"A reply took {tokens:,} tokens, over its limit, so a cost cap cannot be guaranteed.")
        self._budget.write_off(*result.lost)
        by_id = {attempt.id: attempt for attempt in shard.attempts}
        for id, outcome in result.outcomes.items():
            self._coordinator.finish(by_id[id], outcome)
        self._coordinator.put_back([attempt for attempt in shard.attempts if attempt.id not in result.outcomes])
        if not result.allowance_spent:
            self._stopped = self._stopped or result.stopped
        elif running.has_all_that_is_left:
            self._stopped = result.stopped if not self._budget.calls else self._budget.obstacle(2, math.inf)
        else:
            self._one_at_a_time = True


def _result(future: Any) -> ShardResult | None:
    from distributed import KilledWorker

    try:
        result: ShardResult | None = future.result(timeout=30) if future.status in ("finished", "error") else None
    except (KilledWorker, TimeoutError):
        return None
    return result

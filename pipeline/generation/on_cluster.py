"""Generate on a Dask cluster: a shard at a time for each worker, with the store written here alone."""

import math
import time
from collections.abc import Callable
from itertools import islice
from typing import Any, NamedTuple

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.calls.client import INTERRUPTED
from chiaroscuro.pipeline.calls.halt import CANCELLED, is_cancelled
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.generation.coordinator import Coordinator
from chiaroscuro.pipeline.generation.shard import Shard, ShardResult, portable
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Call
from chiaroscuro.pipeline.store import ledger, remembered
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
        self._project = project
        self._coordinator = coordinator
        self._budget = budget
        self._cluster = cluster
        self._config, self._files = portable(project)
        self._running: dict[str, _Running] = {}
        self._stopped: str | None = None
        self._losses = 0
        self._last_had_workers = time.monotonic()
        # Near a cap, shares of what is left would be too small to buy a call, so one worker gets it all.
        self._one_at_a_time = False

    def run(self, report: Callable[[], None]) -> None:
        while self._running or (self._coordinator.waiting and not self._stopped):
            try:
                self._poll(report)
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

    def _poll(self, report: Callable[[], None]) -> None:
        """Take in the shards that have ended or lost their worker, and hand out new ones."""
        workers = list(self._cluster.client.nthreads())
        if workers:
            self._last_had_workers = time.monotonic()
        for worker, running in list(self._running.items()):
            if running.future.done() or worker not in workers:
                self._take(self._running.pop(worker))
                report()
        if time.monotonic() - self._last_had_workers > self._config.patience_seconds:
            raise Stopped("The Dask cluster has no workers. Start some, then run the same command.")
        if is_cancelled():
            self._stopped = CANCELLED
        if not self._stopped:
            self._hand_out(workers)

    def _hand_out(self, workers: list[str]) -> None:
        idle = [worker for worker in workers if worker not in self._running]
        # After many failures, see how the shards that are out have done before paying for more.
        if self._one_at_a_time or self._coordinator.waste.calls >= self._wasted_share(len(workers)):
            idle = [] if self._running else idle[:1]

        for index, worker in enumerate(idle):
            still_idle = len(idle) - index
            waiting = self._coordinator.waiting
            size = min(self._config.dask.shard_size, math.ceil(waiting / still_idle))
            attempts = list(islice(iter(self._coordinator.next_attempt, None), size))
            if not attempts:
                return
            if self._one_at_a_time:
                config = self._allowance(workers=1, sharers=1)
            else:
                # Shares are kept small, because a lost shard's whole allowance is written off.
                config = self._allowance(len(workers), sharers=max(still_idle, waiting // (2 * size)))
            shard = Shard(
                config=config,
                files=self._files,
                attempts=attempts,
                known_calls=self._known_calls(attempts),
                longest=remembered.LONGEST_REPLY.all(self._project.store),
            )
            # Pinned to its worker: Dask must not run a lost shard again by itself, outside the caps.
            future = self._cluster.client.submit(self._cluster.task, shard, workers=[worker], pure=False)
            self._running[worker] = _Running(future, shard, self._one_at_a_time)

    def _known_calls(self, attempts: list[Attempt]) -> list[Call]:
        """The replies that these attempts have already, less those that the ledger would not replay."""
        known = []
        for attempt in attempts:
            for call in ledger.calls_for(self._project.store, attempt.id):
                has_unknown_limit = call.reply.finish == "truncated" and "/" not in call.key
                if call.reply.is_answer and not has_unknown_limit:
                    known.append(call)
        return known

    def _wasted_share(self, workers: int) -> int:
        return max(self._config.max_wasted_calls // max(workers, 1), 1)

    def _allowance(self, workers: int, sharers: int) -> Config:
        """The settings with this shard's part of the caps, the concurrency and the rate limits."""
        config = self._config
        budget = self._budget
        handed_out = [running.shard.config for running in self._running.values()]
        part: dict[str, Any] = {"concurrency": max(config.concurrency // workers, 1)}
        part["max_wasted_calls"] = self._wasted_share(workers)
        if budget.max_calls is not None:
            calls_left = budget.calls_left - sum(allowance.max_calls or 0 for allowance in handed_out)
            part["max_calls"] = int(max(calls_left, 0) // sharers)
        if budget.max_cost is not None:
            cost_left = budget.cost_left - sum(allowance.max_cost or 0 for allowance in handed_out)
            part["max_cost"] = max(cost_left, 0) / sharers
        part["generators"] = tuple(generator.shared_by(workers) for generator in config.all_generators())
        if config.judge:
            part["judge"] = config.judge.shared_by(workers)
        return config.model_copy(update=part)

    def _take(self, running: _Running) -> None:
        result = _result(running.future)
        if result is None:
            self._write_off(running)
            return
        self._losses = 0
        self._record_calls(result)
        attempts = {attempt.id: attempt for attempt in running.shard.attempts}
        for attempt_id, outcome in result.outcomes.items():
            self._coordinator.finish(attempts.pop(attempt_id), outcome)
        self._coordinator.put_back(list(attempts.values()))

        if not result.allowance_spent:
            self._stopped = self._stopped or result.stopped
        elif not running.has_all_that_is_left:
            self._one_at_a_time = True
        elif self._budget.calls:
            # The shard's message names its own allowance, so ask the run's budget to name the real cap.
            self._stopped = self._budget.obstacle(2, math.inf)
        else:
            self._stopped = result.stopped

    def _write_off(self, lost: _Running) -> None:
        shard = lost.shard
        lost.future.cancel()
        notify(f"A worker was lost with {plural(len(shard.attempts), 'attempt')}. They go to the others.")
        # Nobody knows what it spent, so the caps must assume all of its allowance.
        self._budget.write_off(shard.config.max_calls or 0, shard.config.max_cost or 0)
        self._coordinator.put_back(shard.attempts)
        self._losses += 1
        if self._losses >= MAX_LOSSES_IN_A_ROW:
            self._stopped = "Workers keep dying. Check their memory and logs, then run the same command."

    def _record_calls(self, result: ShardResult) -> None:
        store = self._project.store
        with store.transaction():
            for call in result.new_calls:
                ledger.record(store, call)
                self._budget.spend(call.reply)
            for model_and_limit, tokens in result.longest.items():
                if tokens > remembered.LONGEST_REPLY.get(store, model_and_limit):
                    remembered.LONGEST_REPLY.set(store, model_and_limit, tokens)
                    notify(f"A reply took {tokens:,} tokens, over its limit, so a cost cap cannot be guaranteed.")
        self._budget.write_off(*result.lost)


def _result(future: Any) -> ShardResult | None:
    from distributed import KilledWorker

    try:
        result: ShardResult | None = future.result(timeout=30) if future.status in ("finished", "error") else None
    except (KilledWorker, TimeoutError):
        return None
    return result

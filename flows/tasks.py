"""The steps of the recipes as Prefect tasks, and what a flow does around them: the log, logs and cancelling."""

import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import wraps
from inspect import unwrap
from typing import Any, ParamSpec, TypeVar
from uuid import UUID

from prefect import get_client, get_run_logger, task
from prefect.artifacts import create_markdown_artifact, create_progress_artifact, update_progress_artifact
from prefect.cache_policies import NO_CACHE
from prefect.client.schemas.objects import FlowRun, State
from prefect.exceptions import TerminationSignal
from prefect.runtime import deployment, flow_run
from prefect.states import Cancelled

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.flows import releasing
from chiaroscuro.flows.discretion import quotes_held_back
from chiaroscuro.flows.runner import Runner
from chiaroscuro.pipeline.calls.halt import CANCELLED, cancellation, is_cancelled
from chiaroscuro.pipeline.generation.shard import write_shard
from chiaroscuro.pipeline.operations.building import generate, plan_build
from chiaroscuro.pipeline.operations.export import export
from chiaroscuro.pipeline.review.exporting import export_all
from chiaroscuro.pipeline.store import runs
from chiaroscuro.pipeline.support.console import console, listener
from chiaroscuro.release import publishing

P = ParamSpec("P")
T = TypeVar("T")
WATCH_SECONDS = 2


def _may_pass(task: Any, task_run: Any, state: State[Any]) -> bool:
    """Say whether a failed task is worth retrying. Reddit or the Hub may be back soon, but bad input stays bad."""
    return isinstance(state.data, Stopped) and not is_cancelled()


def _discreet(step: Callable[P, T]) -> Callable[P, T]:
    @wraps(step)
    def discreet_step(*inputs: P.args, **named: P.kwargs) -> T:
        with quotes_held_back():
            return step(*inputs, **named)

    return discreet_step


# The ledger already remembers every call, and far more finely than a task cache could.
_ONCE: dict[str, Any] = {"cache_policy": NO_CACHE, "persist_result": False}
# Only for steps that spend nothing and are safe to repeat. A second `generate` would start its caps afresh.
_AGAIN: dict[str, Any] = _ONCE | {"retries": 2, "retry_delay_seconds": [2, 15], "retry_condition_fn": _may_pass}

select_task = task(name="select", **_AGAIN)(_discreet(plan_build))
generate_task = task(name="generate", **_ONCE)(_discreet(generate))
shard_task = task(name="shard", **_ONCE)(write_shard)
export_task = task(name="export", **_ONCE)(_discreet(export))
review_task = task(name="review", **_ONCE)(_discreet(export_all))
release_task = task(name="release", **_ONCE)(_discreet(releasing.make))
publish_task = task(name="publish", **_AGAIN)(_discreet(publishing.publish))
_TASKS: dict[Any, Any] = {
    unwrap(step.fn): step for step in (select_task, generate_task, export_task, review_task, release_task, publish_task)
}


class PrefectRunner(Runner):
    def run(self, step: Callable[P, T], *inputs: P.args, **named: P.kwargs) -> T:
        result: T = _TASKS[step](*inputs, **named)
        return result

    def dask_parts(self) -> tuple[Any, Any]:
        from prefect_dask.client import PrefectDaskClient

        return PrefectDaskClient, shard_task

    def report(self, key: str, markdown: Callable[[], str]) -> None:
        create_markdown_artifact(markdown(), key=key)

    def say(self, message: str) -> None:
        get_run_logger().info("%s", message)


@contextmanager
def as_flow(command: str, options: Mapping[str, object]) -> Iterator[PrefectRunner]:
    """Yield a runner for the current flow run, which is logged, shows its progress and can be cancelled meanwhile."""
    watch = _Watch(UUID(flow_run.id))
    thread = threading.Thread(target=copy_context().run, args=(watch.run,), daemon=True)
    cancellation_token = cancellation.set(watch.cancelled)
    listener_token = listener.set(watch.hear)
    thread.start()
    try:
        with runs.recording(command, options):
            runs.name_flow(flow_run.name)
            try:
                with quotes_held_back():
                    yield PrefectRunner()
            except TerminationSignal as signal:
                # This is how Prefect's own runner cancels, and how the system ends a program.
                signal.add_note(CANCELLED if watch.is_being_cancelled() else "The system told it to end.")
                raise
    except (InputError, Stopped) as error:
        if deployment.id:  # No command is there to print it.
            console.print(f"Stopped: {error}")
        raise
    finally:
        watch.ended.set()
        if is_cancelled():
            _mark_cancelled(UUID(flow_run.id))
        cancellation.reset(cancellation_token)
        listener.reset(listener_token)


def _mark_cancelled(id: UUID) -> None:
    with get_client(sync_client=True) as client:
        client.set_flow_run_state(id, Cancelled(message=CANCELLED), force=True)


def _keep_cancelled(flow: Any, flow_run: FlowRun, state: State[Any]) -> None:
    """Mark a cancelled run as cancelled again. It ends with an error, which Prefect has recorded as a failure."""
    if CANCELLED in (state.message or ""):
        _mark_cancelled(flow_run.id)


FLOW: dict[str, Any] = {"persist_result": False, "on_failure": [_keep_cancelled]}


class _Watch:
    """Polls Prefect for a cancellation of the flow run, and sends it the run's notices and progress.

    Prefect only cancels runs that one of its own workers started, so a run has to look for itself.
    """

    def __init__(self, id: UUID) -> None:
        self.cancelled = threading.Event()
        self.ended = threading.Event()
        self._id = id
        self._share_done: float | None = None
        self._share_shown: float | None = None
        self._progress_bar: Any = None

    def hear(self, message: str, share: float | None) -> None:
        get_run_logger().info("%s", message)
        if share is not None:
            self._share_done = share

    def is_being_cancelled(self) -> bool:
        with suppress(Exception), get_client(sync_client=True) as client:
            state = client.read_flow_run(self._id).state
            return state is not None and (state.is_cancelling() or state.is_cancelled())
        return False

    def run(self) -> None:
        while not self.ended.wait(WATCH_SECONDS):
            # A server that is briefly away must not end a build.
            with suppress(Exception):
                if self.is_being_cancelled():
                    self.cancelled.set()
                self._show_progress()

    def _show_progress(self) -> None:
        share = self._share_done
        if share is None or share == self._share_shown:
            return
        if self._progress_bar is None:
            self._progress_bar = create_progress_artifact(0, description="Progress")
        self._share_shown = share
        update_progress_artifact(self._progress_bar, 100 * share)

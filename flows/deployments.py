"""The recipes as Prefect flows. Their parameters are plain values, so that a deployment can store them."""

import time
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE
from prefect.runtime import deployment, flow_run

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.flows import build, expand, releasing
from chiaroscuro.flows.runner import Runner
from chiaroscuro.pipeline.generation.shard import Shard, ShardResult, write_shard
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.release.result import Order, Published, Publishing, Released

T = TypeVar("T")
Options = dict[str, Any] | None


@task(name="shard", cache_policy=NO_CACHE, persist_result=False)
def shard_task(shard: Shard) -> ShardResult:
    return write_shard(shard)


class PrefectRunner(Runner):
    def run(self, name: str, step: Callable[[], T]) -> T:
        # The ledger already remembers every call, and far more finely than a task cache could.
        return task(name=name, cache_policy=NO_CACHE, persist_result=False)(step)()

    def dask_parts(self) -> tuple[Any, Any]:
        from prefect_dask.client import PrefectDaskClient

        return PrefectDaskClient, shard_task

    def report(self, key: str, markdown: Callable[[], str]) -> None:
        create_markdown_artifact(markdown(), key=key)


@flow(name="chiaroscuro-build", persist_result=False)
def build_flow(project: str, options: Options = None) -> build.Summary:
    return build.build(PrefectRunner(), Project.open(project, create=True, **options or {}))


@flow(name="chiaroscuro-release", persist_result=False)
def release_flow(
    project: str,
    out: str | None = None,
    version: str | None = None,
    variants: str | None = None,
    options: Options = None,
    patch: bool = False,
    hard: list[str] | None = None,
) -> Released:
    order = Order.model_validate(
        {"out": out, "version": version, "variants": variants, "patch": patch, "hard": hard or ()}
    )
    return releasing.release(PrefectRunner(), Project.open(project, **options or {}), order)


@flow(name="chiaroscuro-publish", persist_result=False)
def publish_flow(
    folder: str, repo: str, public: bool = False, dry_run: bool = False, allow_older: bool = False
) -> Published:
    return releasing.publish(
        PrefectRunner(),
        Publishing(folder=Path(folder), repo=repo, public=public, dry_run=dry_run, allow_older=allow_older),
    )


@flow(name="chiaroscuro-expand", persist_result=False)
def expand_flow(project: str, options: Options = None) -> expand.Expansion | None:
    try:
        opened = Project.open(project, **options or {})
        # After an outage Prefect starts every run that it missed. One of them is enough, and each would spend.
        if flow_run.scheduled_start_time.timestamp() < opened.store.get("expanded_at", 0):
            return None
        opened.store.set("expanded_at", time.time())
        return expand.expand(PrefectRunner(), opened)
    except (InputError, Stopped) as error:
        if deployment.id:  # No command is there to print it.
            notify(f"Stopped: {error}")
        raise

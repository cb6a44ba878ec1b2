"""The recipes as Prefect flows. Their parameters are plain values, so that a deployment can store them."""

from collections.abc import Callable
from typing import Any, TypeVar

from prefect import flow, task
from prefect.artifacts import create_markdown_artifact
from prefect.cache_policies import NO_CACHE

from chiaroscuro.flows import build
from chiaroscuro.flows.steps import Steps
from chiaroscuro.pipeline.project import Project

T = TypeVar("T")
Options = dict[str, Any] | None


class PrefectSteps(Steps):
    def run(self, name: str, step: Callable[[], T]) -> T:
        # The ledger already remembers every call, and far more finely than a task cache could.
        return task(name=name, cache_policy=NO_CACHE, persist_result=False)(step)()

    def report(self, key: str, markdown: Callable[[], str]) -> None:
        create_markdown_artifact(markdown(), key=key)


@flow(name="chiaroscuro-build", persist_result=False)
def build_flow(project: str, options: Options = None) -> build.Summary:
    return build.build(PrefectSteps(), Project.open(project, create=True, **options or {}))

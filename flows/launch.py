"""Run a recipe through Prefect, or directly. Prefect is imported only when it is used."""

from pathlib import Path
from typing import Any

from chiaroscuro.flows import build
from chiaroscuro.flows.server import prefect_server
from chiaroscuro.flows.steps import Steps
from chiaroscuro.pipeline.generation.build import check_before_start
from chiaroscuro.pipeline.project import Project


def run_build(folder: Path, options: dict[str, Any], direct: bool) -> build.Summary:
    project = Project.open(folder, create=True, **options)
    if direct:
        return build.build(Steps(), project)
    check_before_start(project)
    from chiaroscuro.flows.deployments import build_flow

    with prefect_server():
        return build_flow(str(folder.resolve()), options)

"""Run a recipe through Prefect, or directly. What a recipe needs, Prefect included, loads only when it runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from chiaroscuro.flows.runner import Runner
from chiaroscuro.flows.server import prefect_server, quiet_prefect
from chiaroscuro.pipeline.project import Project

if TYPE_CHECKING:
    from chiaroscuro.flows.build import Summary
    from chiaroscuro.flows.expand import Expansion
    from chiaroscuro.release.hub import Published
    from chiaroscuro.release.result import Released


def run_build(folder: Path, options: dict[str, Any], direct: bool) -> "Summary":
    from chiaroscuro.flows.build import build
    from chiaroscuro.pipeline.operations.building import check_before_start

    project = Project.open(folder, create=True, **options)
    if direct:
        return build(Runner(), project)
    check_before_start(project)
    with quiet_prefect(), prefect_server():
        from chiaroscuro.flows.deployments import build_flow

        return build_flow(str(folder), options)


def run_release(
    folder: Path, options: dict[str, Any], out: str | None, version: str | None, variants: str | None, direct: bool
) -> "Released":
    from chiaroscuro.flows.releasing import release

    project = Project.open(folder, **options)
    if direct:
        return release(Runner(), project, out, version, variants)
    with quiet_prefect(), prefect_server():
        from chiaroscuro.flows.deployments import release_flow

        return release_flow(str(folder), out, version, variants, options)


def run_publish(folder: Path, repo: str, public: bool, dry_run: bool, direct: bool) -> "Published":
    from chiaroscuro.release.hub import check, publish

    if direct or dry_run:
        return publish(folder, repo, public, dry_run)
    check(folder, repo, public, dry_run)
    with quiet_prefect(), prefect_server():
        from chiaroscuro.flows.deployments import publish_flow

        return publish_flow(str(folder), repo, public)


def run_expand(folder: Path, options: dict[str, Any], direct: bool) -> "Expansion | None":
    from chiaroscuro.flows.expand import expand, final_target

    project = Project.open(folder, **options)
    final_target(project)
    if direct:
        return expand(Runner(), project)
    with quiet_prefect(), prefect_server():
        from chiaroscuro.flows.deployments import expand_flow

        return expand_flow(str(folder), options)

"""Run a recipe through Prefect, or directly. What a recipe needs, Prefect included, loads only when it runs."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from chiaroscuro.flows.runner import Runner
from chiaroscuro.flows.server import prefect_server, quiet_prefect
from chiaroscuro.pipeline.project import Project

if TYPE_CHECKING:
    from chiaroscuro.flows.build import Summary
    from chiaroscuro.flows.expand import Expansion
    from chiaroscuro.release.result import Order, Published, Publishing, Released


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


def run_release(folder: Path, options: dict[str, Any], order: "Order", direct: bool) -> "Released":
    from chiaroscuro.flows.releasing import release

    project = Project.open(folder, **options)
    if direct or order.dry_run:
        return release(Runner(), project, order)
    with quiet_prefect(), prefect_server():
        from chiaroscuro.flows.deployments import release_flow

        out, variants = (str(path) if path else None for path in (order.out, order.variants))
        return release_flow(str(folder), out, order.version, variants, options, order.patch, [*map(str, order.hard)])


def run_publish(order: "Publishing", direct: bool) -> "Published":
    from chiaroscuro.release.hub import check, publish

    if direct or order.dry_run or order.leaderboard:
        return publish(order)
    check(order)
    with quiet_prefect(), prefect_server():
        from chiaroscuro.flows.deployments import publish_flow

        return publish_flow(str(order.folder), order.repo, order.public, allow_older=order.allow_older)


def run_expand(folder: Path, options: dict[str, Any], direct: bool) -> "Expansion | None":
    from chiaroscuro.flows.expand import expand, final_target

    project = Project.open(folder, **options)
    final_target(project)
    if direct:
        return expand(Runner(), project)
    with quiet_prefect(), prefect_server():
        from chiaroscuro.flows.deployments import expand_flow

        return expand_flow(str(folder), options)

"""Run a recipe through Prefect, or directly. Prefect's server starts first, and the imports run while it does."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from chiaroscuro.flows.server import prefect_server

if TYPE_CHECKING:
    from chiaroscuro.flows.build import Summary
    from chiaroscuro.flows.expand import Expansion
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.release.result import Order, Published, Publishing, Released


def _open(folder: Path, options: dict[str, Any], *, create: bool = False) -> "Project":
    from chiaroscuro.pipeline.project import Project

    return Project.open(folder, create=create, **options)


def _text_of(path: Path | None) -> str | None:
    return str(path) if path else None


def run_build(folder: Path, options: dict[str, Any], direct: bool) -> "Summary":
    if direct:
        project = _open(folder, options, create=True)
        from chiaroscuro.flows.build import build
        from chiaroscuro.flows.runner import Runner

        return build(Runner(), project)
    with prefect_server() as connect:
        project = _open(folder, options, create=True)
        from chiaroscuro.pipeline.operations.building import check_before_start

        check_before_start(project)
        from chiaroscuro.flows.deployments import build_flow

        project.enter_log()
        connect()
        return build_flow(str(folder), options)


def run_release(folder: Path, options: dict[str, Any], order: "Order", direct: bool) -> "Released":
    project = _open(folder, options)
    if direct or order.dry_run:
        from chiaroscuro.flows.releasing import release
        from chiaroscuro.flows.runner import Runner

        return release(Runner(), project, order)
    project.enter_log()
    with prefect_server() as connect:
        from chiaroscuro.flows.deployments import release_flow

        # This is slow to import, so it loads while the server starts.
        from chiaroscuro.release import making  # noqa: F401

        connect()
        return release_flow(
            project=str(folder),
            out=_text_of(order.out),
            version=order.version,
            variants=_text_of(order.variants),
            options=options,
            patch=order.patch,
            hard=[str(path) for path in order.hard],
        )


def run_publish(order: "Publishing", direct: bool) -> "Published":
    from chiaroscuro.release.publishing import check, publish

    if direct or order.dry_run or order.leaderboard:
        return publish(order)
    check(order)
    with prefect_server() as connect:
        from chiaroscuro.flows.deployments import publish_flow

        connect()
        return publish_flow(
            folder=str(order.folder),
            repo=order.repo,
            public=order.public,
            allow_older=order.allow_older,
            open_history=order.open_history,
            overwrite_card=order.overwrite_card,
            project=_text_of(order.project),
        )


def run_expand(folder: Path, options: dict[str, Any], direct: bool) -> "Expansion | None":
    from chiaroscuro.flows.expand import expand, final_target
    from chiaroscuro.flows.hooks import telling_of_stops
    from chiaroscuro.flows.runner import Runner

    project = _open(folder, options)
    final_target(project)  # This refuses bad settings before a server is started.
    project.enter_log()
    if direct:
        return expand(Runner(), project)
    with prefect_server() as connect:
        from chiaroscuro.flows.deployments import expand_flow

        with telling_of_stops(project):
            connect()
        return expand_flow(str(folder), options)

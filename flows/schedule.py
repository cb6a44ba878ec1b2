"""Serve the expansion flow on a schedule, until interrupted."""

from collections.abc import Callable
from datetime import timedelta
from pathlib import Path
from typing import Any

from prefect.types.entrypoint import EntrypointType

from chiaroscuro.errors import InputError
from chiaroscuro.flows.deployments import expand_flow
from chiaroscuro.flows.expand import final_target
from chiaroscuro.pipeline.calls.budget import Budget
from chiaroscuro.pipeline.generation.writer import Writer
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.console import notify, plural
from chiaroscuro.pipeline.support.seeds import digest


def serve(
    folder: Path,
    options: dict[str, Any],
    cron: str | None,
    every: int | None,
    timezone: str | None,
    connect: Callable[[], None],
) -> None:
    from prefect.schedules import Cron, Interval

    project = Project.open(folder, **options)
    target = final_target(project)
    Budget(project.config.max_cost, None).require_prices(Writer(project).models)
    if bool(cron) == bool(every):
        raise InputError("Say when to run, with either --cron '0 3 * * *' or --every SECONDS.")
    path = str(folder.resolve())
    try:
        if cron:
            schedule = Cron(cron, timezone=timezone)
        else:
            assert every
            schedule = Interval(timedelta(seconds=every), timezone=timezone)
        deployment = expand_flow.to_deployment(
            name=f"expand-{digest(path, length=8)}",
            schedule=schedule,
            parameters={"project": path, "options": options},
            entrypoint_type=EntrypointType.MODULE_PATH,
        )
    except ValueError:
        raise InputError(
            f"Not a schedule: '{cron}' in {timezone or 'UTC'}. Write it as in --cron '0 3 * * *'."
        ) from None
    connect()
    from prefect import serve as serve_deployments

    when = f"at '{cron}' ({timezone or 'UTC'})" if cron else f"every {every} s"
    notify(
        f"Growing {folder} by {project.config.expand.step} toward {plural(target, 'scene')}, {when}. Ctrl-C ends this."
    )
    serve_deployments(deployment, limit=1, print_starting_message=False)  # type: ignore[arg-type]

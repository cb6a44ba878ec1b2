from datetime import datetime
from typing import Annotated

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, say
from chiaroscuro.pipeline.store import runs
from chiaroscuro.pipeline.support.console import dollars, plural

SHOWN = 20


def log(
    folder: Folder = HERE,
    last: Annotated[
        int | None, Option(min=1, help=f"Only this many. {SHOWN} by default, and all with --json.", metavar="N")
    ] = None,
    json: Json = False,
) -> None:
    """List the runs that changed the project or spent money: what each did, and why it ended."""
    from chiaroscuro.pipeline.project import Project

    if last is None and not json:
        last = SHOWN
    logged_runs = runs.latest(Project.open(folder).store, folder, last)
    if json:
        for run in logged_runs:
            emit(run)
        return
    for run in logged_runs:
        print_run(run, f"Run {run.number}")
    if not logged_runs:
        say("No run is logged yet.")
    elif logged_runs[0].number > 1:
        say(f"--last {logged_runs[-1].number} also shows the earlier ones.")


def print_run(run: runs.LoggedRun, title: str) -> None:
    started = datetime.fromisoformat(run.started)
    say(f"{title}, {started:%Y-%m-%d %H:%M} UTC: {_command_line(run)}", "bold")
    took = f" after {datetime.fromisoformat(run.ended) - started}" if run.ended else ""
    parts = [f"{run.state.capitalize()}{took}"]
    for deed, count in run.did.items():
        parts.append(deed if deed.startswith(runs.ABOUT_A_VERSION) else f"{deed}: {count:,}")
    if run.calls:
        cost = dollars(None if run.unpriced_calls else run.cost)
        parts.append(f"{plural(run.calls, 'call')}, cost {cost}")
    in_prefect = f" In Prefect: {run.flow_run}." if run.flow_run else ""
    say(f"  {'; '.join(parts)}.{in_prefect}")
    if run.stopped:
        say(f"  {run.stopped}", "yellow")


def _command_line(run: runs.LoggedRun) -> str:
    words = [run.command]
    for name, value in run.options.items():
        words.append(f"--{name.replace('_', '-')}")
        if value is not True:
            words.append(f"{value}")
    return " ".join(words)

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

    found = runs.latest(Project.open(folder).store, folder, last or (None if json else SHOWN))
    for run in found:
        emit(run) if json else print_run(run, f"Run {run.number}")
    if not (found or json):
        say("No run is logged yet.")
    elif not json and found[0].number > 1:
        say(f"--last {found[-1].number} also shows the earlier ones.")


def print_run(run: runs.LoggedRun, title: str) -> None:
    started = datetime.fromisoformat(run.started)
    took = f" after {datetime.fromisoformat(run.ended) - started}" if run.ended else ""
    flags = "".join(f" --{name.replace('_', '-')}" + f" {own}" * (own is not True) for name, own in run.options.items())
    say(f"{title}, {started:%Y-%m-%d %H:%M} UTC: {run.command}{flags}", "bold")
    did = [what if what.startswith(runs.ABOUT_A_VERSION) else f"{what}: {count:,}" for what, count in run.did.items()]
    spent = f"{plural(run.calls, 'call')}, cost {dollars(None if run.unpriced_calls else run.cost)}"
    parts = [f"{run.state.capitalize()}{took}", *did, *[spent] * bool(run.calls)]
    say(f"  {'; '.join(parts)}." + f" In Prefect: {run.flow_run}." * bool(run.flow_run))
    if run.stopped:
        say(f"  {run.stopped}", "yellow")

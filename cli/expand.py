"""`expand` runs one expansion, and `schedule` runs one again and again."""

from contextlib import suppress
from typing import Annotated, Any

from typer import Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import emit, say

Growth = Annotated[int | None, Option(help="How many scenes each run adds.", metavar="N")]
Target = Annotated[int | None, Option(help="The size at which growth ends.", metavar="N")]


@options.reads_files
@options.logged("expand")
def expand(
    folder: options.Folder = options.HERE,
    step: Growth = None,
    target: Target = None,
    sources: options.Sources = None,
    topics: options.Topics = None,
    direct: options.Direct = False,
    json: options.Json = False,
    *,
    calling: options.Writing,
) -> None:
    """Take in new posts and returned sheets, grow the set by a step, write sheets, and release if that is due."""
    from chiaroscuro.flows.launch import run_expand

    result = run_expand(folder, _flags(step, target, sources, topics, calling), direct)
    if json:
        emit(result)
    elif result:
        for path in result.review_files:
            say(f"For review: {path}")


def schedule(
    folder: options.Folder = options.HERE,
    cron: Annotated[str | None, Option(help="When to run, such as '0 3 * * *'.", metavar="TEXT")] = None,
    every: Annotated[int | None, Option(min=1, help="Or an interval.", metavar="SECONDS")] = None,
    timezone: Annotated[str | None, Option(help="Such as Europe/Lisbon. UTC by default.", metavar="NAME")] = None,
    step: Growth = None,
    target: Target = None,
    sources: options.Sources = None,
    topics: options.Topics = None,
    *,
    calling: options.Writing,
) -> None:
    """Run `expand` on a schedule, on your Prefect server or a local one. The caps apply to each run."""
    from chiaroscuro.flows.server import prefect_server

    with suppress(KeyboardInterrupt), prefect_server(schedules=True) as connect:
        from chiaroscuro.flows.schedule import serve

        serve(folder, _flags(step, target, sources, topics, calling), cron, every, timezone, connect)


def _flags(
    step: int | None, target: int | None, sources: list[str] | None, topics: str | None, calling: options.Writing
) -> dict[str, Any]:
    return {"expand": {"step": step, "target": target}, **options.source_flags(sources, topics), **calling.flags}

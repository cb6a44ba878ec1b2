"""`expand` runs one expansion, and `schedule` runs one again and again."""

from contextlib import suppress
from typing import Annotated, Any

from typer import Option

from chiaroscuro.cli import options as o
from chiaroscuro.cli.output import emit, say

Step = Annotated[int | None, Option(help="How many scenes each run adds.", metavar="N")]
Target = Annotated[int | None, Option(help="The size at which growth ends.", metavar="N")]


def expand(
    folder: o.Folder = o.HERE,
    step: Step = None,
    target: Target = None,
    sources: o.Sources = None,
    model: o.ModelName = None,
    base_url: o.BaseUrl = None,
    max_cost: o.MaxCost = None,
    max_calls: o.MaxCalls = None,
    direct: o.Direct = False,
    json: o.Json = False,
) -> None:
    """Ingest what is new, grow the set by a step, export review items, and release if that is due."""
    from chiaroscuro.flows.launch import run_expand

    result = run_expand(folder, _flags(step, target, sources, model, base_url, max_cost, max_calls), direct)
    if json:
        return emit(result)
    for path in result.review_files if result else ():
        say(f"For review: {path}")


def schedule(
    folder: o.Folder = o.HERE,
    cron: Annotated[str | None, Option(help="When to run, such as '0 3 * * *'.", metavar="TEXT")] = None,
    every: Annotated[int | None, Option(min=1, help="Or an interval.", metavar="SECONDS")] = None,
    timezone: Annotated[str | None, Option(help="Such as Europe/Lisbon. UTC by default.", metavar="NAME")] = None,
    step: Step = None,
    target: Target = None,
    sources: o.Sources = None,
    model: o.ModelName = None,
    base_url: o.BaseUrl = None,
    max_cost: o.MaxCost = None,
    max_calls: o.MaxCalls = None,
) -> None:
    """Run `expand` on a schedule, on your Prefect server or a local one. The caps apply to each run."""
    from chiaroscuro.flows.schedule import serve

    with suppress(KeyboardInterrupt):
        serve(folder, _flags(step, target, sources, model, base_url, max_cost, max_calls), cron, every, timezone)


def _flags(
    step: int | None,
    target: int | None,
    sources: list[str] | None,
    model: str | None,
    base_url: str | None,
    max_cost: float | None,
    max_calls: int | None,
) -> dict[str, Any]:
    caps = {"max_cost": max_cost, "max_calls": max_calls}
    growth = {"expand": {"step": step, "target": target}, "sources": o.source_flags(sources)}
    return {"model": model, "base_url": base_url, **growth, **caps}

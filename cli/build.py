from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from chiaroscuro.cli import options as o
from chiaroscuro.cli.output import dollars, emit, next_command, say
from chiaroscuro.cli.status import print_balance

if TYPE_CHECKING:
    from chiaroscuro.flows.build import Summary

_JUDGE = "Blind judge"


def build(
    folder: o.Folder = o.HERE,
    scenes: Annotated[int | None, Option(help="The size of the balanced set wanted.", metavar="N")] = None,
    sources: o.Sources = None,
    seed: o.Seed = None,
    model: o.ModelName = None,
    base_url: o.BaseUrl = None,
    style: o.Style = None,
    concurrency: o.Concurrency = None,
    max_cost: o.MaxCost = None,
    max_calls: o.MaxCalls = None,
    judge: Annotated[str | None, Option(help="A model that reads blind.", metavar="M", rich_help_panel=_JUDGE)] = None,
    judge_base_url: Annotated[str | None, Option(help="Its endpoint.", metavar="URL", rich_help_panel=_JUDGE)] = None,
    judge_repairs: Annotated[
        bool, Option("--judge-repairs", help="Repair what it doubts, not just flag it.", rich_help_panel=_JUDGE)
    ] = False,
    direct: o.Direct = False,
    json: o.Json = False,
) -> None:
    """Bring the project to N balanced scenes. Run it again to resume, refill or extend."""
    from chiaroscuro.flows.build import BuildStopped
    from chiaroscuro.flows.launch import run_build

    flags = {
        "scenes": scenes,
        "sources": o.source_flags(sources),
        "seed": seed,
        "model": model,
        "base_url": base_url,
        "style": style and style.value,
        "concurrency": concurrency,
        "max_cost": max_cost,
        "max_calls": max_calls,
        "judge": {"model": judge, "base_url": judge_base_url, "action": "repair" if judge_repairs else None},
    }
    try:
        _report(run_build(folder, flags, direct), folder, json)
    except BuildStopped as stop:
        _report(stop.summary, folder, json)
        raise


def _report(summary: "Summary", folder: Path, json: bool) -> None:
    from chiaroscuro.pipeline.export import DEFAULT_EXPORT

    if json:
        return emit(summary)
    if not (summary.scenes or summary.calls):
        return
    print_balance(summary)
    priced = all(line.cost is not None for line in summary.usage)
    say(
        f"This run: {summary.new_scenes:,} new scenes, {summary.calls:,} calls, {summary.repairs:,} repairs, "
        f"{summary.discards:,} discards, {summary.tokens:,} tokens, cost {dollars(summary.cost if priced else None)}."
    )
    say(f"The scenes are in {folder / DEFAULT_EXPORT}.")
    if not summary.stopped:
        next_command("review export", folder)

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from typer import Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import emit, next_command, say, table
from chiaroscuro.cli.status import print_balance
from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.support.console import dollars, plural

if TYPE_CHECKING:
    from chiaroscuro.flows.build import Summary

_SCALE = "Large runs"


@options.reads_files
@options.logged("build")
def build(
    folder: options.Folder = options.HERE,
    scenes: Annotated[int | None, Option(help="The size of the balanced set wanted.", metavar="N")] = None,
    sources: options.Sources = None,
    topics: options.Topics = None,
    seed: options.Seed = None,
    judge: options.JudgeName = None,
    judge_base_url: options.JudgeUrl = None,
    judge_repairs: Annotated[
        bool, Option("--judge-repairs", help="Repair what it doubts, not just flag it.", rich_help_panel=options.JUDGE)
    ] = False,
    estimate: Annotated[bool, Option("--estimate", help="Forecast calls and cost, and call nothing.")] = False,
    batch: Annotated[bool, Option("--batch", help="Use the Batch API, at half price.", rich_help_panel=_SCALE)] = False,
    batch_out: Annotated[
        Path | None, Option(help="Write the next wave of requests.", metavar="FILE", rich_help_panel=_SCALE)
    ] = None,
    batch_in: Annotated[
        Path | None, Option(help="Read a wave's results first.", metavar="FILE", rich_help_panel=_SCALE)
    ] = None,
    abandon_batch: Annotated[
        bool, Option("--abandon-batch", help="Give up a batch that cannot be collected.", rich_help_panel=_SCALE)
    ] = False,
    dask: Annotated[
        str | None, Option(help="A Dask scheduler to run on.", metavar="ADDRESS", rich_help_panel=_SCALE)
    ] = None,
    direct: options.Direct = False,
    json: options.Json = False,
    *,
    calling: options.Writing,
) -> None:
    """Bring the project to N balanced scenes. Run it again to resume, refill or extend."""
    from chiaroscuro.flows.launch import run_build

    flags = {
        "scenes": scenes,
        **options.source_flags(sources, topics),
        "seed": seed,
        **calling.flags,
        "judge": {"model": judge, "base_url": judge_base_url, "action": "repair" if judge_repairs else None},
        "batch": {
            "api": batch or None,
            "requests": _absolute(batch_out),
            "results": _absolute(batch_in),
            "abandon": abandon_batch or None,
        },
        "dask": {"scheduler": dask},
    }
    if estimate:
        _estimate(folder, flags, json)
        return
    try:
        _report(run_build(folder, flags, direct), folder, json)
    except Stopped as stop:
        # Not imported before, since the server must start ahead of all slow imports.
        from chiaroscuro.flows.build import BuildStopped

        if isinstance(stop, BuildStopped):
            _report(stop.summary, folder, json)
        raise


def _absolute(path: Path | None) -> str | None:
    return str(path.absolute()) if path else None


def _estimate(folder: Path, flags: dict[str, Any], json: bool) -> None:
    from chiaroscuro.pipeline.operations.estimate import estimate
    from chiaroscuro.pipeline.project import Project

    result = estimate(Project.open(folder, create=True, **flags))
    if json:
        emit(result)
        return
    rows = []
    for stage in result.stages:
        counts = [f"{count:,.0f}" for count in (stage.calls, stage.prompt_tokens, stage.completion_tokens)]
        rows.append([stage.stage, stage.model, *counts, dollars(stage.cost)])
    table(["Stage", "Model", "Calls", "Tokens in", "Tokens out", "Cost"], rows)
    say(
        f"\n{plural(result.scenes, 'more scene')}: about {plural(result.calls, 'call')}, cost {dollars(result.cost)}.",
        "bold",
    )
    if result.basis == "history":
        say("This is from the project's own calls so far.")
    else:
        say("This is from the prompts' sizes, with assumed replies and repairs, and no cached or reasoning tokens.")
    if result.posts_left < result.scenes and not result.topics:
        say(f"Only {result.posts_left:,} unused posts are left. Add more with --source FILE.", "yellow")


def _report(summary: "Summary", folder: Path, json: bool) -> None:
    from chiaroscuro.pipeline.operations.export import DEFAULT_EXPORT

    if json:
        emit(summary)
        return
    if not (summary.scenes or summary.calls):
        return
    print_balance(summary)
    say(
        f"This run: {plural(summary.new_scenes, 'new scene')}, {plural(summary.discards, 'discard')}, "
        f"{plural(summary.calls, 'call')}, {summary.tokens:,} tokens, cost "
        f"{dollars(None if summary.unpriced_calls else summary.cost)}."
    )
    if summary.repairs:
        say(f"The attempts that it finished took {plural(summary.repairs, 'repair')}, from their first call on.")
    if summary.scenes and (folder / DEFAULT_EXPORT).exists():
        say(f"The scenes are in {folder / DEFAULT_EXPORT}.")
    if not summary.stopped:
        next_command("review export" if summary.with_gold < summary.scenes + summary.spares else "status", folder)

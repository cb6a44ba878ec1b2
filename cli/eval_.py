from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import say
from chiaroscuro.cli.score import show_leaderboard
from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.support.console import dollars, plural


@options.reads_files
@options.logged("eval")
def eval_(
    file: Annotated[Path, Argument(metavar="FILE", help="A release, or a file of labelled rows.")],
    folder: options.Folder = options.HERE,
    classifiers: Annotated[
        list[str] | None,
        Option("--classifier", help="A Hub classifier with GoEmotions labels, or a `train` checkpoint.", metavar="M"),
    ] = None,
    all_emotions: Annotated[
        bool, Option("--all-emotions", help="Offer every emotion, not just those of the right valence.")
    ] = False,
    out: Annotated[
        Path | None, Option(help="A folder, or a file for one model. In predictions/ by default.", metavar="PATH")
    ] = None,
    split: options.Split = None,
    key: options.Key = None,
    only: options.Only = None,
    limit: options.Limit = None,
    skip_unparsed: options.SkipUnparsed = False,
    seed: options.Seed = None,
    html: options.Html = None,
    json: options.Json = False,
    *,
    calling: options.Comparing,
) -> None:
    """Ask models for both people's emotions, write their predictions, and score them."""
    from chiaroscuro.evaluation.benchmark.running import Part, evaluate

    options.check_outputs([file, key], out, html)
    project = options.project_for_calls(folder, seed, calling)
    part = Part(file, split, key, only, limit)
    out = out or folder / "predictions" / part.name
    result = evaluate(project, part, calling.models or (), classifiers or (), out, all_emotions, skip_unparsed)
    show_leaderboard(result, file, html, json)
    if not json:
        cost = dollars(None if result.unpriced_calls else result.cost)
        say(f"This run: {plural(result.calls, 'call')}, {result.tokens:,} tokens, cost {cost}.")
        say(f"The predictions are in {', '.join(map(str, result.files))}.")
    if result.failed:
        raise Stopped(" ".join(f"{name} has no score: {cause}" for name, cause in result.failed.items()))

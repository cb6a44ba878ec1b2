from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import say, spending
from chiaroscuro.cli.score import show_leaderboard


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
    limit: options.Limit = None,
    skip_unparsed: options.SkipUnparsed = False,
    seed: options.Seed = None,
    html: options.Html = None,
    json: options.Json = False,
    *,
    calling: options.Comparing,
) -> None:
    """Ask models for both people's emotions, write their predictions, and score them."""
    from chiaroscuro.evaluation.asking import respondents
    from chiaroscuro.evaluation.benchmark.predicting import predict
    from chiaroscuro.evaluation.benchmark.questions import questions
    from chiaroscuro.evaluation.benchmark.scoring import leaderboard
    from chiaroscuro.evaluation.rows import chosen, labelled_scenes

    options.check_outputs([file, key], out, html)
    project = options.project_for_calls(folder, seed, calling)
    everything = labelled_scenes(file, project.taxonomy, key, split)
    rows = chosen(everything, split, limit, project.config.seed or 0)
    # Lettered over the whole file, so that a wider run replays the calls of a narrower one.
    asked = questions(everything, project, list(project.taxonomy.emotions), all_emotions)
    wanted = {row.id for row in rows}
    only_classifiers = bool(classifiers) and not calling.models
    tested = [] if only_classifiers else respondents(project, calling.models or ())
    files = predict(
        [question for question in asked if question.row.id in wanted],
        tested,
        classifiers or (),
        project.taxonomy,
        all_emotions,
        out or folder / "predictions" / options.subset_name(file, split, limit),
    )
    # All the models share one budget.
    calls = tested[0].budget.calls if tested else 0
    cost = tested[0].budget.cost if tested else 0.0
    board = leaderboard(rows, everything, files, project.rules, skip_unparsed)
    show_leaderboard(board, file, html, json, files=files, calls=calls, cost=cost)
    if not json:
        say(f"{spending(tested)} The predictions are in {', '.join(map(str, files))}.".strip())

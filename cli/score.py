from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import emit, print_section, say, write_for_a_paper

if TYPE_CHECKING:
    from chiaroscuro.evaluation.benchmark.running import Scores


@options.reads_files
def score(
    gold: Annotated[Path, Argument(metavar="GOLD", help="A release, or a file of labelled rows.")],
    predictions: Annotated[
        list[Path],
        Argument(metavar="PREDICTIONS…", help="Rows of id, emotion_a, emotion_b; an Inspect log; or a folder of them."),
    ],
    folder: options.MaybeFolder = None,
    split: options.Split = None,
    key: options.Key = None,
    only: options.Only = None,
    skip_unparsed: options.SkipUnparsed = False,
    errors: Annotated[Path | None, Option(help="Also write a table of the wrong answers.", metavar="FILE")] = None,
    markdown: Annotated[Path | None, Option(help="Also write the table for a dataset card.", metavar="FILE")] = None,
    latex: options.Latex = None,
    plots: options.Plots = None,
    html: options.Html = None,
    json: options.Json = False,
) -> None:
    """Score predictions against gold. Several files make a leaderboard."""
    from chiaroscuro.evaluation.benchmark import running, view
    from chiaroscuro.evaluation.benchmark.predictions import files_in
    from chiaroscuro.pipeline.files.writing import write_text
    from chiaroscuro.pipeline.project import Project

    predictions = files_in(predictions)
    options.check_outputs([gold, key, *predictions], html, markdown, latex, table=errors)
    part = running.Part(gold, split, key, only)
    board = running.score(Project.open_or_default(folder), part, predictions, skip_unparsed, errors)
    if markdown:
        write_text(markdown, view.as_markdown(board, split, only))
    write_for_a_paper(latex, view.for_print(board), plots, [*view.summary(board), *view.all_details(board)])
    show_leaderboard(board, gold, html, json)


def show_leaderboard(board: "Scores", gold: Path, html: Path | None, json: bool) -> None:
    from chiaroscuro.evaluation.benchmark import view
    from chiaroscuro.evaluation.report.page import write_page
    from chiaroscuro.evaluation.report.sections import Section
    from chiaroscuro.pipeline.support.console import notify

    summary = view.summary(board)
    details = view.all_details(board)
    cautions = view.cautions(board)
    if html:
        notes = [Section(title="Cautions", points=cautions)] if cautions else []
        write_page(html, f"Scores on {gold.resolve().name}", view.verdict(board), [*notes, *summary, *details])
    if json:
        for caution in cautions:
            notify(caution)
        emit(board)
        return
    # In a terminal the ranking comes last, where it stays in view.
    ranking, *rest = summary
    sections = [*rest, ranking] if len(board.scores) > 1 else [*details, *rest, ranking]
    for section in sections:
        print_section(section)
    say()
    for caution in cautions:
        say(caution, "yellow")
    say(view.verdict(board), "bold")

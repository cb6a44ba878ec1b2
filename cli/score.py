from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import emit, print_section, say

if TYPE_CHECKING:
    from chiaroscuro.evaluation.benchmark.scoring import Leaderboard


@options.reads_files
def score(
    gold: Annotated[Path, Argument(metavar="GOLD", help="A release, or a file of labelled rows.")],
    predictions: Annotated[
        list[Path],
        Argument(metavar="PREDICTIONS…", help="Rows of id, emotion_a, emotion_b, or a folder of such files."),
    ],
    folder: options.MaybeFolder = None,
    split: options.Split = None,
    key: options.Key = None,
    skip_unparsed: options.SkipUnparsed = False,
    markdown: Annotated[Path | None, Option(help="Also write the table for a dataset card.", metavar="FILE")] = None,
    latex: Annotated[Path | None, Option(help="Also write the tables for a paper.", metavar="FILE")] = None,
    html: options.Html = None,
    json: options.Json = False,
) -> None:
    """Score predictions against gold. Several files make a leaderboard."""
    from chiaroscuro.evaluation.benchmark.predictions import files_in
    from chiaroscuro.evaluation.benchmark.scoring import leaderboard
    from chiaroscuro.evaluation.benchmark.view import as_markdown, for_print
    from chiaroscuro.evaluation.report.latex import as_latex
    from chiaroscuro.evaluation.rows import chosen, labelled_scenes, release_version
    from chiaroscuro.pipeline.files.writing import write_text
    from chiaroscuro.pipeline.project import Project

    predictions = files_in(predictions)
    options.check_outputs([gold, key, *predictions], html, markdown, latex)
    project = Project.open_or_default(folder)
    rows = labelled_scenes(gold, project.taxonomy, key, split)
    board = leaderboard(chosen(rows, split), rows, predictions, project.rules, skip_unparsed)
    if markdown:
        write_text(markdown, as_markdown(board, release_version(gold), split))
    if latex:
        write_text(latex, as_latex(for_print(board)))
    show_leaderboard(board, gold, html, json)


def show_leaderboard(board: "Leaderboard", gold: Path, html: Path | None, json: bool, **extra: object) -> None:
    from chiaroscuro.evaluation.benchmark import view
    from chiaroscuro.evaluation.report.sections import Section
    from chiaroscuro.pipeline.support.console import notify

    has_several_systems = len(board.scores) > 1
    summary = list(view.ranking(board))
    if has_several_systems:  # A single system's F1 by emotion is among its details.
        summary.extend(view.by_emotion(board))
    summary.extend(view.breakdown(board))
    details: list[Section] = []
    for system in board.scores:
        details.extend(view.details(system))
    cautions = view.cautions(board)
    if html:
        from chiaroscuro.evaluation.report.page import write_page

        notes = [Section(title="Cautions", points=cautions)] if cautions else []
        write_page(html, f"Scores on {gold.resolve().name}", view.verdict(board), [*notes, *summary, *details])
    if json:
        for caution in cautions:
            notify(caution)
        # The best system's figures also stand at the top level, where a script with one file looks for them.
        emit(dict(board.scores[0]) | dict(board) | extra)
        return
    # In a terminal the ranking comes last, where it stays in view.
    ranking, *rest = summary
    sections = [*rest, ranking] if has_several_systems else [*details, *rest, ranking]
    for section in sections:
        print_section(section)
    say()
    for caution in cautions:
        say(caution, "yellow")
    say(view.verdict(board), "bold")

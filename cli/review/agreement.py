from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument

from chiaroscuro.cli.options import Json, Latex, MaybeFolder, check_outputs, reads_files
from chiaroscuro.cli.output import emit, listing, print_section, say, write_for_a_paper
from chiaroscuro.evaluation.report.sections import Cell, Section, Table
from chiaroscuro.pipeline.records import SceneState

if TYPE_CHECKING:
    from chiaroscuro.evaluation.agreement import Agreement


@reads_files
def agreement(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Flat rows or a release. Without it, the project.")
    ] = None,
    folder: MaybeFolder = None,
    latex: Latex = None,
    json: Json = False,
) -> None:
    """Measure how far the annotators agree, and how often gold differs from the emotion asked for."""
    from chiaroscuro.evaluation.agreement import agreement
    from chiaroscuro.evaluation.rows import rows_and_project
    from chiaroscuro.pipeline.store import scenes

    check_outputs([file], latex)
    stream, project = rows_and_project(file, folder)
    rows = list(stream)
    if not file:
        # Leaving out the scenes that the adjudicator dropped would flatter the annotators.
        rows.extend(scenes.rows(project.store, SceneState.REJECTED))
    result = agreement(rows, project.taxonomy)
    sections = [_by_valence(result), _by_emotion(result)]
    write_for_a_paper(latex, sections)
    if json:
        emit(result)
        return
    for section in sections:
        print_section(section)
    say(f"\n{result.annotators} annotators. Commonest confusions: {listing(result.confusions, 6)}.")
    if result.gold_labels:
        say(f"Gold differs from the emotion asked for in {result.gold_differs:,} of {result.gold_labels:,} labels.")


def _by_valence(result: "Agreement") -> Section:
    groups = dict(result.valences)
    for mode, by_valence in result.modes.items():
        for valence, figures in by_valence.items():
            groups[f"{valence}, {mode}"] = figures
    rows: list[list[Cell]] = []
    for name, figures in groups.items():
        kappa = _figure(figures.kappa, figures.kappa_interval)
        raw = _figure(figures.raw, figures.raw_interval)
        rows.append([name, figures.items, kappa, raw, _figure(figures.alpha)])
    header = ["Valence", "Items", "Cohen's κ (95%)", "Raw agreement (95%)", "Krippendorff's α"]
    return Section(title="Agreement", table=Table(header=header, rows=rows))


def _by_emotion(result: "Agreement") -> Section:
    rows: list[list[Cell]] = []
    for emotion, figures in result.emotions.items():
        rows.append([emotion, figures.labels, _figure(figures.agreement), figures.asked, figures.relabelled])
    header = ["Emotion", "Labels", "Agreement", "Asked for", "Gold differs"]
    return Section(title="Agreement by emotion", table=Table(header=header, rows=rows))


def _figure(value: float | None, interval: tuple[float, float] | None = None) -> str | None:
    if value is None:
        return None
    if not interval:
        return f"{value:.4f}"
    low, high = interval
    return f"{value:.4f} ({low:.2f}–{high:.2f})"

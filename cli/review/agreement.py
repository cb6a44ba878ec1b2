from pathlib import Path
from typing import Annotated

from typer import Argument

from chiaroscuro.cli.options import Json, MaybeFolder, reads_files
from chiaroscuro.cli.output import emit, listing, say, table


@reads_files
def agreement(
    file: Annotated[
        Path | None, Argument(metavar="[FILE]", help="Flat rows or a release. Without it, the project.")
    ] = None,
    folder: MaybeFolder = None,
    json: Json = False,
) -> None:
    """Measure how far the annotators agree, and how often gold differs from the emotion asked for."""
    from chiaroscuro.evaluation.agreement import agreement
    from chiaroscuro.evaluation.rows import rows_and_project
    from chiaroscuro.pipeline.store import scenes

    rows, project = rows_and_project(file, folder)
    # Leaving out the scenes that the adjudicator dropped would flatter the annotators.
    result = agreement([*rows, *([] if file else scenes.rows(project.store, "rejected"))], project.taxonomy)
    if json:
        return emit(result)
    groups = result.valences | {f"{v}, {mode}": f for mode, own in result.modes.items() for v, f in own.items()}
    table(
        ["Valence", "Items", "Cohen's κ (95%)", "Raw agreement (95%)", "Krippendorff's α"],
        (
            [name, f.items, _figure(f.kappa, f.kappa_interval), _figure(f.raw, f.raw_interval), _figure(f.alpha)]
            for name, f in groups.items()
        ),
    )
    say()
    table(
        ["Emotion", "Labels", "Agreement", "Asked for", "Gold differs"],
        ([name, e.labels, _figure(e.agreement), e.asked, e.relabelled] for name, e in result.emotions.items()),
    )
    say(f"\n{result.annotators} annotators. Commonest confusions: {listing(result.confusions, 6)}.")
    if result.gold_labels:
        say(f"Gold differs from the emotion asked for in {result.gold_differs:,} of {result.gold_labels:,} labels.")


def _figure(value: float | None, interval: tuple[float, float] | None = None) -> str | None:
    if value is None:
        return None
    return f"{value:.4f}" + (f" ({interval[0]:.2f}–{interval[1]:.2f})" if interval else "")

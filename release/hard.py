"""The scenes that people agree on and models get wrong."""

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.benchmark.predictions import files_in, read_predictions
from chiaroscuro.evaluation.benchmark.scoring import annotator_scores, f1_of
from chiaroscuro.evaluation.report.sections import Table
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Row

# A model this close to the annotators, or above them, leaves nothing to measure.
HEADROOM = 3


def hard_scenes(rows: Sequence[Row], paths: Sequence[Path], taxonomy: Taxonomy, version: str) -> tuple[list[str], str]:
    """Their ids, and the card's account of them. A missing or unreadable prediction is no failure."""
    if not any(len(row.annotations) > 1 for row in rows):
        raise InputError("--hard needs scenes that two annotators have labelled, and gold labels. Review some first.")
    systems = [read_predictions(file, rows, taxonomy) for file in files_in(paths)]
    hard = [
        row.id
        for row in rows
        if len(row.annotations) > 1 and set(row.annotations.values()) == {row.version.gold}
        if 2
        * sum(None not in (own := one.labels.get(row.id) or (None,)) and own != row.version.gold for one in systems)
        > len(systems)
    ]
    shared = [row for row in rows if all(system.labels.get(row.id) for system in systems)]
    if not shared:
        raise InputError(
            "No scene of this release has a prediction from all of those models. Run `eval` on the same rows."
        )
    models = [(system.name, f1_of(shared, system.labels, taxonomy)) for system in systems]
    people = list(annotator_scores(shared, taxonomy).values())
    table = Table(
        header=["", "Macro-F1"], rows=[*models, *([("Annotators, on average", fmean(people))] if people else [])]
    )
    text = (
        f"Scores on {plural(len(shared), 'scene')} of version {version}. Gold came from the annotators' "
        "labels, which flatters them."
    )
    if max(score for _, score in models) >= (fmean(people) if people else 100) - HEADROOM:
        text += " **There is no headroom:** the best model is level with the annotators, or above them."
    return hard, f"{text}\n\n{table.as_markdown()}"

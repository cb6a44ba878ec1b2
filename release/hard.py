"""The scenes that people agree on and models get wrong."""

from collections.abc import Sequence
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.benchmark.predictions import Predictions, files_in, read_predictions
from chiaroscuro.evaluation.benchmark.scoring import f1_of, people_score
from chiaroscuro.evaluation.report.sections import Table
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Row

# A model this close to the annotators, or above them, leaves nothing to measure.
HEADROOM = 3


class Hard(NamedTuple):
    ids: list[str]
    # Markdown for the card, with the scores of the models that chose them.
    account: str


def hard_scenes(rows: Sequence[Row], paths: Sequence[Path], taxonomy: Taxonomy, version: str) -> Hard:
    """The rows on which all annotators agreed, and which most of the models in these prediction files got wrong."""
    if not any(len(row.annotations) > 1 for row in rows):
        raise InputError("--hard needs scenes that two annotators have labelled, and gold labels. Review some first.")
    systems = [read_predictions(file, rows, taxonomy) for file in files_in(paths)]
    ids = [row.id for row in rows if _all_agreed(row) and _most_failed(row, systems)]
    return Hard(ids, _account(rows, systems, taxonomy, version))


def _all_agreed(row: Row) -> bool:
    return len(row.annotations) > 1 and all(labels == row.version.gold for labels in row.annotations.values())


def _most_failed(row: Row, systems: Sequence[Predictions]) -> bool:
    failures = [system for system in systems if _failed(system, row)]
    return len(failures) > len(systems) / 2


def _failed(system: Predictions, row: Row) -> bool:
    """A prediction that is missing or could not be read is no failure."""
    predicted = system.labels.get(row.id)
    if not predicted or None in predicted:
        return False
    return predicted != row.version.gold


def _account(rows: Sequence[Row], systems: Sequence[Predictions], taxonomy: Taxonomy, version: str) -> str:
    shared = [row for row in rows if all(system.labels.get(row.id) for system in systems)]
    if not shared:
        raise InputError(
            "No scene of this release has a prediction from all of those models. Run `eval` on the same rows."
        )
    scores = [(system.name, f1_of(shared, system.labels, taxonomy)) for system in systems]
    best_model = max(score for _, score in scores)
    ceiling = 100.0
    if people := people_score(shared, taxonomy):
        ceiling = people
        scores.append(("Annotators, pooled", ceiling))

    text = (
        f"Scores on {plural(len(shared), 'scene')} of version {version}. Gold came from the annotators' "
        "labels, which flatters them."
    )
    if best_model >= ceiling - HEADROOM:
        text += " **There is no headroom:** the best model is level with the annotators, or above them."
    table = Table(header=["", "Macro-F1"], rows=scores)
    return f"{text}\n\n{table.as_markdown()}"

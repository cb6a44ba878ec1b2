"""A task for the Inspect harness, so that others can run a release without this package."""

from collections.abc import Sequence
from pathlib import Path

from chiaroscuro.evaluation.benchmark import answers
from chiaroscuro.evaluation.benchmark.questions import questions
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.files.writing import write_table, write_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.taxonomy.records import Row

_TASK = Path(__file__).with_name("inspect_task.py.txt")
_COLUMNS = ("id", "split", "question", "options", "labels", "canary")


def write_harness(folder: Path, project: Project, rows: Sequence[Row], canary: str, hides_test_labels: bool) -> None:
    """The questions are the very ones that `eval` asks."""
    records = []
    for row, options, text in questions(rows, project, list(project.taxonomy.emotions)):
        labels = None if hides_test_labels and row.split == "test" else labels_of(row)
        records.append(dict(zip(_COLUMNS, (row.id, row.split, text, options, labels, canary), strict=True)))
    write_table(folder / "harness/questions.jsonl", _COLUMNS, records)
    for name, source in (("task.py", _TASK), ("answers.py", Path(answers.__file__))):
        write_text(folder / "harness" / name, source.read_text(encoding="utf-8"))

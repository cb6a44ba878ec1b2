"""Tasks for Inspect and lm-evaluation-harness, so that others can run a release without this package."""

from collections.abc import Sequence
from pathlib import Path

from chiaroscuro.evaluation.benchmark.predictions import text_hash
from chiaroscuro.evaluation.benchmark.questions import questions
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.files.writing import write_table, write_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support import replies
from chiaroscuro.taxonomy.records import Row

_FILES = Path(__file__).with_name("harness_files")
_COLUMNS = ("id", "split", "question", "options", "labels", "text_hash", "canary")


def write_harness(folder: Path, project: Project, rows: Sequence[Row], canary: str, hides_test_labels: bool) -> None:
    """The questions are the very ones that `eval` asks."""
    records = []
    for row, options, text in questions(rows, project, list(project.taxonomy.emotions)):
        labels = None if hides_test_labels and row.split == "test" else labels_of(row)
        records.append(
            dict(zip(_COLUMNS, (row.id, row.split, text, options, labels, text_hash(row), canary), strict=True))
        )
    write_table(folder / "harness/questions.jsonl", _COLUMNS, records)
    sources = {path.stem: path for path in _FILES.glob("*.txt")} | {"answers.py": Path(replies.__file__)}
    for name, source in sources.items():
        write_text(folder / "harness" / name, source.read_text(encoding="utf-8"))

"""A task for the Inspect harness, so that others can run a release without this package."""

from pathlib import Path

from chiaroscuro.evaluation.benchmark import answers
from chiaroscuro.evaluation.benchmark.questions import questions
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.files.flat import read_rows
from chiaroscuro.pipeline.files.writing import write_table, write_text
from chiaroscuro.pipeline.project import Project

_TASK = Path(__file__).with_name("inspect_task.py.txt")
_COLUMNS = ("id", "split", "question", "options", "labels", "canary")


def write_harness(folder: Path, project: Project, canary: str) -> None:
    """The questions come from the release's own JSON, so they are the very ones that `eval` asks."""
    records = (
        dict(zip(_COLUMNS, (row.id, row.split, text, options, labels_of(row), canary), strict=True))
        for row, options, text in questions(read_rows(folder), project, list(project.taxonomy.emotions))
    )
    write_table(folder / "harness/questions.jsonl", _COLUMNS, records)
    for name, source in (("task.py", _TASK), ("answers.py", Path(answers.__file__))):
        write_text(folder / "harness" / name, source.read_text(encoding="utf-8"))

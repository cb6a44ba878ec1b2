"""Write a project's accepted versions as flat rows."""

from pathlib import Path

from chiaroscuro.pipeline.files import flat
from chiaroscuro.pipeline.files.writing import write_table
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes

DEFAULT_EXPORT = Path("exports/scenes.jsonl")


def export(project: Project, path: Path) -> int:
    store, columns = project.store, list(flat.COLUMNS)
    annotators = store.value("SELECT max(CAST(key AS INTEGER)) FROM versions, json_each(annotations)")
    if annotators or store.value("SELECT 1 FROM versions WHERE gold_a NOTNULL"):
        columns += [*flat.annotator_columns(annotators or 0), *flat.GOLD_COLUMNS]
    if store.value("SELECT 1 FROM scenes WHERE split NOTNULL"):
        columns.append("split")
    return write_table(path, columns, map(flat.flatten, scenes.rows(store)))

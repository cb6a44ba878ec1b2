"""Write a project's accepted versions as flat rows."""

from pathlib import Path
from typing import Any

from chiaroscuro.pipeline.files import flat
from chiaroscuro.pipeline.files.writing import write_table
from chiaroscuro.pipeline.operations import stamps
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes, tallies
from chiaroscuro.taxonomy.records import Row

DEFAULT_EXPORT = Path("exports/scenes.jsonl")


def export(project: Project, path: Path) -> int:
    """Write the accepted versions to a file, and return how many there are."""
    store = project.store
    columns = list(flat.COLUMNS)
    annotators, has_gold, has_splits = tallies.extent(store)
    if annotators or has_gold:
        columns += [*flat.annotator_columns(annotators), *flat.GOLD_COLUMNS]
    if has_splits:
        columns.append("split")
    rows = map(project.taxonomy.with_its_contrast, scenes.rows(store))
    return write_table(path, [*columns, stamps.COLUMN], map(_stamped, rows))


def _stamped(row: Row) -> dict[str, Any]:
    return flat.flatten(row) | {stamps.COLUMN: stamps.written(stamps.stamp_of(row))}


def refresh_export(project: Project) -> None:
    """Rewrite the file that `build` leaves, if it is there, so that it does not go on holding what was dropped."""
    if (project.folder / DEFAULT_EXPORT).exists():
        export(project, project.folder / DEFAULT_EXPORT)

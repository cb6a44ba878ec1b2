"""The rows that a command works on: those of a file or release, or else a project's."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chiaroscuro.pipeline.files.flat import located_rows
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.taxonomy.records import Row


def rows_and_project(file: Path | None, folder: Path | None, **flags: Any) -> tuple[Iterator[Row], Project]:
    if file:
        return (row for _, row in located_rows(file)), Project.open_or_default(folder, **flags)
    project = Project.open(folder or Path(), **flags)
    return scenes.rows(project.store), project

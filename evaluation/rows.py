"""The rows that a command works on: those of a file or release, or else a project's."""

import json
import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.binary import class_names_in
from chiaroscuro.pipeline.files.flat import entries_and_rows, located_rows
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Row
from chiaroscuro.taxonomy.yaml_file import suggestion

ROWS_THAT_TELL = 10_000


def rows_and_project(file: Path | None, folder: Path | None, key: Path | None = None) -> tuple[Iterator[Row], Project]:
    if not file:
        project = Project.open(folder or Path())
        return scenes.rows(project.store), project
    located = unhidden(file, located_rows(file), key, None) if key else located_rows(file)
    rows = (row for _, row in located)
    # A file may be a pipe, or too large to hold, so only its first rows tell whether it is mixed.
    first_rows = list(islice(rows, ROWS_THAT_TELL))
    return chain(first_rows, rows), Project.open_or_default(folder).for_rows(first_rows)


def release_version(path: Path) -> str | None:
    """Return the version of the release that is this folder, or that lists this file."""
    # Not resolved, since the files of a download from the Hub are links into a cache.
    path = Path(os.path.normpath(path.absolute()))
    for folder in (path, *path.parents[:2]):
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest = json.loads((folder / "manifest.json").read_bytes())
            inside_release = path.relative_to(folder)
            if any(Path(name).is_relative_to(inside_release) for name in manifest["files"]):
                return str(manifest["version"])
    return None


def label_names(path: Path) -> list[str]:
    """Return the emotions in the order of a release's label numbers, or none if the path has no such numbers."""
    tables = [path] if path.suffix == ".parquet" else sorted([*path.glob("data/*.parquet"), *path.glob("*.parquet")])
    return class_names_in(tables[0], "label_a") if tables else []


def labels_of(row: Row) -> tuple[str, ...]:
    """Return A's and B's best labels, or only A's for a text about one person."""
    person_a, person_b = row.version.agents
    if person_a.gold and not (person_b.role or person_b.gold or person_b.emotion):
        return (person_a.gold,)
    if labels := row.version.labels:
        return labels
    raise InputError(f"{row.id}: no labels. It needs human_gold_a and _b, or generation_emotion_a and _b.")


def unhidden(
    path: Path, located: Iterable[tuple[str, Row]], key: Path | None, split: str | None
) -> list[tuple[str, Row]]:
    """Take the test rows of a release with hidden labels from its key. Without a key, leave them out."""
    located = list(located)
    if key:
        return _filled_from_key(path, located, key)
    visible = [(place, row) for place, row in located if not row.hidden]
    hidden = len(located) - len(visible)
    if hidden:
        message = f"{path}: the test labels are hidden. `score` and `eval` can use them, given --key VERSION.key.json."
        if split == "test" or not visible:
            raise InputError(message)
        if not split:
            notify(f"{message} The {hidden:,} test rows are left out.")
    return visible


def _filled_from_key(path: Path, located: Sequence[tuple[str, Row]], key: Path) -> list[tuple[str, Row]]:
    keyed = list(entries_and_rows(key, ("sentence",)))
    known = {row.id: row for _, row in keyed}
    hidden = [row for _, row in located if row.hidden]
    sentences_differ = any(
        row.id not in known or known[row.id].version.sentence != row.version.sentence for row in hidden
    )
    # A patch may correct a label and leave every sentence as it was.
    versions = {release_version(path), *(entry.fields.get("release_version") for entry, _ in keyed)} - {None}
    if hidden and (sentences_differ or len(versions) > 1):
        raise InputError(f"{key}: not the key of {path}. Give the one that was written beside that version.")
    return [(place, known[row.id] if row.hidden else row) for place, row in located]


def labelled_scenes(
    path: Path, project: Project, key: Path | None = None, split: str | None = None
) -> tuple[list[Row], Project]:
    """Read a benchmark's rows, each with an id of its own and two known labels, and fit the project to them."""
    located = unhidden(path, located_rows(path), key, split)
    project = project.for_rows(row for _, row in located)
    taxonomy = project.taxonomy
    for place, row in located:
        if not row.version.labels:
            raise InputError(f"{place}: no labels. It needs human_gold_a and _b, or generation_emotion_a and _b.")
        if unknown := set(row.version.labels) - taxonomy.emotions.keys():
            label = unknown.pop()
            hint = suggestion(label, list(taxonomy.emotions))
            raise InputError(f"{place}: '{label}' is not in the taxonomy. {hint}")
    return [taxonomy.with_its_contrast(row) for row in distinct(located)], project


def distinct(located: Iterable[tuple[str, Row]]) -> list[Row]:
    """Return the rows, and refuse them if two share an id."""
    rows: dict[str, Row] = {}
    for place, row in located:
        first = rows.setdefault(row.id, row)
        if first is not row:
            raise InputError(f"{place}: the id '{row.id}' is used twice. Give each row its own.")
    return list(rows.values())


def chosen(rows: Sequence[Row], split: str | None, limit: int | None = None, seed: int = 0) -> list[Row]:
    """Return the rows of a split, or of `limit` of its scenes. A larger limit keeps the scenes of a smaller one."""
    if split in ("validation", "dev"):
        split = "val"
    kept = [row for row in rows if split in (None, row.split)]
    if not kept:
        present = ", ".join(sorted({row.split for row in rows if row.split})) or "none"
        raise InputError(f"No row is in the split '{split}' (the splits here: {present}). Change --split.")
    shuffled = sorted({row.scene_id for row in kept}, key=lambda id: digest(seed, "limit", id))
    scene_ids = set(shuffled[:limit])
    return [row for row in kept if row.scene_id in scene_ids]


def subset_name(file: Path, *choices: str | int | None) -> str:
    """Return a name for default outputs that tells these rows from others, so that another run keeps them."""
    name = file.resolve().name if file.is_dir() else file.stem
    return "-".join(str(part) for part in (name, *choices) if part)

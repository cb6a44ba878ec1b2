"""The rows that a command works on: those of a file or release, or else a project's."""

import json
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.flat import entries_and_rows, located_rows
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Row
from chiaroscuro.taxonomy.yaml_file import suggestion


def rows_and_project(file: Path | None, folder: Path | None) -> tuple[Iterator[Row], Project]:
    if file:
        return (row for _, row in located_rows(file)), Project.open_or_default(folder)
    project = Project.open(folder or Path())
    return scenes.rows(project.store), project


def release_version(path: Path) -> str | None:
    """Of the release that is this folder, or that lists this file."""
    for folder in (path.resolve(), *path.resolve().parents[:2]):
        with suppress(OSError, ValueError, LookupError, TypeError):
            manifest, own = json.loads((folder / "manifest.json").read_bytes()), path.resolve().relative_to(folder)
            if any(Path(name).is_relative_to(own) for name in manifest["files"]):
                return str(manifest["version"])
    return None


def labels_of(row: Row) -> tuple[str, ...]:
    """A's and B's best labels, or only A's for a text about one person."""
    a, b = row.version.agents
    if a.gold and not (b.role or b.gold or b.emotion):
        return (a.gold,)
    if labels := row.version.labels:
        return labels
    raise InputError(f"{row.id}: no labels. It needs human_gold_a and _b, or generation_emotion_a and _b.")


def unhidden(
    path: Path, located: Iterable[tuple[str, Row]], key: Path | None, split: str | None
) -> list[tuple[str, Row]]:
    """The test rows of a release with hidden labels come from its key, or else are left out."""
    located, keyed = list(located), list(entries_and_rows(key, ("sentence",))) if key else []
    known, hidden = {row.id: row for _, row in keyed}, [row for _, row in located if row.hidden]
    # A patch may correct a label and leave every sentence as it was.
    versions = {release_version(path), *(entry.fields.get("release_version") for entry, _ in keyed)} - {None}
    differs = any(row.id not in known or known[row.id].version.sentence != row.version.sentence for row in hidden)
    if key and hidden and (differs or len(versions) > 1):
        raise InputError(f"{key}: not the key of {path}. Give the one that was written beside that version.")
    if hidden and not key:
        message = (
            f"{path}: the test labels are hidden. Only `score` and `eval` can use them, given --key VERSION.key.json."
        )
        if split == "test" or len(hidden) == len(located):
            raise InputError(message)
        if not split:
            notify(f"{message} The {len(hidden):,} test rows are left out.")
    return [(place, known[row.id] if row.hidden else row) for place, row in located if key or not row.hidden]


def labelled_scenes(path: Path, taxonomy: Taxonomy, key: Path | None = None, split: str | None = None) -> list[Row]:
    """A benchmark's rows. Each has an id of its own, and two labels that the taxonomy knows."""
    located = unhidden(path, located_rows(path), key, split)
    for place, row in located:
        if not row.version.labels:
            raise InputError(f"{place}: no labels. It needs human_gold_a and _b, or generation_emotion_a and _b.")
        for label in set(row.version.labels) - taxonomy.emotions.keys():
            hint = suggestion(label, list(taxonomy.emotions))
            raise InputError(f"{place}: '{label}' is not in the taxonomy. {hint}")
    return distinct(located)


def distinct(located: Iterable[tuple[str, Row]]) -> list[Row]:
    rows: dict[str, Row] = {}
    for place, row in located:
        if rows.setdefault(row.id, row) is not row:
            raise InputError(f"{place}: the id '{row.id}' is used twice. Give each row its own.")
    return list(rows.values())


def chosen(rows: Sequence[Row], split: str | None, limit: int | None = None, seed: int = 0) -> list[Row]:
    """The rows of a split, or of `limit` of its scenes. A larger limit keeps the scenes of a smaller one."""
    split = "val" if split in ("validation", "dev") else split
    kept = [row for row in rows if split in (None, row.split)]
    if not kept:
        present = ", ".join(sorted({row.split for row in rows if row.split})) or "none"
        raise InputError(f"No row is in the split '{split}' (the splits here: {present}). Change --split.")
    scene_ids = set(sorted({row.scene_id for row in kept}, key=lambda id: digest(seed, "limit", id))[:limit])
    return [row for row in kept if row.scene_id in scene_ids]

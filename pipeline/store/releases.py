"""The releases of a project, and what each held."""

import json
from collections.abc import Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.pipeline.store import standing
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record


class Member(NamedTuple):
    """A scene as it was released."""

    version_id: str
    labels: str
    revision: int
    split: str | None
    # As JSON.
    options: str | None


class Made(Record):
    """How a release was made, so that the next can be made alike."""

    labels: str
    paired: bool = False
    hides_test_labels: bool = False
    # What chiaroscuro.yaml said of hiding at the time, by which a later release knows whether that is news.
    hiding_in_file: bool | None = None
    is_patch: bool = False
    folder: Path | None = None
    variants: Path | None = None
    hard: tuple[str, ...] = ()
    # The card's part on the models that chose the hard scenes.
    hard_scores: str = ""
    # A hash of the rows and the settings.
    content: str | None = None
    last_revision: int | None = None


def versions(store: Store) -> list[str]:
    return store.column("SELECT version FROM releases ORDER BY number")


def manifest_hash(store: Store, version: str) -> str | None:
    hash: str | None = store.value("SELECT manifest FROM releases WHERE version = ?", version)
    return hash


def members(store: Store, releases: Sequence[str]) -> dict[str, Member]:
    """Each scene of these releases, as it was in the last that had it."""
    query = "SELECT scene_id, version_id, labels, revision, split, options FROM released WHERE release = ?"
    latest = {}
    for release in releases:
        for scene_id, *member in store.execute(query, (release,)):
            latest[scene_id] = Member(*member)
    return latest


def holding(store: Store, scene_ids: Sequence[str]) -> list[str]:
    """The releases that hold any of these scenes, oldest first."""
    query = "SELECT release FROM released WHERE scene_id IN (SELECT value FROM json_each(?))"
    return store.column(
        f"SELECT version FROM releases WHERE version IN ({query}) ORDER BY number", json.dumps(scene_ids)
    )


def standing_with(store: Store, scene_ids: Sequence[str]) -> list[str]:
    """The releases that hold any of these scenes, and were not retracted."""
    return [version for version in holding(store, scene_ids) if version not in retracted(store)]


def taken_down_in(store: Store, version: str) -> int:
    """How many of the release's scenes came of a post that was taken down since."""
    query = """SELECT count(*) FROM released JOIN scenes ON scenes.id = scene_id JOIN posts ON posts.id = source_id
        WHERE release = ? AND posts.state = 'dropped'"""
    return int(store.value(query, version))


def add(store: Store, version: str, manifest: str, made: Made, scenes: Mapping[str, Member]) -> None:
    with store.transaction():
        store.execute("INSERT INTO releases VALUES (NULL, ?, ?, ?)", (version, manifest, made.model_dump_json()))
        store.executemany(
            "INSERT INTO released VALUES (?, ?, ?, ?, ?, ?, ?)",
            [(version, id, *member) for id, member in scenes.items()],
        )
        standing.refresh(store, scenes)


def recover_options(store: Store, project_folder: Path) -> None:
    """Format 1 kept a release's letters only in its folder. Copy them into the store while that is still there."""
    for version in store.column("SELECT DISTINCT release FROM released WHERE options ISNULL"):
        with suppress(OSError, ValueError, LookupError):
            rows = json.loads((project_folder / "releases" / version / "chiaro_format.json").read_bytes())
            store.executemany(
                "UPDATE released SET options = ? WHERE release = ? AND version_id = ? AND options ISNULL",
                [(json.dumps([row["options_a"], row["options_b"]]), version, row["id"]) for row in rows],
            )


def made(store: Store, version: str) -> Made | None:
    stored = store.value("SELECT made FROM releases WHERE version = ?", version)
    return Made.model_validate_json(stored) if stored else None


def retract(store: Store, version: str, reason: str) -> None:
    store.execute("INSERT OR IGNORE INTO retractions (version, reason) VALUES (?, ?)", (version, reason))


def retracted(store: Store) -> dict[str, str]:
    return dict(store.execute("SELECT version, reason FROM retractions"))

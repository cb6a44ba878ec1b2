"""The releases of a project, and what each held."""

import json
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from chiaroscuro.pipeline.store import standing
from chiaroscuro.pipeline.store.database import Store


class Member(NamedTuple):
    """A scene as it was released."""

    version_id: str
    labels: str
    revision: int
    split: str | None


def versions(store: Store) -> list[str]:
    return store.column("SELECT version FROM releases ORDER BY number")


def manifest_hash(store: Store, version: str) -> str | None:
    found: str | None = store.value("SELECT manifest FROM releases WHERE version = ?", version)
    return found


def members(store: Store, releases: Sequence[str]) -> dict[str, Member]:
    """Each scene of these releases, as it was in the last that had it."""
    query = "SELECT scene_id, version_id, labels, revision, split FROM released WHERE release = ?"
    return {id: Member(*rest) for release in releases for id, *rest in store.execute(query, (release,))}


def holding(store: Store, scene_ids: Sequence[str]) -> list[str]:
    query = "SELECT release FROM released WHERE scene_id IN (SELECT value FROM json_each(?))"
    return store.column(
        f"SELECT version FROM releases WHERE version IN ({query}) ORDER BY number", json.dumps(scene_ids)
    )


def add(store: Store, version: str, manifest: str, scenes: Mapping[str, Member]) -> None:
    with store.transaction():
        store.execute("INSERT INTO releases (version, manifest) VALUES (?, ?)", (version, manifest))
        store.executemany(
            "INSERT INTO released VALUES (?, ?, ?, ?, ?, ?)", [(version, id, *member) for id, member in scenes.items()]
        )
        standing.refresh(store, scenes)

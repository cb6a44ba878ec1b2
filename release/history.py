"""What was released before."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record, Row


class Earlier(NamedTuple):
    version_id: str
    labels: str


class Changes(Record):
    previous: str | None
    added: list[str]
    removed: list[str]
    # The labels or the chosen version differ.
    changed: list[str]


def versions(store: Store) -> list[str]:
    return store.column("SELECT version FROM releases ORDER BY number")


def version_to_make(store: Store, wanted: str | None) -> str:
    if wanted and not re.fullmatch(r"[A-Za-z0-9]+([._-][A-Za-z0-9]+)*", wanted):
        raise InputError(
            f"'{wanted}' cannot be a version. Use letters and digits with . _ or - between, such as 1.2.0."
        )
    taken = versions(store)
    if wanted or not taken:
        return wanted or "1.0.0"
    version = taken[-1]
    while version in taken:
        if semantic := re.fullmatch(r"(v?\d+)\.(\d+)\.\d+", version):
            version = f"{semantic[1]}.{int(semantic[2]) + 1}.0"
        else:
            version = (
                re.sub(r"\d+$", lambda n: str(int(n[0]) + 1), version) if version[-1].isdigit() else f"{version}.1"
            )
    return version


def before(store: Store, version: str) -> list[str]:
    """Making a version again sees the same past as the first time."""
    taken = versions(store)
    return taken[: taken.index(version)] if version in taken else taken


def contents(store: Store, releases: Sequence[str]) -> dict[str, Earlier]:
    """Each scene of these releases, as it was in the last that had it."""
    query = "SELECT scene_id, version_id, labels FROM released WHERE release = ?"
    return {id: Earlier(*rest) for release in releases for id, *rest in store.execute(query, (release,))}


def changes(store: Store, version: str, rows: Sequence[Row]) -> Changes:
    last = before(store, version)[-1:]
    old, new = contents(store, last), {row.scene_id: _as_released(row) for row in rows}
    return Changes(
        previous=last[0] if last else None,
        added=sorted(new.keys() - old.keys()),
        removed=sorted(old.keys() - new.keys()),
        changed=sorted(id for id in new.keys() & old.keys() if new[id] != old[id]),
    )


def record(store: Store, version: str, manifest_hash: str, rows: Sequence[Row]) -> None:
    recorded = store.value("SELECT manifest FROM releases WHERE version = ?", version)
    if recorded not in (None, manifest_hash):
        raise InputError(
            f"Version {version} was released with other content. Leave --version out to make the next one."
        )
    if recorded is None:
        store.execute("INSERT INTO releases (version, manifest) VALUES (?, ?)", (version, manifest_hash))
        store.executemany(
            "INSERT INTO released VALUES (?, ?, ?, ?)", [(version, r.scene_id, *_as_released(r)) for r in rows]
        )
        store.executemany("UPDATE scenes SET split = ? WHERE id = ?", [(row.split, row.scene_id) for row in rows])


def _as_released(row: Row) -> Earlier:
    return Earlier(row.id, "/".join(labels_of(row)))

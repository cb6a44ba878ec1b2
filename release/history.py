"""What was released before."""

import re
from collections.abc import Sequence

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.store import releases, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record, Row


class Changes(Record):
    previous: str | None
    added: list[str]
    removed: list[str]
    # The labels, the text or the chosen version differ.
    changed: list[str]


def version_to_make(store: Store, wanted: str | None) -> str:
    if wanted and not re.fullmatch(r"[A-Za-z0-9]+([._-][A-Za-z0-9]+)*", wanted):
        raise InputError(
            f"'{wanted}' cannot be a version. Use letters and digits with . _ or - between, such as 1.2.0."
        )
    taken = releases.versions(store)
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
    taken = releases.versions(store)
    return taken[: taken.index(version)] if version in taken else taken


def changes(store: Store, version: str, rows: Sequence[Row]) -> Changes:
    last = before(store, version)[-1:]
    old, new = releases.members(store, last), _members(store, rows)
    return Changes(
        previous=last[0] if last else None,
        added=sorted(new.keys() - old.keys()),
        removed=sorted(old.keys() - new.keys()),
        changed=sorted(id for id in new.keys() & old.keys() if new[id] != old[id]),
    )


def record(store: Store, version: str, manifest_hash: str, rows: Sequence[Row]) -> None:
    recorded = releases.manifest_hash(store, version)
    if recorded not in (None, manifest_hash):
        raise InputError(
            f"Version {version} was released with other content. Leave --version out to make the next one."
        )
    if recorded is None:
        releases.add(store, version, manifest_hash, _members(store, rows))


def _members(store: Store, rows: Sequence[Row]) -> dict[str, releases.Member]:
    return {
        row.scene_id: releases.Member(row.id, "/".join(labels_of(row)), scenes.revision_of(store, row.id), row.split)
        for row in rows
    }

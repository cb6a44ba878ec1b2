"""A crowd's workers, and the items with known gold that they practise on and are checked by."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from chiaroscuro.pipeline.records import WORKER
from chiaroscuro.pipeline.store.database import Store


class Worker(NamedTuple):
    name: str
    external_id: str
    seen: float
    consent: str | None
    finished: bool


class Check(NamedTuple):
    id: str
    version_id: str
    practice: bool
    # Of two, once it is answered.
    right_labels: int | None = None


def everyone(store: Store) -> list[Worker]:
    return [Worker(*row) for row in store.execute("SELECT * FROM workers ORDER BY rowid")]


def by_name(store: Store, name: str) -> Worker:
    return Worker(*store.execute("SELECT * FROM workers WHERE name = ?", (name,)).fetchone())


def name_of(store: Store, external_id: str) -> str | None:
    name: str | None = store.value("SELECT name FROM workers WHERE external_id = ? COLLATE NOCASE", external_id)
    return name


def add(store: Store, external_id: str) -> str:
    name = f"{WORKER}{store.value('SELECT count(*) + 1 FROM workers')}"
    store.execute("INSERT INTO workers (name, external_id, seen) VALUES (?, ?, ?)", (name, external_id, time.time()))
    return name


def save(store: Store, worker: Worker) -> None:
    query = "UPDATE workers SET seen = :seen, consent = :consent, finished = :finished WHERE name = :name"
    store.execute(query, worker._asdict())


def checks_of(store: Store, name: str) -> list[Check]:
    """A worker's practice and check items, less the unanswered ones whose scene has left the set or lost its gold."""
    query = """
        SELECT c.id, c.version_id, practice, right_labels FROM checks c JOIN versions v ON v.id = c.version_id
        JOIN standing USING (scene_id) JOIN version_standing now ON now.version_id = v.id
        WHERE worker = ? AND (right_labels NOTNULL OR (state = 'accepted' AND now.gold_a NOTNULL)) ORDER BY c.rowid
    """
    return [Check(*row) for row in store.execute(query, (name,))]


def save_checks(store: Store, name: str, checks: Iterable[Check]) -> None:
    store.executemany(
        "INSERT INTO checks VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET right_labels = excluded.right_labels",
        [(name, *check) for check in checks],
    )


def versions_used(store: Store, practice: bool) -> list[str]:
    return store.column("SELECT DISTINCT version_id FROM checks WHERE practice = ?", practice)


def clear_gold(store: Store) -> dict[str, str | None]:
    """The versions whose gold nobody disagreed with and no single one of our annotators made, with their splits."""
    query = """
        SELECT version_id, split FROM standing JOIN version_standing now ON version_id = gold_version
        WHERE state = 'accepted' AND (item_state ISNULL OR (SELECT count(*) FROM json_each(annotations)) > 1)
        AND NOT EXISTS (SELECT 1 FROM json_each(annotations) WHERE value != json_array(now.gold_a, now.gold_b))
    """
    return dict(store.execute(query))

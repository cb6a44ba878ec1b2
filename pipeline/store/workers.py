"""A crowd's workers, and the items with known gold that they practise on and are checked by."""

import time
from collections.abc import Iterable
from typing import NamedTuple

from chiaroscuro.pipeline.records import WORKER
from chiaroscuro.pipeline.store import remembered, standing
from chiaroscuro.pipeline.store.database import Store

# The reasons that the view `voided` gives for workers.
FAILED_CHECKS = "failed the check items"
WITHDREW = "withdrew from the study"
# An erased worker leaves a row without consent, so that their name is never given again.
_WORKERS = "SELECT * FROM workers WHERE consent NOTNULL"


class Worker(NamedTuple):
    name: str
    external_id: str
    seen: float
    # The text that they agreed to.
    consent: str
    finished: bool
    began: float | None
    ended: float | None
    # How many items they were given at first, those for practice and checks included.
    first_batch: int
    withdrew: bool
    # They cannot pass the checks any more.
    failed: bool


class Check(NamedTuple):
    id: str
    version_id: str
    practice: bool
    # Of two, once it is answered.
    right_labels: int | None = None


def everyone(store: Store) -> list[Worker]:
    return [Worker(*row) for row in store.execute(f"{_WORKERS} ORDER BY rowid")]


def by_name(store: Store, name: str) -> Worker:
    return Worker(*store.execute(f"{_WORKERS} AND name = ?", (name,)).fetchone())


def name_of(store: Store, external_id: str) -> str | None:
    name: str | None = store.value(f"{_WORKERS} AND external_id = ? COLLATE NOCASE", external_id)
    return name


def add(store: Store, external_id: str, consent: str) -> Worker:
    name = f"{WORKER}{store.value('SELECT count(*) + 1 FROM workers')}"
    now = time.time()
    query = "INSERT INTO workers (name, external_id, consent, seen, began) VALUES (?, ?, ?, ?, ?)"
    store.execute(query, (name, external_id, consent, now, now))
    return by_name(store, name)


def save(store: Store, worker: Worker) -> None:
    """Store how far a worker is."""
    store.execute(
        "UPDATE workers SET seen = :seen, finished = :finished, ended = :ended, first_batch = :first_batch "
        "WHERE name = :name",
        worker._asdict(),
    )


def withdraw(store: Store, name: str) -> None:
    with store.transaction():
        store.execute("UPDATE workers SET withdrew = 1 WHERE name = ?", (name,))
        standing.refresh_answered_by(store, name)


def adopt_pass_share(store: Store, share: float) -> None:
    if share != remembered.PASS_SHARE.get(store):
        with store.transaction():
            remembered.PASS_SHARE.set(store, share)
            for worker in everyone(store):
                standing.refresh_worker(store, worker.name)


def checks_of(store: Store, name: str) -> list[Check]:
    """A worker's practice and check items, less the unanswered ones whose scene has left the set or lost its gold."""
    query = """
        SELECT c.id, c.version_id, practice, right_labels FROM checks c JOIN versions v ON v.id = c.version_id
        JOIN standing USING (scene_id) JOIN version_standing now ON now.version_id = v.id
        WHERE worker = ? AND (right_labels NOTNULL OR (state = 'accepted' AND now.gold_a NOTNULL)) ORDER BY c.rowid
    """
    return [Check(*row) for row in store.execute(query, (name,))]


def save_checks(store: Store, name: str, checks: Iterable[Check]) -> None:
    with store.transaction():
        store.executemany(
            "INSERT INTO checks VALUES (?, ?, ?, ?, ?) ON CONFLICT DO UPDATE SET right_labels = excluded.right_labels",
            [(name, *check) for check in checks],
        )
        standing.refresh_worker(store, name)


def finish(store: Store, worker: Worker) -> None:
    """A check that was taken out of their list before they came to it counts neither for them nor against them."""
    with store.transaction():
        save(store, worker._replace(finished=True, ended=time.time()))
        store.execute("DELETE FROM checks WHERE worker = ? AND right_labels ISNULL AND NOT practice", (worker.name,))
        standing.refresh_worker(store, worker.name)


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

"""Review items, and what was answered."""

from chiaroscuro.pipeline.records import ADJUDICATOR, Answer, Item
from chiaroscuro.pipeline.store import standing
from chiaroscuro.pipeline.store.database import Store

ITEMS = "items JOIN version_standing now USING (version_id) JOIN standing USING (scene_id)"
# A scene that review itself set aside stays in view, so that nobody learns of another's skip, and it can be undone.
IN_REVIEW = "state IN ('accepted', 'skipped', 'rejected')"


def add_item(store: Store, item: Item) -> None:
    with store.transaction():
        store.execute(
            "INSERT INTO items (id, version_id, scene_id, needed) VALUES (:id, :version_id, :scene_id, :needed)",
            dict(item),
        )
        standing.refresh(store, [item.scene_id])


def items_where(store: Store, condition: str, *parameters: object) -> list[Item]:
    query = (
        f"SELECT id, version_id, scene_id, needed, item_state AS state FROM {ITEMS} WHERE {condition} ORDER BY number"
    )
    return [Item(**row) for row in store.execute(query, parameters)]


def item(store: Store, id: str) -> Item | None:
    return next(iter(items_where(store, "id = ?", id)), None)


def items_of(store: Store, scene_id: str) -> list[Item]:
    return items_where(store, "scene_id = ?", scene_id)


def queue(store: Store, person: str) -> list[tuple[str, bool]]:
    """A person's item ids in their own order, each with whether they have answered it."""
    tables, order = _queue_of(person)
    answered = "SELECT 1 FROM answers a WHERE a.item_id = items.id AND person = :person AND a.revision >= counts_from"
    done = "item_state != 'disputed'" if person == ADJUDICATOR else f"EXISTS ({answered})"
    rows = store.execute(f"SELECT id, {done} FROM {tables} ORDER BY {order}", {"person": person})
    return [(id, bool(done)) for id, done in rows]


def is_in_queue(store: Store, person: str, id: str) -> bool:
    query = f"SELECT 1 FROM {_queue_of(person)[0]} AND id = :id"
    return bool(store.execute(query, {"person": person, "id": id}).fetchone())


def _queue_of(person: str) -> tuple[str, str]:
    if person == ADJUDICATOR:
        return f"{ITEMS} WHERE item_state IN ('disputed', 'ruled', 'dropped') AND {IN_REVIEW}", "number"
    return f"{ITEMS} JOIN assignments ON id = item_id WHERE annotator = :person AND {IN_REVIEW}", "assignments.rowid"


def history(store: Store, item_id: str) -> list[Answer]:
    query = "SELECT person, emotion_a, emotion_b, note, source, revision FROM answers WHERE item_id = ? ORDER BY number"
    return [
        Answer(person=who, labels=(a, b) if a else None, note=note, source=source, revision=revision)
        for who, a, b, note, source, revision in store.execute(query, (item_id,))
    ]


def latest(store: Store, item_id: str) -> dict[str, Answer]:
    """Each person's last answer to a text that still counts."""
    oldest = store.value(f"SELECT counts_from FROM {ITEMS} WHERE id = ?", item_id)
    return {answer.person: answer for answer in history(store, item_id) if answer.revision >= oldest}


def add_answer(store: Store, item: Item, answer: Answer, skips_leave_out: bool) -> None:
    own = (answer.person, *(answer.labels or (None, None)), answer.note, answer.source, answer.revision)
    with store.transaction():
        store.execute(
            "INSERT INTO answers (item_id, person, emotion_a, emotion_b, note, source, revision, leaves_out) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (item.id, *own, skips_leave_out),
        )
        standing.refresh(store, [item.scene_id])


def counts(store: Store) -> dict[str, int]:
    return store.counts(f"SELECT item_state, count(*) FROM {ITEMS} WHERE {IN_REVIEW} GROUP BY item_state")

"""Review items, who has them, and what was answered."""

from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Pair, Record

# The adjudicator's rulings are stored as answers, under a name that no annotator can have.
ADJUDICATOR = ""
# A scene that review itself set aside stays in view, so that nobody learns of another's skip, and it can be undone.
IN_REVIEW = "(SELECT state FROM scenes WHERE scenes.id = scene_id) IN ('accepted', 'skipped', 'rejected')"
# The version that stands for a scene: of those with gold, the first that went to review.
GOLD_VERSION = (
    "SELECT v.id FROM versions v LEFT JOIN items ON version_id = v.id "
    "WHERE v.scene_id = ? AND gold_a NOTNULL ORDER BY items.number, v.number LIMIT 1"
)


class Item(Record):
    id: str
    version_id: str
    scene_id: str
    needed: int
    state: str


class Answer(Record):
    person: str
    # None is a skip, or the adjudicator's drop.
    labels: Pair | None
    note: str = ""
    source: str = "page"


def add_item(store: Store, item: Item) -> None:
    store.execute(
        "INSERT INTO items (id, version_id, scene_id, needed, state) "
        "VALUES (:id, :version_id, :scene_id, :needed, :state)",
        dict(item),
    )


def items(store: Store, condition: str, *parameters: object) -> list[Item]:
    query = f"SELECT id, version_id, scene_id, needed, state FROM items WHERE {condition} ORDER BY number"
    return [Item(**row) for row in store.execute(query, parameters)]


def item(store: Store, id: str) -> Item | None:
    return next(iter(items(store, "id = ?", id)), None)


def queue(store: Store, person: str) -> list[tuple[str, bool]]:
    """A person's item ids in their own order, each with whether they have answered it."""
    tables, order = _queue_of(person)
    answered = "EXISTS (SELECT 1 FROM answers WHERE answers.item_id = items.id AND person = :person)"
    rows = store.execute(f"SELECT id, {answered} FROM {tables} ORDER BY {order}", {"person": person})
    return [(id, bool(done)) for id, done in rows]


def is_in_queue(store: Store, person: str, id: str) -> bool:
    query = f"SELECT 1 FROM {_queue_of(person)[0]} AND id = :id"
    return bool(store.execute(query, {"person": person, "id": id}).fetchone())


def _queue_of(person: str) -> tuple[str, str]:
    if person == ADJUDICATOR:
        return f"items WHERE state IN ('disputed', 'ruled', 'dropped') AND {IN_REVIEW}", "number"
    return f"assignments JOIN items ON id = item_id WHERE annotator = :person AND {IN_REVIEW}", "assignments.rowid"


def history(store: Store, item_id: str) -> list[Answer]:
    rows = store.execute(
        "SELECT person, emotion_a, emotion_b, note, source FROM answers WHERE item_id = ? ORDER BY number", (item_id,)
    )
    return [
        Answer(person=who, labels=(a, b) if a else None, note=note, source=source) for who, a, b, note, source in rows
    ]


def latest(store: Store, item_id: str) -> dict[str, Answer]:
    return {answer.person: answer for answer in history(store, item_id)}


def add_answer(store: Store, item_id: str, answer: Answer) -> None:
    store.execute(
        "INSERT INTO answers (item_id, person, emotion_a, emotion_b, note, source) VALUES (?, ?, ?, ?, ?, ?)",
        (item_id, answer.person, *(answer.labels or (None, None)), answer.note, answer.source),
    )


def number_of(store: Store, annotator: str) -> int:
    store.execute("INSERT OR IGNORE INTO annotators (name) VALUES (?)", (annotator,))
    return int(store.value("SELECT number FROM annotators WHERE name = ?", annotator))


def counts(store: Store) -> dict[str, int]:
    return store.counts(f"SELECT state, count(*) FROM items WHERE {IN_REVIEW} GROUP BY state")

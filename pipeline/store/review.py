"""Review items, who has them, and what was answered."""

from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Pair, Record

# The adjudicator's rulings are stored as answers, under a name that no annotator can have.
ADJUDICATOR = ""
# A scene that review itself set aside stays in view, so that nobody learns of another's skip, and it can be undone.
IN_REVIEW = "scene_id IN (SELECT id FROM scenes WHERE state IN ('accepted', 'skipped', 'rejected'))"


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
    answered = "EXISTS (SELECT 1 FROM answers WHERE answers.item_id = items.id AND person = :person)"
    if person == ADJUDICATOR:
        disputed = "state IN ('disputed', 'ruled', 'dropped')"
        query = f"SELECT id, {answered} FROM items WHERE {disputed} AND {IN_REVIEW} ORDER BY number"
    else:
        query = (
            f"SELECT id, {answered} FROM assignments JOIN items ON id = item_id "
            f"WHERE annotator = :person AND {IN_REVIEW} ORDER BY assignments.rowid"
        )
    return [(id, bool(done)) for id, done in store.execute(query, {"person": person})]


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

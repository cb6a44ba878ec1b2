"""Review items, and what was answered."""

import json
import sqlite3

from chiaroscuro.pipeline.records import ADJUDICATOR, Answer, Item
from chiaroscuro.pipeline.store import standing
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Labels

ITEMS = "items JOIN version_standing now USING (version_id) JOIN standing USING (scene_id)"
# A scene that review itself set aside stays in view, so that nobody learns of another's skip, and it can be undone.
IN_REVIEW = "state IN ('accepted', 'skipped', 'rejected')"
IS_OPEN = "item_state IN ('waiting', 'tiebreak') AND state = 'accepted'"
_IS_CURRENT = "a.item_id = items.id AND a.revision >= counts_from"
COUNTS = f"{_IS_CURRENT} AND a.person NOT IN (SELECT person FROM voided)"


def add_item(store: Store, item: Item) -> None:
    with store.transaction():
        store.execute(
            "INSERT INTO items (id, version_id, scene_id, needed) VALUES (:id, :version_id, :scene_id, :needed)",
            dict(item),
        )
        standing.refresh(store, [item.scene_id])


def set_options(store: Store, version_id: str, options: list[list[str]]) -> None:
    """Fix the emotions that a version's item offers for A and for B, so that all its annotators see the same."""
    store.execute("UPDATE items SET options = ? WHERE version_id = ?", (json.dumps(options), version_id))


def options_of(store: Store, version_id: str) -> list[list[str]] | None:
    stored = store.value("SELECT options FROM items WHERE version_id = ?", version_id)
    return list(json.loads(stored)) if stored else None


def options_of_gold(store: Store) -> dict[str, list[list[str]]]:
    """For each version whose gold came of review here, the emotions that it was chosen from, if those are known."""
    query = f"SELECT version_id, options FROM {ITEMS} WHERE item_state IN ('agreed', 'majority', 'ruled')"
    return {version_id: json.loads(options) for version_id, options in store.execute(query) if options}


def items_where(store: Store, condition: str, *parameters: object) -> list[Item]:
    query = (
        f"SELECT id, version_id, scene_id, needed, item_state AS state FROM {ITEMS} WHERE {condition} ORDER BY number"
    )
    return [Item(**row) for row in store.execute(query, parameters)]


def item(store: Store, id: str) -> Item | None:
    items = items_where(store, "id = ?", id)
    return items[0] if items else None


def items_of(store: Store, scene_id: str) -> list[Item]:
    return items_where(store, "scene_id = ?", scene_id)


def queue(store: Store, person: str) -> list[tuple[str, bool]]:
    """A person's item ids in their own order, each with whether they have answered it."""
    tables, order = _queue_of(person)
    answered = f"SELECT 1 FROM answers a WHERE {_IS_CURRENT} AND person = :person"
    done = "item_state != 'disputed'" if person == ADJUDICATOR else f"EXISTS ({answered})"
    rows = store.execute(f"SELECT id, {done} FROM {tables} ORDER BY {order}", {"person": person})
    return [(id, bool(done)) for id, done in rows]


def is_in_queue(store: Store, person: str, id: str) -> bool:
    tables, _ = _queue_of(person)
    query = f"SELECT 1 FROM {tables} AND id = :id"
    return bool(store.execute(query, {"person": person, "id": id}).fetchone())


def _queue_of(person: str) -> tuple[str, str]:
    """The SQL that selects a person's items, and the SQL that orders them."""
    if person == ADJUDICATOR:
        return f"{ITEMS} WHERE item_state IN ('disputed', 'ruled', 'dropped') AND {IN_REVIEW}", "number"
    return f"{ITEMS} JOIN assignments ON id = item_id WHERE annotator = :person AND {IN_REVIEW}", "assignments.rowid"


def history(store: Store, item_id: str) -> list[Answer]:
    return [
        _answer(row) for row in store.execute("SELECT * FROM answers WHERE item_id = ? ORDER BY number", (item_id,))
    ]


def _answer(row: sqlite3.Row) -> Answer:
    labels = (row["emotion_a"], row["emotion_b"]) if row["emotion_a"] else None
    return Answer(labels=labels, **{field: row[field] for field in Answer.model_fields if field != "labels"})


def latest(store: Store, item_id: str) -> dict[str, Answer]:
    """Each person's last answer, of those that still count."""
    query = f"SELECT a.* FROM {ITEMS} JOIN answers a ON {COUNTS} WHERE id = ? ORDER BY a.number"
    return {row["person"]: _answer(row) for row in store.execute(query, (item_id,))}


def latest_of_all(store: Store) -> dict[str, dict[str, Answer]]:
    """For each item, each person's last answer to its text as it stands. Voided people are among them."""
    by_item: dict[str, dict[str, Answer]] = {}
    for row in store.execute(f"SELECT a.* FROM {ITEMS} JOIN answers a ON {_IS_CURRENT} ORDER BY a.number"):
        by_item.setdefault(row["item_id"], {})[row["person"]] = _answer(row)
    return by_item


def people(store: Store) -> list[str]:
    """All who ever answered, the adjudicator aside."""
    return store.column(
        "SELECT person FROM answers WHERE person != ? GROUP BY person ORDER BY min(number)", ADJUDICATOR
    )


def who_sent(store: Store, source: str) -> list[str]:
    return store.column("SELECT DISTINCT person FROM answers WHERE source = ?", source)


def set_needed(store: Store, needed: int, may_lower: bool) -> None:
    """Set how many answers each open item needs. Without `may_lower`, an item that needs more keeps its number."""
    with store.transaction():
        items = items_where(store, f"{IS_OPEN} AND needed {'!=' if may_lower else '<'} ?", needed)
        store.executemany("UPDATE items SET needed = ? WHERE id = ?", [(needed, item.id) for item in items])
        standing.refresh(store, [item.scene_id for item in items])


def add_answer(store: Store, item: Item, answer: Answer, skips_leave_out: bool) -> None:
    a, b = answer.labels or (None, None)
    with store.transaction():
        store.execute(
            "INSERT INTO answers (item_id, person, emotion_a, emotion_b, note, source, revision, seconds, sheet, "
            "given, leaves_out) "
            "VALUES (:id, :person, :a, :b, :note, :source, :revision, :seconds, :sheet, :given, :out)",
            dict(answer) | {"id": item.id, "a": a, "b": b, "out": skips_leave_out},
        )
        standing.refresh(store, [item.scene_id])


def counts(store: Store) -> dict[str, int]:
    return store.counts(f"SELECT item_state, count(*) FROM {ITEMS} WHERE {IN_REVIEW} GROUP BY item_state")


def asked(store: Store) -> dict[str, Labels]:
    """The emotions that each item's writer was asked for."""
    query = "SELECT items.id, positive, negative, a_is_positive FROM items JOIN scenes ON scenes.id = scene_id"
    return {
        item_id: (positive, negative) if a_is_positive else (negative, positive)
        for item_id, positive, negative, a_is_positive in store.execute(query)
    }


def moved_columns(store: Store) -> str | None:
    """A notice that the upgrade from format 1 renumbered the project's annotators, or None if it did not.

    Format 1 gave an imported set's annotators and the project's own the same numbers.
    """
    first = store.value("SELECT min(number) FROM annotators WHERE name NOT GLOB 'imported:*'")
    if first in (None, 1):
        return None
    return (
        f"Your own annotators' columns now begin at annotator_{first}_A. The lower numbers are the imported set's "
        "annotators alone."
    )


def was_lifted(store: Store, item: Item, person: str) -> bool:
    """Whether the item's scene was restored after this person's last answer to it."""
    query = """
        SELECT 1 FROM drops WHERE scene_id = ? AND NOT dropped
        AND last_answer >= (SELECT max(number) FROM answers WHERE item_id = ? AND person = ?)
    """
    return bool(store.value(query, item.scene_id, item.id, person))


def unanswered_without(store: Store, option: str) -> list[str]:
    """The versions whose items nobody has answered, and which do not offer this option."""
    query = """
        SELECT version_id FROM items WHERE id NOT IN (SELECT item_id FROM answers)
        AND NOT instr(coalesce(options, ''), json_quote(?))
    """
    return store.column(query, option)

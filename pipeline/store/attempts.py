"""Slots, and the attempts to fill them."""

import json
import sqlite3
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from typing import NamedTuple

from chiaroscuro.pipeline.records import Attempt, AttemptState, DealtWay, Outcome, Slot, Ways
from chiaroscuro.pipeline.store import posts, remembered
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Pair


class Stored(NamedTuple):
    attempt: Attempt
    state: AttemptState
    reason: str | None
    outcome: Outcome | None


class Totals(NamedTuple):
    """Over the attempts that were discarded for one reason, or that were accepted if it is None."""

    group: str | None
    reason: str | None
    attempts: int
    versions: int
    first_pass: int
    repairs: int


def next_id(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(id), 0) + 1 FROM slots"))


def save_slot(store: Store, slot: Slot) -> None:
    store.execute(
        "INSERT INTO slots VALUES (?, 'open', ?) ON CONFLICT DO UPDATE SET slot = excluded.slot",
        (slot.id, slot.model_dump_json()),
    )


def slot_by_id(store: Store, id: int) -> Slot:
    return Slot.model_validate_json(store.value("SELECT slot FROM slots WHERE id = ?", id))


def open_slot_ids(store: Store) -> list[int]:
    return store.column("SELECT id FROM slots WHERE state = 'open' ORDER BY id")


def open_slots(store: Store) -> Iterator[Slot]:
    return (slot_by_id(store, id) for id in open_slot_ids(store))


def retire(store: Store, slot: Slot) -> None:
    release_post(store, slot)
    store.execute("UPDATE slots SET state = 'retired' WHERE id = ?", (slot.id,))


def release_post(store: Store, slot: Slot) -> None:
    """Give up the slot's unfinished attempt. No scene came of its post, so that may be used again."""
    if attempt := unfinished(store, slot):
        store.execute("UPDATE attempts SET state = 'retired' WHERE id = ?", (attempt.id,))
        store.execute("UPDATE posts SET state = 'fresh' WHERE id = ? AND state = 'used'", (attempt.post.id,))


def unfinished(store: Store, slot: Slot) -> Attempt | None:
    row = store.execute("SELECT * FROM attempts WHERE slot_id = ? AND state = 'open'", (slot.id,)).fetchone()
    return _attempt(store, row, slot) if row else None


def _attempt(store: Store, row: sqlite3.Row, slot: Slot) -> Attempt:
    post = posts.by_id(store, row["post_id"])
    if row["avoid"] is None:
        return Attempt(id=row["id"], slot=slot, post=post, ways=None, format_1=True)
    ways = Ways.model_validate_json(row["ways"]) if row["ways"] else None
    return Attempt(id=row["id"], slot=slot, post=post, avoid=json.loads(row["avoid"]), ways=ways)


def paid_but_open(store: Store) -> int:
    """How many unfinished attempts have a reply in the ledger."""
    return int(store.value("SELECT count(*) FROM attempts WHERE state = 'open' AND id IN (SELECT subject FROM calls)"))


def begin(store: Store, attempt: Attempt) -> None:
    """Store an attempt with all that it is told, so that it asks the same again when it is resumed."""
    values = {
        "id": attempt.id,
        "slot_id": attempt.slot.id,
        "post_id": attempt.post.id,
        "slot": attempt.slot.model_dump_json(),
        "avoid": json.dumps(attempt.avoid),
        "ways": attempt.ways.model_dump_json() if attempt.ways else None,
    }
    with store.transaction():
        store.execute(
            "INSERT INTO attempts (id, slot_id, post_id, state, slot, avoid, ways) "
            "VALUES (:id, :slot_id, :post_id, 'open', :slot, :avoid, :ways) "
            "ON CONFLICT DO UPDATE SET state = 'open', slot_id = :slot_id, slot = :slot, avoid = :avoid, ways = :ways",
            values,
        )
        if not attempt.post.is_topic:
            store.execute("UPDATE posts SET state = 'used' WHERE id = ?", (attempt.post.id,))


def note_trial(store: Store, attempt: Attempt) -> None:
    """Note the post of an attempt that a preview or a pilot makes, which is not stored itself."""
    store.execute("INSERT OR IGNORE INTO trials VALUES (?, ?)", (attempt.id, attempt.post.id))


def dealt_ways(store: Store) -> Counter[DealtWay]:
    """How often each way was dealt, to attempts that gave a scene or still may."""
    query = """
        SELECT json_extract(ways, '$.dealt.emotion') AS emotion, json_extract(ways, '$.dealt.way') AS way, count(*)
        FROM attempts WHERE state IN ('open', 'accepted') AND way NOTNULL GROUP BY emotion, way
    """
    return Counter({DealtWay(emotion=emotion, way=way): count for emotion, way, count in store.execute(query)})


def topic_uses(store: Store) -> Counter[tuple[str, Pair]]:
    """For each topic's id and pair, the attempts that gave a scene or still may."""
    query = """
        SELECT post_id, json_extract(slot, '$.positive'), json_extract(slot, '$.negative') FROM attempts
        WHERE state IN ('open', 'accepted') AND post_id IN (SELECT id FROM posts WHERE state = 'topic')
    """
    return Counter((topic_id, (positive, negative)) for topic_id, positive, negative in store.execute(query))


def stop_showing(store: Store, erased: Collection[str]) -> None:
    """Take these ways out of what attempts are shown. An open one that showed any has its draft written again."""
    for attempt_id, stored in store.execute("SELECT id, ways FROM attempts WHERE ways LIKE '%\"used\"%'").fetchall():
        ways = Ways.model_validate_json(stored).without(erased)
        store.execute("UPDATE attempts SET ways = ? WHERE id = ?", (ways.model_dump_json(), attempt_id))

    tried = remembered.TRIED_SLOTS.get(store)
    for slot_id, trial in tried.items():
        if trial.ways:
            tried[slot_id] = trial.model_copy(update={"ways": trial.ways.without(erased)})
    remembered.TRIED_SLOTS.set(store, tried)


def finish(store: Store, attempt: Attempt, outcome: Outcome) -> None:
    first_renders = outcome.first_steps()
    valid_at_once = [step for step in first_renders if not step.violations]
    store.execute(
        "UPDATE attempts SET state = ?, reason = ?, versions = ?, first_pass = ?, repairs = ?, outcome = ?, "
        # What it was shown of other scenes' ways is needed no more.
        "ways = json_remove(ways, '$.used') WHERE id = ?",
        (
            AttemptState.DISCARDED if outcome.reason else AttemptState.ACCEPTED,
            outcome.reason,
            len(first_renders),
            len(valid_at_once),
            outcome.repairs,
            outcome.model_dump_json(exclude_defaults=True),
            attempt.id,
        ),
    )
    seen = Counter((violation.validator, violation.code) for step in outcome.steps for violation in step.violations)
    store.executemany(
        "INSERT INTO violation_counts VALUES (?, ?, ?) ON CONFLICT DO UPDATE SET count = count + excluded.count",
        [(*kind, count) for kind, count in seen.items()],
    )
    if not outcome.reason:
        store.execute("UPDATE slots SET state = 'filled' WHERE id = ?", (attempt.slot.id,))


def failed_types(store: Store, slot: Slot) -> list[str]:
    """The scenario type of each discarded attempt at this slot, oldest first."""
    query = "SELECT slot FROM attempts WHERE slot_id = ? AND state = 'discarded' ORDER BY rowid"
    return [Slot.model_validate_json(stored).scenario_type for stored in store.column(query, slot.id)]


def exists(store: Store, id: str) -> bool:
    return bool(store.value("SELECT 1 FROM attempts WHERE id = ?", id))


def has_ended(store: Store, id: str) -> bool:
    return bool(store.value("SELECT 1 FROM attempts WHERE id = ? AND state IN ('accepted', 'discarded')", id))


def free_posts(store: Store, ids: Sequence[str] | None) -> int:
    """Return the posts of these discarded attempts to the pool, or those of all. Returns how many that was."""
    query = """
        UPDATE posts SET state = iif(body = '', 'absent', 'fresh') WHERE state = 'used' AND id IN (
            SELECT post_id FROM attempts WHERE state = 'discarded' AND {}
        ) AND NOT EXISTS (SELECT 1 FROM attempts WHERE post_id = posts.id AND state IN ('open', 'accepted'))
    """
    if ids is None:
        return store.execute(query.format("TRUE")).rowcount
    return store.execute(query.format("id IN (SELECT value FROM json_each(?))"), (json.dumps(ids),)).rowcount


def totals(store: Store, by: str | None = None) -> list[Totals]:
    """Counts of the finished attempts, for the whole project or, with `by`, for each "generator" or "prompt"."""
    group = {
        "generator": "json_extract(slot, '$.generator')",
        "prompt": "json_extract(outcome, '$.prompt_hash')",
        None: "NULL",
    }[by]
    query = f"""
        SELECT {group}, reason, count(*), sum(versions), sum(first_pass), sum(repairs) FROM attempts
        WHERE state IN ('accepted', 'discarded') GROUP BY state, reason, 1
    """
    return [Totals(*row) for row in store.execute(query)]


def violation_counts(store: Store) -> dict[str, int]:
    return store.counts("SELECT validator || '/' || code, count FROM violation_counts ORDER BY count DESC")


def by_id(store: Store, id: str) -> Stored | None:
    row = store.execute("SELECT * FROM attempts WHERE id = ?", (id,)).fetchone()
    if row is None:
        return None
    attempt = _attempt(store, row, Slot.model_validate_json(row["slot"]))
    outcome = Outcome.model_validate_json(row["outcome"]) if row["outcome"] else None
    return Stored(attempt, AttemptState(row["state"]), row["reason"], outcome)


def last_with_post(store: Store, post_id: str) -> str | None:
    """The latest attempt that used a post, which goes by its id here or in its source."""
    query = """
        SELECT a.id FROM attempts a JOIN posts p ON p.id = post_id
        WHERE ? IN (p.id, external_id) ORDER BY a.rowid DESC
    """
    attempt_id: str | None = store.value(query, post_id)
    return attempt_id

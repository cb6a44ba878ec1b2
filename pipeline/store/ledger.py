"""Every reply that was bought, so that none is bought again."""

import sqlite3

from chiaroscuro.pipeline.records import Call, Reply
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record

_REPLY = "text, finish, prompt_tokens, cached_tokens, completion_tokens, cost"
_IS_TAKEN_DOWN = """
    SELECT 1 FROM posts WHERE state = 'dropped' AND id IN (
        SELECT post_id FROM attempts WHERE id = :scene_id
        UNION ALL SELECT post_id FROM trials WHERE attempt_id = :scene_id
        UNION ALL SELECT source_id FROM scenes WHERE id = :scene_id
    )
"""


class Usage(Record):
    stage: str
    model: str
    calls: int
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    # None when a price is unknown.
    cost: float | None


def find(store: Store, key: str, key_if_cut_off: str) -> Reply | None:
    """The stored answer to a request. A reply that was cut off answers only a request with the same token limit."""
    rows = store.execute(f"SELECT {_REPLY}, key FROM calls WHERE key IN (?, ?) ORDER BY key", (key, key_if_cut_off))
    for row in rows.fetchall():
        reply = _reply(row)
        # Format 1 stored a batch's cut-off reply without its limit.
        has_unknown_limit = reply.finish == "truncated" and row["key"] != key_if_cut_off
        if reply.is_answer and not has_unknown_limit:
            return reply
    return None


def _reply(row: sqlite3.Row) -> Reply:
    return Reply(**{field: row[field] for field in Reply.model_fields})


def record(store: Store, call: Call) -> None:
    """Store a reply. One about a post that was taken down is counted, but its text is not kept."""
    # A filtered reply, and in format 1 any failure, has its request's own key. It moves aside, and still counts.
    store.execute(
        "UPDATE calls SET key = key || '/failed/' || rowid WHERE key = ? AND key NOT LIKE '%/%' "
        "AND (finish IN ('rejected', 'truncated', 'filtered') OR (finish = 'stop' AND text = ''))",
        (call.key,),
    )
    store.execute(
        f"INSERT OR IGNORE INTO calls (key, subject, scene_id, stage, model, {_REPLY}) "
        f"VALUES (:key, :subject, :scene_id, :stage, :model, iif(EXISTS ({_IS_TAKEN_DOWN}), '', :text), "
        ":finish, :prompt_tokens, :cached_tokens, :completion_tokens, :cost)",
        dict(call) | dict(call.reply) | {"scene_id": call.scene_id or call.subject},
    )


def calls_for(store: Store, subject: str) -> list[Call]:
    rows = store.execute(f"SELECT key, stage, model, {_REPLY} FROM calls WHERE subject = ? ORDER BY rowid", (subject,))
    return [
        Call(key=row["key"], subject=subject, stage=row["stage"], model=row["model"], reply=_reply(row)) for row in rows
    ]


def replies_from(store: Store, post_id: str) -> list[str]:
    """The text of every reply to an attempt or a trial with this post."""
    query = """
        SELECT text FROM calls WHERE subject IN (
            SELECT id FROM attempts WHERE post_id = ? UNION ALL SELECT attempt_id FROM trials WHERE post_id = ?
        )
    """
    return store.column(query, post_id, post_id)


def has(store: Store, key: str) -> bool:
    return bool(store.value("SELECT 1 FROM calls WHERE key = ?", key))


def usage(store: Store) -> list[Usage]:
    rows = store.execute(
        "SELECT stage, model, calls, prompt_tokens, cached_tokens, completion_tokens, "
        "CASE WHEN unpriced THEN NULL ELSE cost END AS cost FROM call_totals ORDER BY rowid"
    )
    return [Usage(**row) for row in rows]

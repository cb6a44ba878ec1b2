"""Every reply that was bought, so that none is bought again."""

from chiaroscuro.pipeline.calls.request import Reply, Request
from chiaroscuro.pipeline.embedded.weights import generator_name
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record

_REPLY = "text, finish, prompt_tokens, cached_tokens, completion_tokens, cost"


class Call(Record):
    key: str
    subject: str
    stage: str
    model: str
    reply: Reply


class Usage(Record):
    stage: str
    model: str
    calls: int
    prompt_tokens: int
    cached_tokens: int
    completion_tokens: int
    # None when a price is unknown.
    cost: float | None


def call_of(request: Request, reply: Reply) -> Call:
    model = generator_name(request.model.model)
    key = request.key_if_cut_off if reply.finish == "truncated" else request.key
    return Call(key=key, subject=request.subject, stage=request.stage, model=model, reply=reply)


def find(store: Store, key: str) -> Reply | None:
    row = store.execute(f"SELECT {_REPLY} FROM calls WHERE key = ?", (key,)).fetchone()
    return Reply(**row) if row else None


def replay(store: Store, request: Request) -> Reply | None:
    return find(store, request.key) or find(store, request.key_if_cut_off)


def record(store: Store, call: Call) -> None:
    store.execute(
        f"INSERT OR IGNORE INTO calls (key, subject, stage, model, {_REPLY}) VALUES (:key, :subject, :stage, :model, "
        ":text, :finish, :prompt_tokens, :cached_tokens, :completion_tokens, :cost)",
        dict(call) | dict(call.reply),
    )


def calls_for(store: Store, subject: str) -> list[Call]:
    rows = store.execute(f"SELECT key, stage, model, {_REPLY} FROM calls WHERE subject = ? ORDER BY rowid", (subject,))
    return [
        Call(key=key, subject=subject, stage=stage, model=model, reply=Reply(**dict(zip(Reply.model_fields, reply))))  # noqa: B905
        for key, stage, model, *reply in rows
    ]


def usage(store: Store) -> list[Usage]:
    rows = store.execute(
        "SELECT stage, model, calls, prompt_tokens, cached_tokens, completion_tokens, "
        "CASE WHEN unpriced THEN NULL ELSE cost END AS cost FROM call_totals ORDER BY rowid"
    )
    return [Usage(**row) for row in rows]

"""All that the store knows about one scene."""

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.generation.records import Attempt, Outcome
from chiaroscuro.pipeline.store import attempts, ledger, review, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record, Row


class Story(Record):
    id: str
    state: str
    reason: str | None
    # An imported scene has no attempt, and a discarded attempt has no rows.
    attempt: Attempt | None
    outcome: Outcome | None
    rows: tuple[Row, ...]
    # Every answer ever given to each version in review, oldest first.
    answers: dict[str, list[review.Answer]]
    calls: tuple[ledger.Call, ...]


def story_of(store: Store, id: str) -> Story:
    id = scenes.resolve(store, id) or id
    standing = store.execute(
        "SELECT state, reason FROM scenes WHERE id = :id UNION ALL SELECT state, reason FROM attempts WHERE id = :id",
        {"id": id},
    ).fetchone()
    if standing is None:
        raise InputError(f"There is no scene '{id}' in this project. `export` lists the ids.")
    attempt, outcome = attempts.story(store, id) or (None, None)
    rows, calls = tuple(scenes.rows_of(store, id)), tuple(ledger.calls_for(store, id))
    answers = {item.version_id: review.history(store, item.id) for item in review.items(store, "scene_id = ?", id)}
    return Story(id=id, **standing, attempt=attempt, outcome=outcome, rows=rows, answers=answers, calls=calls)

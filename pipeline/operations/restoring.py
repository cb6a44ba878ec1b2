"""Bring back what a person set aside."""

from collections.abc import Sequence

from chiaroscuro.pipeline.operations.editing import require_text, versions_named
from chiaroscuro.pipeline.operations.export import refresh_export
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import attempts, decisions, scenes
from chiaroscuro.taxonomy.records import Record


class Restored(Record):
    # The scenes that came back, and those that nobody had set aside, each with its state now.
    scenes: dict[str, str]
    unchanged: dict[str, str]
    # Posts of discarded attempts that can be used again.
    posts: int


def restore(project: Project, ids: Sequence[str], reason: str, all_discarded: bool = False) -> Restored:
    """This also lifts a skip or the adjudicator's drop, and the item then waits for a ruling."""
    store = project.store
    with project.writing():
        tried = {id: attempts.last_with_post(store, id) or id for id in ids if not scenes.named_by(store, id)}
        tried = {id: own for id, own in tried.items() if attempts.has_ended(store, own)}
        rows = {row.scene_id: row for id in ids if id not in tried for row in versions_named(store, id)}
        for row in rows.values():
            require_text(row)
        aside = [id for id in rows if scenes.standing_of(store, id).state in ("dropped", "skipped", "rejected")]
        with store.transaction():
            freed = attempts.free_posts(store, None if all_discarded else list(tried.values()))
            for id in aside:
                decisions.set_dropped(store, id, False, reason)
        refresh_export(project)
    now = {id: scenes.standing_of(store, id).state for id in rows}
    return Restored(scenes={id: now.pop(id) for id in aside}, unchanged=now, posts=freed)

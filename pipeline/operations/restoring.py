"""Bring back what a person set aside."""

from collections.abc import Sequence

from chiaroscuro.pipeline.operations.editing import require_text, versions_named
from chiaroscuro.pipeline.operations.export import refresh_export
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import SceneState
from chiaroscuro.pipeline.store import attempts, decisions, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record

_SET_ASIDE_BY_A_PERSON = (SceneState.DROPPED, SceneState.SKIPPED, SceneState.REJECTED)


class Restored(Record):
    # The scenes that came back, and those that nobody had set aside, each with its state now.
    scenes: dict[str, str]
    unchanged: dict[str, str]
    # Posts of discarded attempts that can be used again.
    posts: int


def restore(project: Project, ids: Sequence[str], reason: str, all_discarded: bool = False) -> Restored:
    """Bring back dropped scenes, and free the posts of discarded attempts.

    This also lifts a skip or the adjudicator's drop, and the item then waits for a ruling.
    """
    store = project.store
    with project.writing():
        attempt_ids = []
        rows = {}
        for id in dict.fromkeys(ids):
            if attempt_id := _ended_attempt(store, id):
                attempt_ids.append(attempt_id)
            else:
                rows.update({row.scene_id: row for row in versions_named(store, id)})
        for row in rows.values():
            require_text(row)
        set_aside = [scene_id for scene_id in rows if _state(store, scene_id) in _SET_ASIDE_BY_A_PERSON]
        with store.transaction():
            freed = attempts.free_posts(store, None if all_discarded else attempt_ids)
            for scene_id in set_aside:
                decisions.set_dropped(store, scene_id, False, reason)
        refresh_export(project)
    restored = {scene_id: _state(store, scene_id) for scene_id in set_aside}
    unchanged = {scene_id: _state(store, scene_id) for scene_id in rows if scene_id not in restored}
    return Restored(scenes=restored, unchanged=unchanged, posts=freed)


def _ended_attempt(store: Store, id: str) -> str | None:
    """Return the id of the ended attempt that this id names, directly or by its post, unless it names a scene."""
    if scenes.named_by(store, id):
        return None
    attempt_id = attempts.last_with_post(store, id) or id
    return attempt_id if attempts.has_ended(store, attempt_id) else None


def _state(store: Store, scene_id: str) -> str:
    return scenes.standing_of(store, scene_id).state

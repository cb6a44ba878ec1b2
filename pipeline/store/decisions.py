"""What the validators found in a scene, and what the maintainer decided about it."""

from collections.abc import Iterable

from chiaroscuro.pipeline.store import standing
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Violation


def note_findings(store: Store, scene_id: str, violations: Iterable[Violation], own_rules: bool = False) -> None:
    """A finding is added only if it differs from the last."""
    codes = ", ".join(sorted({f"{v.validator}/{v.code}" for v in violations}))
    query = "SELECT codes, own_rules FROM findings WHERE scene_id = ? ORDER BY number DESC"
    if tuple(store.execute(query, (scene_id,)).fetchone() or ("", False)) == (codes, own_rules):
        return
    with store.transaction():
        store.execute(
            "INSERT INTO findings (scene_id, revision, codes, own_rules) SELECT scene_id, max(revisions.number), ?, ? "
            "FROM revisions JOIN versions ON versions.id = version_id WHERE scene_id = ?",
            (codes, own_rules, scene_id),
        )
        standing.refresh(store, [scene_id])


def set_dropped(store: Store, scene_id: str, dropped: bool, reason: str) -> None:
    with store.transaction():
        store.execute(
            "INSERT INTO drops (scene_id, dropped, reason, last_answer) "
            "SELECT ?, ?, ?, coalesce(max(number), 0) FROM answers",
            (scene_id, dropped, reason),
        )
        standing.refresh(store, [scene_id])


def leave_samples_behind(store: Store) -> int:
    """Once a project works from its own posts, scenes from the packaged narratives do not count. Returns how many."""
    with store.transaction():
        store.set(standing.OWN_SOURCES, True)
        ids = store.column("SELECT id FROM scenes WHERE sample")
        standing.refresh(store, ids)
    return len(ids)

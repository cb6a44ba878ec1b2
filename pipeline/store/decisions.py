"""What the validators found in a scene, and what the maintainer decided about scenes and annotators."""

from collections.abc import Iterable

from chiaroscuro.pipeline.records import Drop, GoldRule
from chiaroscuro.pipeline.store import remembered, scenes, standing
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.taxonomy.records import Violation


def note_findings(store: Store, scene_id: str, violations: Iterable[Violation], own_rules: bool = False) -> None:
    """Store what the validators found in a scene, unless they found just the same last time."""
    codes = ", ".join(sorted({f"{violation.validator}/{violation.code}" for violation in violations}))
    query = "SELECT codes, own_rules FROM findings WHERE scene_id = ? ORDER BY number DESC"
    last = store.execute(query, (scene_id,)).fetchone() or ("", False)
    if tuple(last) == (codes, own_rules):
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
        remembered.OWN_SOURCES.set(store, True)
        standing.refresh(store, store.column("SELECT id FROM scenes WHERE sample"))
    return int(store.value("SELECT count(*) FROM standing WHERE state = 'sample'"))


def set_voided(store: Store, person: str, voided: bool, reason: str) -> None:
    with store.transaction():
        store.execute("INSERT INTO voids (person, voided, reason) VALUES (?, ?, ?)", (person, voided, reason))
        standing.refresh_answered_by(store, person)


def voided(store: Store) -> dict[str, str]:
    """Those whose answers do not count, each with the reason."""
    return dict(store.execute("SELECT person, reason FROM voided"))


def adopt_gold_rule(store: Store, rule: GoldRule) -> None:
    """Derive gold by this rule from now on, and tell the user if that changes how many scenes have it."""
    if rule == standing.gold_rule(store):
        return
    before = len(scenes.gold_versions(store))
    with store.transaction():
        remembered.GOLD_RULE.set(store, rule)
        standing.refresh(store, store.column("SELECT DISTINCT scene_id FROM items"))
    after = len(scenes.gold_versions(store))
    if after != before:
        notify(f"The rule for gold has changed: the scenes with gold go from {before:,} to {after:,}.")


def drops_of(store: Store, scene_id: str) -> list[Drop]:
    query = "SELECT dropped, reason, created FROM drops WHERE scene_id = ? ORDER BY number"
    return [Drop(**row) for row in store.execute(query, (scene_id,))]

"""What counts, derived from the facts. Every function that adds a fact about a scene ends by calling `refresh`.

The rule that turns one item's answers into gold is in `gold.py`.
"""

import json
import sqlite3
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from chiaroscuro.pipeline.records import ADJUDICATOR, WORKER, GoldRule, ItemState, SceneState
from chiaroscuro.pipeline.store import gold, remembered
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Labels

# The name of an imported set's annotator begins with this.
IMPORTED = "imported:"

_SCENE = """
    SELECT imported, sample, dropped, drops.reason, codes, own_rules,
           (SELECT max(last_answer) FROM drops WHERE scene_id = s.id AND NOT dropped) AS restored_after,
           coalesce((SELECT split FROM released WHERE scene_id = s.id), given_split) AS split
    FROM scenes s
    LEFT JOIN drops ON drops.number = (SELECT max(number) FROM drops WHERE scene_id = s.id)
    LEFT JOIN findings ON findings.number = (SELECT max(number) FROM findings WHERE scene_id = s.id)
    WHERE s.id = ?
"""
_VERSIONS = """
    SELECT v.id, r.number AS revision, gold_a, gold_b, annotations, items.id AS item_id, needed,
           (SELECT max(number) FROM revisions WHERE version_id = v.id AND NOT keeps_gold) AS counts_from
    FROM versions v
    JOIN revisions r ON r.number = (SELECT max(number) FROM revisions WHERE version_id = v.id)
    LEFT JOIN items ON items.version_id = v.id
    WHERE v.scene_id = ? ORDER BY items.number, v.number
"""


class _VersionStanding(NamedTuple):
    version_id: str
    # None if the version is not in review.
    item_state: ItemState | None
    gold: Labels | None
    # The adjudicator's.
    note: str | None


def gold_rule(store: Store) -> GoldRule:
    return remembered.GOLD_RULE.get(store)


def refresh_all(store: Store) -> None:
    refresh(store, store.column("SELECT id FROM scenes"))


def refresh(store: Store, scene_ids: Iterable[str]) -> None:
    """Derive the standing of these scenes, and of their versions, anew."""
    for scene_id in scene_ids:
        _refresh_scene(store, scene_id)


def refresh_answered_by(store: Store, person: str) -> None:
    query = "SELECT DISTINCT scene_id FROM items JOIN answers ON item_id = items.id WHERE person = ?"
    refresh(store, store.column(query, person))


def refresh_worker(store: Store, name: str) -> None:
    """A worker has failed as soon as they could not pass even with every remaining check right."""
    checks = store.column("SELECT right_labels FROM checks WHERE worker = ? AND NOT practice", name)
    right_at_best = sum(2 if right_labels is None else right_labels for right_labels in checks)
    failed = right_at_best < remembered.PASS_SHARE.get(store) * 2 * len(checks)
    if store.execute("UPDATE workers SET failed = ? WHERE name = ? AND failed != ?", (failed, name, failed)).rowcount:
        refresh_answered_by(store, name)


def _refresh_scene(store: Store, scene_id: str) -> None:
    scene = store.execute(_SCENE, (scene_id,)).fetchone()
    stored_versions = store.execute(_VERSIONS, (scene_id,)).fetchall()
    versions = [_refresh_version(store, version, scene["restored_after"] or 0) for version in stored_versions]
    state, reason = _scene_state(store, scene, versions)
    store.execute(
        "INSERT OR REPLACE INTO standing VALUES (?, ?, ?, ?, ?, ?, ?)",
        (scene_id, state, reason, scene["split"], *_scene_gold(versions)),
    )


def _scene_gold(versions: Sequence[_VersionStanding]) -> tuple[str | None, str | None, str | None]:
    """The id and the two labels of the first version that has gold, which stands for the scene."""
    for version in versions:
        if version.gold:
            return version.version_id, *version.gold
    return None, None, None


def _scene_state(
    store: Store, scene: sqlite3.Row, versions: Sequence[_VersionStanding]
) -> tuple[SceneState, str | None]:
    """The scene's state with its reason. A person's decision comes before a validator's, so no recheck undoes it."""
    if scene["dropped"]:
        return SceneState.DROPPED, scene["reason"]
    if scene["sample"] and remembered.OWN_SOURCES.get(store):
        return SceneState.SAMPLE, None
    for version in versions:
        if version.item_state == ItemState.DROPPED:
            return SceneState.REJECTED, version.note

    has_gold = any(version.gold for version in versions)
    item_states = {version.item_state for version in versions if version.item_state}
    if item_states == {ItemState.SKIPPED} and not has_gold:
        return SceneState.SKIPPED, None

    faults = scene["codes"] or None
    # People's labels are worth more than a packaged rule that came after them, but not than the project's own rule.
    is_excused = scene["imported"] or (has_gold and not scene["own_rules"])
    if faults and not is_excused:
        return SceneState.INVALID, faults
    return SceneState.ACCEPTED, faults


def _refresh_version(store: Store, version: sqlite3.Row, restored_after: int) -> _VersionStanding:
    votes: dict[str, gold.Vote] = {}
    ruling = item_state = gold_labels = None
    if version["item_id"]:
        votes = _votes(store, version, restored_after)
        ruling = votes.pop(ADJUDICATOR, None)
        item_state, gold_labels = gold.decide(list(votes.values()), ruling, version["needed"], gold_rule(store))

    # Gold that a file brought holds until review here gives other gold, or drops the version.
    if not gold_labels and version["gold_a"] and item_state != ItemState.DROPPED:
        gold_labels = (version["gold_a"], version["gold_b"])

    gold_a, gold_b = gold_labels or (None, None)
    annotations = json.dumps(_labels_by_annotator(store, version, votes))
    store.execute(
        "INSERT OR REPLACE INTO version_standing VALUES (?, ?, ?, ?, ?, ?, ?)",
        (version["id"], version["revision"], version["counts_from"], item_state, gold_a, gold_b, annotations),
    )
    return _VersionStanding(version["id"], item_state, gold_labels, ruling.note if ruling else None)


def _votes(store: Store, version: sqlite3.Row, restored_after: int) -> dict[str, gold.Vote]:
    """Each person's latest answer. Voided people's answers do not count, nor do answers to an earlier text."""
    answers = store.execute(
        "SELECT number, person, emotion_a, emotion_b, note, leaves_out FROM answers "
        "WHERE item_id = ? AND revision >= ? AND person NOT IN (SELECT person FROM voided) ORDER BY number",
        (version["item_id"], version["counts_from"]),
    )
    return {answer["person"]: _as_vote(answer, restored_after) for answer in answers}


def _as_vote(answer: sqlite3.Row, restored_after: int) -> gold.Vote:
    if answer["emotion_a"]:
        return gold.Vote((answer["emotion_a"], answer["emotion_b"]), answer["note"], sets_aside=False)
    if answer["person"].startswith(WORKER):
        return gold.Vote(None, answer["note"], sets_aside=False, hands_on=True)
    takes_scene_out = answer["leaves_out"] or answer["person"] == ADJUDICATOR
    was_lifted = answer["number"] <= restored_after
    return gold.Vote(None, answer["note"], sets_aside=takes_scene_out and not was_lifted)


def _labels_by_annotator(store: Store, version: sqlite3.Row, votes: Mapping[str, gold.Vote]) -> dict[int, Labels]:
    """The labels of an imported set's annotators and of the project's own, by their numbers."""
    by_name = {f"{IMPORTED}{number}": labels for number, labels in json.loads(version["annotations"]).items()}
    by_name |= {name: vote.labels for name, vote in votes.items() if vote.labels}
    return {number_of(store, name): labels for name, labels in by_name.items()}


def number_of(store: Store, annotator: str) -> int:
    """The number that stands for a person in exports and releases. It never changes."""
    store.execute("INSERT OR IGNORE INTO annotators (name) VALUES (?)", (annotator,))
    return int(store.value("SELECT number FROM annotators WHERE name = ?", annotator))

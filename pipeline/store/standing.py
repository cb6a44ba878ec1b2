"""What counts, derived from the facts. Every function that adds a fact about a scene ends by calling `refresh`."""

import json
import sqlite3
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from chiaroscuro.pipeline.records import ADJUDICATOR, GoldRule
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Labels

OWN_SOURCES = "own_sources"
IMPORTED = "imported:"
GOLD_RULE = "gold_rule"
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


class Vote(NamedTuple):
    """A person's latest answer to a text that still counts."""

    labels: Labels | None
    note: str
    # A skip or a ruling that takes the scene out, and that no restoration has lifted.
    sets_aside: bool


class _Verdict(NamedTuple):
    version_id: str
    item_state: str | None
    gold: Labels | None
    note: str | None


def gold_rule(store: Store) -> GoldRule:
    return GoldRule(**store.get(GOLD_RULE, {}))


def refresh_all(store: Store) -> None:
    refresh(store, store.column("SELECT id FROM scenes"))


def refresh(store: Store, scene_ids: Iterable[str]) -> None:
    for id in scene_ids:
        scene = store.execute(_SCENE, (id,)).fetchone()
        versions = store.execute(_VERSIONS, (id,)).fetchall()
        verdicts = [_refresh_version(store, version, scene["restored_after"] or 0) for version in versions]
        state, reason = _scene_state(scene, verdicts, bool(scene["sample"] and store.get(OWN_SOURCES)))
        gold = next(((one.version_id, *one.gold) for one in verdicts if one.gold), (None,) * 3)
        store.execute(
            "INSERT OR REPLACE INTO standing VALUES (?, ?, ?, ?, ?, ?, ?)", (id, state, reason, scene["split"], *gold)
        )


def _scene_state(scene: sqlite3.Row, verdicts: Sequence[_Verdict], outgrown: bool) -> tuple[str, str | None]:
    """What a person decided comes before what a validator found, so that no recheck undoes it."""
    has_gold, codes = any(one.gold for one in verdicts), scene["codes"] or None
    if scene["dropped"]:
        return "dropped", scene["reason"]
    if outgrown:
        return "sample", None
    if rejected := [one for one in verdicts if one.item_state == "dropped"]:
        return "rejected", rejected[0].note
    if {one.item_state for one in verdicts} - {None} == {"skipped"} and not has_gold:
        return "skipped", None
    # People's labels are worth more than a packaged rule that came after them.
    if codes and not scene["imported"] and (scene["own_rules"] or not has_gold):
        return "invalid", codes
    return "accepted", codes


def _item_state(votes: dict[str, Vote], ruling: Vote | None, needed: int, rule: GoldRule) -> tuple[str, Labels | None]:
    given = {vote.labels for vote in votes.values()}
    if ruling and (ruling.labels or ruling.sets_aside):
        return "ruled" if ruling.labels else "dropped", ruling.labels
    if any(vote.sets_aside for vote in votes.values()):
        return "skipped", None
    if len(votes) < needed:
        return "waiting", None
    if len(given) == 1 and None not in given:
        return "agreed", given.pop()
    if rule.majority or (rule.tiebreak and len(votes) > needed):
        labelled = [vote.labels for vote in votes.values() if vote.labels]
        a, b = ([x for x, n in Counter(own[side] for own in labelled).items() if 2 * n > len(votes)] for side in (0, 1))
        if a and b:
            return "majority", (a[0], b[0])
    return "tiebreak" if rule.tiebreak and len(votes) == needed else "disputed", None


def _refresh_version(store: Store, version: sqlite3.Row, restored_after: int) -> _Verdict:
    votes = _votes(store, version, restored_after) if version["item_id"] else {}
    ruling = votes.pop(ADJUDICATOR, None)
    state, gold = (
        _item_state(votes, ruling, version["needed"], gold_rule(store)) if version["item_id"] else (None, None)
    )
    if not gold and version["gold_a"] and state != "dropped":
        gold = version["gold_a"], version["gold_b"]
    labels = {f"{IMPORTED}{number}": own for number, own in json.loads(version["annotations"]).items()}
    labels |= {name: vote.labels for name, vote in votes.items() if vote.labels}
    numbered = json.dumps({number_of(store, name): own for name, own in labels.items()})
    store.execute(
        "INSERT OR REPLACE INTO version_standing VALUES (?, ?, ?, ?, ?, ?, ?)",
        (version["id"], version["revision"], version["counts_from"], state, *(gold or (None, None)), numbered),
    )
    return _Verdict(version["id"], state, gold, ruling.note if ruling else None)


def _votes(store: Store, version: sqlite3.Row, restored_after: int) -> dict[str, Vote]:
    rows = store.execute(
        "SELECT number, person, emotion_a, emotion_b, note, leaves_out FROM answers "
        "WHERE item_id = ? AND revision >= ? AND person NOT IN (SELECT person FROM withdrawn) ORDER BY number",
        (version["item_id"], version["counts_from"]),
    )
    return {
        who: Vote((a, b) if a else None, note, not a and number > restored_after and (leaves_out or who == ADJUDICATOR))
        for number, who, a, b, note, leaves_out in rows
    }


def number_of(store: Store, annotator: str) -> int:
    """The number that stands for a person in exports and releases. It never changes."""
    store.execute("INSERT OR IGNORE INTO annotators (name) VALUES (?)", (annotator,))
    return int(store.value("SELECT number FROM annotators WHERE name = ?", annotator))

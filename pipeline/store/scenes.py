"""Scenes and their versions."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby

from chiaroscuro.pipeline.plan.slot import Factors
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Pair, Provenance, Row, Scene, Version

_ROWS = """
    SELECT v.id, v.scene_id, v.judge, v.gold_a, v.gold_b, v.annotations, v.version,
           s.split, s.scenario_type, s.source_id, s.generator, s.prompt_hash
    FROM scenes s JOIN versions v ON v.scene_id = s.id
"""


def add(
    store: Store,
    rows: Sequence[Row],
    taxonomy: Taxonomy,
    positive_first: bool | None,
    named: bool | None,
    imported: bool = False,
) -> None:
    # Imported here because it needs NumPy, which `status` should not wait for.
    from chiaroscuro.pipeline.store.bands import index_version

    first = rows[0]
    asked = taxonomy.pair(first.version.asked or first.version.gold)
    assert asked
    gold = next((taxonomy.pair(row.version.gold) for row in rows if row.version.gold), None) or (None, None)
    a_is_positive = (first.version.asked or first.version.gold) == asked
    store.execute(
        "INSERT INTO scenes (id, state, imported, positive, negative, gold_positive, gold_negative, a_is_positive, "
        "positive_first, named, split, scenario_type, source_id, generator, prompt_hash) "
        "VALUES (?, 'accepted', ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (first.scene_id, imported, *asked, *gold, a_is_positive, positive_first, named, first.split, *_origin(first)),
    )
    for row in rows:
        stored = row.version.model_dump_json(exclude={"agents": {"__all__": {"gold"}}})
        cursor = store.execute(
            "INSERT INTO versions (id, scene_id, mode, judge, annotations, version, gold_a, gold_b) "
            "VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            (row.id, row.scene_id, row.version.mode, row.judge, json.dumps(row.annotations), stored, *_golds(row)),
        )
        index_version(store, cursor.lastrowid or 0, row.version)


def set_state(store: Store, scene_id: str, state: str, reason: str | None = None) -> None:
    store.execute("UPDATE scenes SET state = ?, reason = ? WHERE id = ?", (state, reason, scene_id))


def set_aside(store: Store) -> dict[str, int]:
    return store.counts("SELECT state, count(*) FROM scenes WHERE state != 'accepted' GROUP BY state")


def resolve(store: Store, id: str) -> str | None:
    """The scene that a scene's or a version's id names."""
    found: str | None = store.value("SELECT scene_id FROM versions WHERE id = ? OR scene_id = ?", id, id)
    return found


def rows(store: Store, state: str = "accepted") -> Iterator[Row]:
    return map(_row, store.execute(f"{_ROWS} WHERE s.state = ? ORDER BY s.number, v.number", (state,)))


def rows_with_a_split(store: Store) -> Iterator[Row]:
    """In any state, since what was once released stays out there."""
    return map(_row, store.execute(f"{_ROWS} WHERE s.split NOTNULL ORDER BY s.number, v.number"))


def rows_of(store: Store, scene_id: str) -> list[Row]:
    return [_row(row) for row in store.execute(f"{_ROWS} WHERE s.id = ? ORDER BY v.number", (scene_id,))]


def row_by_id(store: Store, version_id: str) -> Row:
    return _row(store.execute(f"{_ROWS} WHERE v.id = ?", (version_id,)).fetchone())


def accepted(store: Store) -> Iterator[Scene]:
    for scene_id, group in groupby(rows(store), lambda row: row.scene_id):
        own = list(group)
        yield Scene(id=scene_id, versions=tuple(row.version for row in own), provenance=own[0].provenance)


def factors(store: Store) -> list[Factors]:
    """What each accepted scene counts toward: its gold once it has any, and until then what was asked for."""

    @cache  # Scenes share few distinct values, so a large project takes little memory.
    def shared(p: str, n: str, kind: str | None, a: int, first: int | None, named: int | None, by: str) -> Factors:
        layout = None if first is None else (bool(a), bool(first))
        return Factors((p, n), kind, layout, None if named is None else bool(named), by)

    query = """
        SELECT coalesce(gold_positive, positive), coalesce(gold_negative, negative), scenario_type,
               a_is_positive, positive_first, named, generator
        FROM scenes WHERE state = 'accepted' ORDER BY number
    """
    return [shared(*row) for row in store.execute(query)]


def asked_and_gold(store: Store) -> Iterator[tuple[Pair, Pair]]:
    """For our own scenes only: another generator's relabelling says little about ours."""
    query = "SELECT positive, negative, gold_positive, gold_negative FROM scenes WHERE gold_positive NOTNULL"
    return (((a, b), (c, d)) for a, b, c, d in store.execute(f"{query} AND NOT imported"))


def _origin(row: Row) -> tuple[str | None, ...]:
    origin = row.provenance
    return origin.scenario_type, origin.source_id, origin.generator, origin.prompt_hash


def _golds(row: Row) -> tuple[str | None, str | None]:
    return row.version.gold or (None, None)


def _row(stored: sqlite3.Row) -> Row:
    version = json.loads(stored["version"])
    version["agents"][0]["gold"], version["agents"][1]["gold"] = stored["gold_a"], stored["gold_b"]
    return Row(
        id=stored["id"],
        scene_id=stored["scene_id"],
        version=Version.model_validate(version),
        provenance=Provenance(**{field: stored[field] for field in Provenance.model_fields}),
        split=stored["split"],
        judge=stored["judge"],
        annotations=json.loads(stored["annotations"]),
    )

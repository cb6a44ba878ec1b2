"""Scenes, and the text of their versions."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from functools import cache
from itertools import groupby
from typing import NamedTuple

from chiaroscuro.pipeline.records import Factors, Revision
from chiaroscuro.pipeline.store import posts, standing
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Labels, Pair, Provenance, Row, Scene, Version

SCENES = "scenes s JOIN standing ON standing.scene_id = s.id"
_ROWS = f"""
    SELECT v.id, v.scene_id, v.judge, now.gold_a, now.gold_b, now.annotations, r.version,
           split, scenario_type, source_id, generator, prompt_hash
    FROM {SCENES} JOIN versions v ON v.scene_id = s.id
    JOIN version_standing now ON now.version_id = v.id JOIN revisions r ON r.number = now.revision
"""


class Standing(NamedTuple):
    state: str
    reason: str | None
    imported: bool
    a_is_positive: bool


def add(
    store: Store,
    rows: Sequence[Row],
    taxonomy: Taxonomy,
    positive_first: bool | None,
    named: bool | None,
    imported: bool = False,
) -> None:
    first = rows[0]
    labels = first.version.asked or first.version.gold
    asked = taxonomy.pair(labels)
    assert asked
    sample = not imported and store.value("SELECT sample FROM posts WHERE id = ?", first.provenance.source_id)
    own = (first.scene_id, imported, sample, *asked, labels == asked, positive_first, named, first.split)
    store.execute(
        "INSERT INTO scenes (id, imported, sample, positive, negative, a_is_positive, positive_first, named, "
        "given_split, scenario_type, source_id, generator, prompt_hash) VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        (*own, *dict(first.provenance).values()),
    )
    for row in rows:
        store.execute(
            "INSERT INTO versions (id, scene_id, mode, judge) VALUES (?, ?, ?, ?)",
            (row.id, row.scene_id, row.version.mode, row.judge),
        )
        add_revision(store, row, "imported" if imported else "built")
    standing.refresh(store, [first.scene_id])


def add_revision(store: Store, row: Row, reason: str, keeps_gold: bool = False) -> None:
    """The row's gold and annotators' labels are stored as ones that a file brought."""
    # Imported here because it needs NumPy, which `status` should not wait for.
    from chiaroscuro.pipeline.store.bands import index_version

    text = row.version.model_dump_json(exclude={"agents": {"__all__": {"gold"}}})
    brought = (*(row.version.gold or (None, None)), json.dumps(row.annotations, sort_keys=True))
    store.execute(
        "INSERT INTO revisions (version_id, version, gold_a, gold_b, annotations, keeps_gold, reason) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        (row.id, text, *brought, keeps_gold, reason),
    )
    index_version(store, store.value("SELECT number FROM versions WHERE id = ?", row.id), row.version)


def resolve(store: Store, id: str) -> str | None:
    """The scene that a scene's, a version's or a review item's id names."""
    query = (
        "SELECT scene_id FROM versions WHERE id = ? OR scene_id = ? UNION ALL SELECT scene_id FROM items WHERE id = ?"
    )
    found: str | None = store.value(query, id, id, id.lower())
    return found


def named_by(store: Store, id: str) -> list[Row]:
    """The versions that any id names: a version's, a review item's, a scene's or a post's."""
    if version_id := store.value("SELECT version_id FROM items WHERE id = ?", id.lower()):
        return [row_by_id(store, version_id)]
    if scene_id := resolve(store, id):
        own = rows_of(store, scene_id)
        return [row for row in own if row.id == id] or own
    return [row for post in posts.named(store, id) for scene in of_post(store, post) for row in rows_of(store, scene)]


def as_brought(store: Store, row: Row) -> Row:
    """With only the gold and the annotators' labels that came from a file, as a new revision would keep them."""
    query = "SELECT version, gold_a, gold_b, annotations FROM revisions WHERE number = ?"
    text, a, b, annotations = store.execute(query, (revision_of(store, row.id),)).fetchone()
    labels = {int(number): tuple(own) for number, own in json.loads(annotations).items()}
    return row.model_copy(update={"version": version_of(text, (a, b)), "annotations": labels})


def brought_gold(store: Store, version_id: str) -> list[Labels]:
    query = "SELECT gold_a, gold_b FROM revisions WHERE version_id = ? AND gold_a NOTNULL"
    return [(a, b) for a, b in store.execute(query, (version_id,))]


def revise(store: Store, row: Row, reason: str, keeps_gold: bool, positive_first: bool | None) -> None:
    add_revision(store, row, reason, keeps_gold)
    store.execute("UPDATE scenes SET positive_first = ? WHERE id = ?", (positive_first, row.scene_id))
    store.execute(
        "UPDATE scenes SET given_split = ? WHERE id = ? AND ? IS NOT (SELECT split FROM standing WHERE scene_id = id)",
        (row.split, row.scene_id, row.split),
    )
    standing.refresh(store, [row.scene_id])


def revised_since(store: Store, revision: int) -> dict[str, list[tuple[str, int, str]]]:
    """For each scene, the version, number and reason of its later revisions. A version's first is not among them."""
    query = """
        SELECT scene_id, version_id, r.number, reason FROM revisions r JOIN versions ON id = version_id
        WHERE r.number > ? AND r.number > (SELECT min(number) FROM revisions WHERE version_id = id) ORDER BY r.number
    """
    found: dict[str, list[tuple[str, int, str]]] = {}
    for scene_id, version_id, number, reason in store.execute(query, (revision,)):
        found.setdefault(scene_id, []).append((version_id, number, reason))
    return found


def last_revision(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(number), 0) FROM revisions"))


def with_given_split(store: Store) -> set[str]:
    return set(store.column("SELECT id FROM scenes WHERE given_split NOTNULL"))


def standing_of(store: Store, scene_id: str) -> Standing:
    query = f"SELECT state, reason, imported, a_is_positive FROM {SCENES} WHERE id = ?"
    return Standing(*store.execute(query, (scene_id,)).fetchone())


def revision_of(store: Store, version_id: str) -> int:
    return int(store.value("SELECT revision FROM version_standing WHERE version_id = ?", version_id))


def revisions_of(store: Store, version_id: str) -> list[Revision]:
    query = "SELECT number, version, keeps_gold, reason, created FROM revisions WHERE version_id = ? ORDER BY number"
    return [
        Revision(number=number, version=version_of(text), keeps_gold=keeps_gold, reason=reason, created=created)
        for number, text, keeps_gold, reason, created in store.execute(query, (version_id,))
    ]


def ids(store: Store, *states: str) -> list[str]:
    query = f"SELECT id FROM {SCENES} WHERE state IN (SELECT value FROM json_each(?)) ORDER BY number"
    return store.column(query, json.dumps(states))


def imported_ids(store: Store) -> set[str]:
    return set(store.column("SELECT id FROM scenes WHERE imported"))


def first_id(store: Store) -> str:
    return str(store.value("SELECT id FROM scenes ORDER BY number"))


def of_post(store: Store, post_id: str) -> list[str]:
    return store.column("SELECT id FROM scenes WHERE source_id = ? ORDER BY number", post_id)


def gold_versions(store: Store) -> dict[str, str]:
    """For each accepted scene with gold, the version that stands for it: the first that got any."""
    return dict(
        store.execute("SELECT scene_id, gold_version FROM standing WHERE state = 'accepted' AND gold_a NOTNULL")
    )


def set_aside(store: Store) -> dict[str, int]:
    return store.counts("SELECT state, count(*) FROM standing WHERE state != 'accepted' GROUP BY state")


def ever_labelled(store: Store, gold: bool) -> int:
    return int(store.value("SELECT count(*) FROM standing WHERE gold_a NOTNULL OR NOT ?", gold))


def extent(store: Store) -> tuple[int, bool, bool]:
    """What a table of the scenes needs columns for: how many annotators, whether any gold, whether any split."""
    return (
        store.value("SELECT count(*) FROM annotators"),
        bool(store.value("SELECT 1 FROM standing WHERE gold_a NOTNULL")),
        bool(store.value("SELECT 1 FROM standing WHERE split NOTNULL")),
    )


def rows(store: Store, state: str = "accepted") -> Iterator[Row]:
    return map(_row, store.execute(f"{_ROWS} WHERE state = ? ORDER BY s.number, v.number", (state,)))


def rows_with_a_split(store: Store) -> Iterator[Row]:
    """In any state, since what was once released stays out there."""
    return map(_row, store.execute(f"{_ROWS} WHERE split NOTNULL ORDER BY s.number, v.number"))


def rows_of(store: Store, scene_id: str) -> list[Row]:
    return [_row(row) for row in store.execute(f"{_ROWS} WHERE s.id = ? ORDER BY v.number", (scene_id,))]


def row_by_id(store: Store, version_id: str) -> Row:
    return _row(store.execute(f"{_ROWS} WHERE v.id = ?", (version_id,)).fetchone())


def accepted(store: Store) -> Iterator[Scene]:
    return _scenes(rows(store))


def latest(store: Store, count: int) -> Iterator[Scene]:
    """The accepted ones among the last `count`."""
    query = f"{_ROWS} WHERE state = 'accepted' AND s.number > (SELECT max(number) FROM scenes) - ?"
    return _scenes(map(_row, store.execute(f"{query} ORDER BY s.number, v.number", (count,))))


def counts_by(store: Store, by: str) -> dict[str | None, tuple[int, int, int]]:
    """For each generator or prompt: its accepted scenes, those with gold, and those whose gold is as was asked."""
    query = f"""
        SELECT {"generator" if by == "generator" else "prompt_hash"}, count(*), count(gold_a),
               count(nullif(positive IN (gold_a, gold_b) AND negative IN (gold_a, gold_b), 0))
        FROM {SCENES} WHERE state = 'accepted' GROUP BY 1
    """
    return {group: (count, gold, same) for group, count, gold, same in store.execute(query)}


def _scenes(rows: Iterator[Row]) -> Iterator[Scene]:
    for scene_id, group in groupby(rows, lambda row: row.scene_id):
        own = list(group)
        yield Scene(id=scene_id, versions=tuple(row.version for row in own), provenance=own[0].provenance)


def factors(store: Store, taxonomy: Taxonomy, samples: bool = True) -> list[Factors]:
    """What each accepted scene counts toward: its gold once it has any, and until then what was asked for."""

    @cache  # Scenes share few distinct values, so a large project takes little memory.
    def shared(x: str, y: str, kind: str | None, a: int, first: int | None, named: int | None, by: str) -> Factors:
        layout = None if first is None else (bool(a), bool(first))
        return Factors(taxonomy.pair((x, y)) or (x, y), kind, layout, None if named is None else bool(named), by)

    query = f"""
        SELECT coalesce(gold_a, positive), coalesce(gold_b, negative), scenario_type,
               a_is_positive, positive_first, named, generator
        FROM {SCENES} WHERE state = 'accepted' AND (? OR NOT sample) ORDER BY number
    """
    return [shared(*row) for row in store.execute(query, (samples,))]


def asked_and_gold(store: Store) -> Iterator[tuple[Pair, Pair]]:
    """For our own scenes only: another generator's relabelling says little about ours."""
    query = (
        f"SELECT positive, negative, gold_a, gold_b, a_is_positive FROM {SCENES} WHERE gold_a NOTNULL AND NOT imported"
    )
    return (((p, n), (a, b) if a_is_positive else (b, a)) for p, n, a, b, a_is_positive in store.execute(query))


def version_of(text: str, gold: Labels | tuple[None, None] = (None, None)) -> Version:
    version = json.loads(text)
    version["agents"][0]["gold"], version["agents"][1]["gold"] = gold
    return Version.model_validate(version)


def _row(stored: sqlite3.Row) -> Row:
    return Row(
        id=stored["id"],
        scene_id=stored["scene_id"],
        version=version_of(stored["version"], (stored["gold_a"], stored["gold_b"])),
        provenance=Provenance(**{field: stored[field] for field in Provenance.model_fields}),
        split=stored["split"],
        judge=stored["judge"],
        annotations=json.loads(stored["annotations"]),
    )


def flagged(store: Store) -> int:
    """Scenes that count although they fail a validator."""
    return int(store.value("SELECT count(*) FROM standing WHERE state = 'accepted' AND reason != ''"))

"""Scenes, and the text of their versions."""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Sequence
from itertools import groupby
from typing import NamedTuple

from chiaroscuro.pipeline.records import Revision, SceneState
from chiaroscuro.pipeline.store import posts, standing
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Labels, Provenance, Row, Scene, Version

SCENES = "scenes s JOIN standing ON standing.scene_id = s.id"
_ROWS = f"""
    SELECT v.id, v.scene_id, v.judge, now.gold_a, now.gold_b, now.annotations, r.version,
           split, scenario_type, source_id, generator, prompt_hash, topic
    FROM {SCENES} JOIN versions v ON v.scene_id = s.id
    JOIN version_standing now ON now.version_id = v.id JOIN revisions r ON r.number = now.revision
"""


class Standing(NamedTuple):
    state: SceneState
    reason: str | None
    imported: bool
    a_is_positive: bool


class Edit(NamedTuple):
    """Any revision of a version but its first."""

    version_id: str
    revision: int
    reason: str


def add(
    store: Store,
    rows: Sequence[Row],
    taxonomy: Taxonomy,
    positive_first: bool | None,
    named: bool | None,
    imported: bool = False,
) -> None:
    """Store a new scene. `rows` are its versions."""
    first = rows[0]
    labels = first.version.asked or first.version.gold
    pair = taxonomy.pair(labels)
    assert pair
    from_sample = store.value("SELECT sample FROM posts WHERE id = ?", first.provenance.source_id)
    scene = {
        "id": first.scene_id,
        "imported": imported,
        "sample": bool(from_sample) and not imported,
        "positive": pair[0],
        "negative": pair[1],
        "a_is_positive": labels == pair,
        "positive_first": positive_first,
        "named": named,
        "given_split": first.split,
        **dict(first.provenance),
    }
    placeholders = ", ".join(f":{column}" for column in scene)
    store.execute(f"INSERT INTO scenes ({', '.join(scene)}) VALUES ({placeholders})", scene)
    for row in rows:
        store.execute(
            "INSERT INTO versions (id, scene_id, mode, judge) VALUES (?, ?, ?, ?)",
            (row.id, row.scene_id, row.version.mode, row.judge),
        )
        add_revision(store, row, "imported" if imported else "built")
    standing.refresh(store, [first.scene_id])


def add_revision(store: Store, row: Row, reason: str, keeps_gold: bool = False) -> None:
    """Store a version's new text. Any gold and annotators' labels in the row count as brought by a file."""
    # Imported here because it needs NumPy, which `status` should not wait for.
    from chiaroscuro.pipeline.store.bands import index_version

    text = row.version.model_dump_json(exclude={"agents": {"__all__": {"gold"}}, "contrast": True})
    gold_a, gold_b = row.version.gold or (None, None)
    annotations = json.dumps(row.annotations, sort_keys=True)
    store.execute(
        "INSERT INTO revisions (version_id, version, gold_a, gold_b, annotations, keeps_gold, reason) "
        "VALUES (?, ?, ?, ?, ?, ?, ?)",
        (row.id, text, gold_a, gold_b, annotations, keeps_gold, reason),
    )
    index_version(store, store.value("SELECT number FROM versions WHERE id = ?", row.id), row.version)


def resolve(store: Store, id: str) -> str | None:
    """The scene that a scene's, a version's or a review item's id names."""
    query = (
        "SELECT scene_id FROM versions WHERE id = ? OR scene_id = ? UNION ALL SELECT scene_id FROM items WHERE id = ?"
    )
    scene_id: str | None = store.value(query, id, id, id.lower())
    return scene_id


def named_by(store: Store, id: str) -> list[Row]:
    """The versions that any id names: a version's, a review item's, a scene's or a post's."""
    if version_id := store.value("SELECT version_id FROM items WHERE id = ?", id.lower()):
        return [row_by_id(store, version_id)]
    if scene_id := resolve(store, id):
        versions = rows_of(store, scene_id)
        the_named_version = [row for row in versions if row.id == id]
        return the_named_version or versions
    from_the_post = []
    for post_id in posts.named(store, id):
        for scene_id in of_post(store, post_id):
            from_the_post += rows_of(store, scene_id)
    return from_the_post


def as_brought(store: Store, row: Row) -> Row:
    """The row with only the gold and the annotators' labels that came from a file, and none from review here."""
    query = "SELECT version, gold_a, gold_b, annotations FROM revisions WHERE number = ?"
    text, gold_a, gold_b, annotations = store.execute(query, (revision_of(store, row.id),)).fetchone()
    by_annotator = {int(number): tuple(labels) for number, labels in json.loads(annotations).items()}
    return row.model_copy(update={"version": version_of(text, (gold_a, gold_b)), "annotations": by_annotator})


def brought_gold(store: Store, version_id: str) -> list[Labels]:
    query = "SELECT gold_a, gold_b FROM revisions WHERE version_id = ? AND gold_a NOTNULL"
    return [(a, b) for a, b in store.execute(query, (version_id,))]


def revise(store: Store, row: Row, reason: str, keeps_gold: bool, positive_first: bool | None) -> None:
    add_revision(store, row, reason, keeps_gold)
    store.execute("UPDATE scenes SET positive_first = ? WHERE id = ?", (positive_first, row.scene_id))
    if row.split != store.value("SELECT split FROM standing WHERE scene_id = ?", row.scene_id):
        store.execute("UPDATE scenes SET given_split = ? WHERE id = ?", (row.split, row.scene_id))
    standing.refresh(store, [row.scene_id])


def revised_since(store: Store, revision: int) -> dict[str, list[Edit]]:
    """For each scene, the edits that were made after the revision with this number."""
    query = """
        SELECT scene_id, version_id, r.number, reason FROM revisions r JOIN versions ON id = version_id
        WHERE r.number > ? AND r.number > (SELECT min(number) FROM revisions WHERE version_id = id) ORDER BY r.number
    """
    edits: dict[str, list[Edit]] = {}
    for scene_id, version_id, number, reason in store.execute(query, (revision,)):
        edits.setdefault(scene_id, []).append(Edit(version_id, number, reason))
    return edits


def last_revision(store: Store) -> int:
    return int(store.value("SELECT coalesce(max(number), 0) FROM revisions"))


def with_given_split(store: Store) -> set[str]:
    return set(store.column("SELECT id FROM scenes WHERE given_split NOTNULL"))


def set_split(store: Store, scene_id: str, split: str | None) -> None:
    """Give a scene a split. One that was released keeps the split that it had there."""
    store.execute("UPDATE scenes SET given_split = ? WHERE id = ?", (split, scene_id))
    standing.refresh(store, [scene_id])


def note_as_published(store: Store, row: Row, is_hidden: bool) -> None:
    """Keep the letters that a scene came with, unless it has some, and whether its labels were hidden there."""
    options = json.dumps(row.options) if len(row.options) == 2 else None
    store.execute(
        "UPDATE scenes SET given_options = coalesce(given_options, ?), given_hidden = max(given_hidden, ?) "
        "WHERE id = ?",
        (options, is_hidden, row.scene_id),
    )


def given_options(store: Store) -> dict[str, tuple[dict[str, str], ...]]:
    """For each scene that came with lettered options, those of A and those of B."""
    rows = store.execute("SELECT id, given_options FROM scenes WHERE given_options NOTNULL")
    return {scene_id: tuple(json.loads(options)) for scene_id, options in rows}


def came_hidden(store: Store) -> set[str]:
    """The scenes that came from a release which hid their labels."""
    return set(store.column("SELECT id FROM scenes WHERE given_hidden"))


def standing_of(store: Store, scene_id: str) -> Standing:
    query = f"SELECT state, reason, imported, a_is_positive FROM {SCENES} WHERE id = ?"
    state, reason, imported, a_is_positive = store.execute(query, (scene_id,)).fetchone()
    return Standing(SceneState(state), reason, imported, a_is_positive)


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
    """For each accepted scene with gold, the version that stands for it: of those with gold, the first in review."""
    return dict(
        store.execute("SELECT scene_id, gold_version FROM standing WHERE state = 'accepted' AND gold_a NOTNULL")
    )


def rows(store: Store, state: str = SceneState.ACCEPTED) -> Iterator[Row]:
    return map(_row, store.execute(f"{_ROWS} WHERE state = ? ORDER BY s.number, v.number", (state,)))


def rows_with_a_split(store: Store) -> Iterator[Row]:
    """The rows of scenes that have a split. They may be in any state, since what was once released stays out there."""
    return map(_row, store.execute(f"{_ROWS} WHERE split NOTNULL ORDER BY s.number, v.number"))


def rows_of(store: Store, scene_id: str) -> list[Row]:
    return [_row(row) for row in store.execute(f"{_ROWS} WHERE s.id = ? ORDER BY v.number", (scene_id,))]


def row_by_id(store: Store, version_id: str) -> Row:
    return _row(store.execute(f"{_ROWS} WHERE v.id = ?", (version_id,)).fetchone())


def accepted(store: Store) -> Iterator[Scene]:
    return _scenes(rows(store))


def latest(store: Store, count: int) -> Iterator[Scene]:
    """The accepted scenes among the last `count` that were stored."""
    query = f"{_ROWS} WHERE state = 'accepted' AND s.number > (SELECT max(number) FROM scenes) - ?"
    return _scenes(map(_row, store.execute(f"{query} ORDER BY s.number, v.number", (count,))))


def _scenes(rows: Iterator[Row]) -> Iterator[Scene]:
    for scene_id, group in groupby(rows, lambda row: row.scene_id):
        scene_rows = list(group)
        versions = tuple(row.version for row in scene_rows)
        yield Scene(id=scene_id, versions=versions, provenance=scene_rows[0].provenance)


def version_of(text: str, gold: Labels | tuple[None, None] = (None, None)) -> Version:
    version = json.loads(text)
    for agent, label in zip(version["agents"], gold, strict=True):
        agent["gold"] = label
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


def last_changed_on(store: Store, version_ids: Iterable[str]) -> str | None:
    """The day on which the last of these versions was written, edited or labelled, if the store has kept a time."""
    query = """
        SELECT date(max(created)) FROM (
            SELECT version_id, created FROM revisions
            UNION ALL SELECT version_id, answers.created FROM answers JOIN items ON items.id = item_id
        ) WHERE version_id IN (SELECT value FROM json_each(?))
    """
    day: str | None = store.value(query, json.dumps(list(version_ids)))
    return day

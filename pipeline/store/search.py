"""All that `find` looks at, in one pass."""

import json
from collections.abc import Iterator
from typing import NamedTuple

from chiaroscuro.pipeline.store.database import Store


class Searchable(NamedTuple):
    id: str
    scene_id: str
    sentence: str
    role_a: str | None
    role_b: str | None
    way_a: str | None
    way_b: str | None
    state: str
    item_state: str | None
    has_gold: bool
    split: str | None
    generator: str | None
    prompt_hash: str | None
    violations: list[str]
    notes: list[str]


def versions(store: Store) -> Iterator[Searchable]:
    query = """
        SELECT v.id, v.scene_id, json_extract(version, '$.sentence'), json_extract(version, '$.agents[0].role'),
               json_extract(version, '$.agents[1].role'), json_extract(version, '$.agents[0].way'),
               json_extract(version, '$.agents[1].way'), state, item_state, now.gold_a NOTNULL, split, generator,
               prompt_hash, (SELECT codes FROM findings WHERE scene_id = s.id ORDER BY number DESC),
               (SELECT json_group_array(DISTINCT note) FROM items JOIN answers a ON item_id = items.id
                WHERE items.version_id = v.id AND note != '' AND a.revision >= counts_from)
        FROM scenes s JOIN standing ON standing.scene_id = s.id JOIN versions v ON v.scene_id = s.id
        JOIN version_standing now ON now.version_id = v.id JOIN revisions r ON r.number = now.revision
        ORDER BY s.number, v.number
    """
    for *plain_columns, codes, notes in store.execute(query):
        violations = codes.split(", ") if codes else []
        yield Searchable._make([*plain_columns, violations, json.loads(notes)])

"""Who has which review items, and the links that let them in."""

import json
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

from chiaroscuro.pipeline.records import Item
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.review import IN_REVIEW, items_where
from chiaroscuro.pipeline.store.scenes import SCENES

_TRAITS = "s.id, positive, negative, a_is_positive, positive_first, scenario_type"


class Traits(NamedTuple):
    """What the modes in review are to be even over."""

    scene_id: str
    positive: str
    negative: str
    a_is_positive: bool
    positive_first: bool | None
    scenario_type: str | None


def scenes_not_in_review(store: Store) -> list[Traits]:
    query = f"""
        SELECT {_TRAITS} FROM {SCENES} WHERE state = 'accepted' AND gold_a ISNULL
        AND id NOT IN (SELECT scene_id FROM items) ORDER BY number
    """
    return [Traits(*row) for row in store.execute(query)]


def modes_in_review(store: Store) -> list[tuple[Traits, str]]:
    query = f"SELECT {_TRAITS}, mode FROM items JOIN versions v ON v.id = version_id JOIN scenes s ON s.id = v.scene_id"
    return [(Traits(*traits), mode) for *traits, mode in store.execute(query)]


def version_in_mode(store: Store, scene_id: str, mode: str) -> str:
    """Or else the scene's first."""
    return str(store.value("SELECT id FROM versions WHERE scene_id = ? ORDER BY mode IS NOT ?, number", scene_id, mode))


def versions_not_in_review(store: Store) -> list[tuple[str, str]]:
    query = """
        SELECT scene_id, id FROM versions JOIN standing USING (scene_id) JOIN version_standing now ON version_id = id
        WHERE state = 'accepted' AND now.gold_a ISNULL AND item_state ISNULL ORDER BY number
    """
    return [(scene_id, id) for scene_id, id in store.execute(query)]


def take_back(store: Store, staying: Sequence[str]) -> None:
    """Free what someone who is not among these left unanswered."""
    store.execute(
        "DELETE FROM assignments WHERE annotator NOT IN (SELECT value FROM json_each(?)) "
        "AND NOT EXISTS (SELECT 1 FROM answers WHERE answers.item_id = assignments.item_id AND person = annotator)",
        (json.dumps(staying),),
    )


def loads(store: Store) -> dict[str, int]:
    return store.counts("SELECT annotator, count(*) FROM assignments GROUP BY annotator")


def understaffed(store: Store) -> list[Item]:
    held = "SELECT count(*) FROM assignments WHERE item_id = items.id"
    return items_where(store, f"item_state = 'waiting' AND needed > ({held}) AND {IN_REVIEW}")


def holders(store: Store, item_id: str) -> list[str]:
    return store.column("SELECT annotator FROM assignments WHERE item_id = ?", item_id)


def add(store: Store, items_and_people: Iterable[tuple[str, str]]) -> None:
    store.executemany("INSERT INTO assignments VALUES (?, ?)", items_and_people)


def add_links(store: Store, person_by_hash: Mapping[str, str], revoke_old: bool) -> None:
    with store.transaction():
        store.execute("DELETE FROM links WHERE ?", (revoke_old,))
        store.executemany("INSERT INTO links VALUES (?, ?)", person_by_hash.items())


def person_with_link(store: Store, hash: str) -> str | None:
    found: str | None = store.value("SELECT person FROM links WHERE hash = ?", hash)
    return found

"""Who has which review items, and the links that let them in."""

import json
import time
from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import NamedTuple

from chiaroscuro.pipeline.records import ADJUDICATOR, WORKER, ItemState
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.review import COUNTS, IS_OPEN, ITEMS
from chiaroscuro.pipeline.store.scenes import SCENES

# After this long, an item that was shown is taken to have been left.
ON_SCREEN_SECONDS = 30 * 60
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
    """The id of the scene's version in this mode. An imported scene may have none, and then its first is given."""
    return str(store.value("SELECT id FROM versions WHERE scene_id = ? ORDER BY mode IS NOT ?, number", scene_id, mode))


def versions_not_in_review(store: Store) -> list[tuple[str, str]]:
    """The scene's id and its own, for each version of an accepted scene that has no gold and no review item."""
    query = """
        SELECT scene_id, id FROM versions JOIN standing USING (scene_id) JOIN version_standing now ON version_id = id
        WHERE state = 'accepted' AND now.gold_a ISNULL AND item_state ISNULL ORDER BY number
    """
    return [(scene_id, id) for scene_id, id in store.execute(query)]


class Staffing(NamedTuple):
    """An item that still needs answers. Voided people are not counted."""

    item_id: str
    wanted: int
    answered: set[str]
    # Those who have it and have yet to answer.
    holding: list[str]
    # Those who are looking at it on the page. It is not taken from them.
    looking: set[str]

    @property
    def lacking(self) -> int:
        return self.wanted - len(self.answered) - len(self.holding)


def open_items(store: Store) -> list[Staffing]:
    query = f"""
        SELECT id, iif(item_state = 'tiebreak', needed + 1, needed),
               (SELECT json_group_array(json_array(a.number, person, emotion_a)) FROM answers a WHERE {COUNTS}),
               (SELECT json_group_array(annotator) FROM assignments
                WHERE item_id = items.id AND annotator NOT IN (SELECT person FROM voided))
        FROM {ITEMS} WHERE {IS_OPEN} ORDER BY number
    """
    looking = _looking(store)
    items = []
    for id, votes_needed, answers, holders in store.execute(query):
        last_label = {person: label for _, person, label in sorted(json.loads(answers)) if person != ADJUDICATOR}
        handed_on = sum(1 for person, label in last_label.items() if person.startswith(WORKER) and not label)
        holding = [name for name in json.loads(holders) if name not in last_label]
        items.append(Staffing(id, votes_needed + handed_on, set(last_label), holding, looking[id]))
    return items


def note_shown(store: Store, person: str, item_id: str) -> None:
    store.execute("INSERT OR REPLACE INTO on_screen VALUES (?, ?, ?)", (person, item_id, time.time()))


def seconds_on_screen(store: Store, person: str, item_id: str) -> float | None:
    since = store.value("SELECT since FROM on_screen WHERE person = ? AND item_id = ?", person, item_id)
    return None if since is None else max(time.time() - float(since), 0)


def _looking(store: Store) -> dict[str, set[str]]:
    people_by_item = defaultdict(set)
    query = "SELECT item_id, person FROM on_screen WHERE since > ?"
    for item_id, person in store.execute(query, (time.time() - ON_SCREEN_SECONDS,)):
        people_by_item[item_id].add(person)
    return people_by_item


def unanswered(store: Store) -> list[tuple[str, str, ItemState]]:
    """The item, the person and the item's state, for all that is assigned and not answered."""
    query = """
        SELECT id, annotator, item_state FROM assignments JOIN items ON id = item_id
        JOIN version_standing USING (version_id) WHERE NOT EXISTS (
            SELECT 1 FROM answers a WHERE a.item_id = id AND person = annotator AND a.revision >= counts_from
        )
    """
    return [(id, person, ItemState(state)) for id, person, state in store.execute(query)]


def remove(store: Store, items_and_people: Iterable[tuple[str, str]]) -> None:
    store.executemany("DELETE FROM assignments WHERE item_id = ? AND annotator = ?", items_and_people)


def loads(store: Store) -> dict[str, int]:
    """How many items each person has been given."""
    return store.counts("SELECT annotator, count(*) FROM assignments GROUP BY annotator")


def add(store: Store, items_and_people: Iterable[tuple[str, str]]) -> None:
    store.executemany("INSERT OR IGNORE INTO assignments VALUES (?, ?)", items_and_people)


def add_links(store: Store, person_by_hash: Mapping[str, str], revoke_old: bool) -> None:
    with store.transaction():
        if revoke_old:
            store.execute("DELETE FROM links")
        store.executemany("INSERT INTO links VALUES (?, ?)", person_by_hash.items())


def remove_links(store: Store, people: Iterable[str]) -> None:
    store.executemany("DELETE FROM links WHERE person = ?", [(person,) for person in people])


def person_with_link(store: Store, hash: str) -> str | None:
    person: str | None = store.value("SELECT person FROM links WHERE hash = ?", hash)
    return person

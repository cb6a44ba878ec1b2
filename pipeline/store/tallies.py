"""Count the scenes, for the quotas and for reports."""

import sqlite3
from collections.abc import Iterator
from typing import NamedTuple

from chiaroscuro.pipeline.records import Factors
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.scenes import SCENES
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Pair


class Yield(NamedTuple):
    """What one generator, or one set of prompts, has given."""

    scenes: int = 0
    with_gold: int = 0
    gold_as_asked: int = 0


def set_aside(store: Store) -> dict[str, int]:
    return store.counts("SELECT state, count(*) FROM standing WHERE state != 'accepted' GROUP BY state")


def flagged(store: Store) -> int:
    """How many scenes count although they fail a validator."""
    return int(store.value("SELECT count(*) FROM standing WHERE state = 'accepted' AND reason != ''"))


def ever_labelled(store: Store, gold: bool) -> int:
    """How many scenes, in any state, have gold. If `gold` is false the emotions asked for will do, which all have."""
    condition = "gold_a NOTNULL" if gold else "TRUE"
    return int(store.value(f"SELECT count(*) FROM standing WHERE {condition}"))


def extent(store: Store) -> tuple[int, bool, bool]:
    """What a table of the scenes needs columns for: how many annotators, whether any gold, whether any split."""
    return (
        store.value("SELECT count(*) FROM annotators"),
        bool(store.value("SELECT 1 FROM standing WHERE gold_a NOTNULL")),
        bool(store.value("SELECT 1 FROM standing WHERE split NOTNULL")),
    )


def counts_by(store: Store, by: str) -> dict[str | None, Yield]:
    """The accepted scenes of each "generator", or of each "prompt"."""
    column = "generator" if by == "generator" else "prompt_hash"
    query = f"""
        SELECT {column}, count(*), count(gold_a),
               count(*) FILTER (WHERE positive IN (gold_a, gold_b) AND negative IN (gold_a, gold_b))
        FROM {SCENES} WHERE state = 'accepted' GROUP BY {column}
    """
    return {group: Yield(*counts) for group, *counts in store.execute(query)}


def factors(store: Store, taxonomy: Taxonomy, samples: bool = True) -> list[Factors]:
    """What each accepted scene counts toward: its gold once it has any, and until then what was asked for."""
    query = f"""
        SELECT coalesce(gold_a, positive) AS first_label, coalesce(gold_b, negative) AS second_label,
               scenario_type, a_is_positive, positive_first, named, generator,
               imported, imported AND given_split NOTNULL AS came_with_a_split
        FROM {SCENES} WHERE state = 'accepted' AND (? OR NOT sample) ORDER BY number
    """
    # Scenes have few distinct values. With one record for each, a large project takes little memory.
    distinct: dict[sqlite3.Row, Factors] = {}
    of_scenes = []
    for scene in store.execute(query, (samples,)):
        if scene not in distinct:
            distinct[scene] = _factors_of(scene, taxonomy)
        of_scenes.append(distinct[scene])
    return of_scenes


def _factors_of(scene: sqlite3.Row, taxonomy: Taxonomy) -> Factors:
    labels = (scene["first_label"], scene["second_label"])
    layout = None
    if scene["positive_first"] is not None:
        layout = (bool(scene["a_is_positive"]), bool(scene["positive_first"]))
    named = None if scene["named"] is None else bool(scene["named"])
    return Factors(
        pair=taxonomy.pair(labels) or labels,
        scenario_type=scene["scenario_type"],
        layout=layout,
        named=named,
        generator=scene["generator"],
        imported=bool(scene["imported"]),
        came_with_a_split=bool(scene["came_with_a_split"]),
    )


def asked_and_gold(store: Store) -> Iterator[tuple[Pair, Pair]]:
    """The pair that was asked for and the gold pair, of each scene that was built here and has gold."""
    query = (
        f"SELECT positive, negative, gold_a, gold_b, a_is_positive FROM {SCENES} WHERE gold_a NOTNULL AND NOT imported"
    )
    for positive, negative, gold_a, gold_b, a_is_positive in store.execute(query):
        gold = (gold_a, gold_b) if a_is_positive else (gold_b, gold_a)
        yield (positive, negative), gold

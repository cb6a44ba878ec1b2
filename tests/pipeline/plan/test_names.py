"""Names are used evenly, and a name's public rows tell nothing about its hidden ones."""

from collections import Counter
from itertools import islice

import pytest

from chiaroscuro.pipeline.plan.balance import new_name_pairs
from chiaroscuro.pipeline.project import Project


def two_turns(space, **settings):
    """Return the pairs in which the names are first used, and the next two hundred."""
    space.configure(**settings)
    space.build(1)
    project = Project.open(space.project)
    every_pair = list(islice(new_name_pairs(project), 1000))
    project.store.close()
    seen = set()
    for place, pair in enumerate(every_pair):
        if seen.issuperset(pair):
            return every_pair[:place], every_pair[place : place + 200]
        seen.update(pair)
    pytest.fail("No name was used again.")


def test_a_name_changes_valence_and_its_new_partner_tells_nothing_of_the_plans_order(space):
    first_turn, second_turn = two_turns(space)
    assert {positive for positive, _ in first_turn}.isdisjoint(positive for positive, _ in second_turn)
    place_of = {name: place for place, pair in enumerate(first_turn) for name in pair}
    known = [pair for pair in second_turn if place_of.keys() >= set(pair)]
    distances = Counter(place_of[second] - place_of[first] for first, second in known)
    assert max(distances.values()) < 10


def test_in_a_mixed_set_a_names_last_use_tells_nothing_of_its_next(space):
    first_turn, second_turn = two_turns(space, weights={"contrasts": {"opposite": 2, "same": 1, "unaffected": 1}})
    were_first = {name for name, _ in first_turn}
    first_again = sum(1 for name, _ in second_turn if name in were_first)
    assert 75 < first_again < 125

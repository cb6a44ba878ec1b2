"""Whether a scene counts, and how answers become gold."""

import pytest

from annotating import answer_all
from balance import pair_of
from support import read_csv, write_csv


def test_a_scene_that_was_skipped_while_invalid_stays_out(space):
    space.build(4)
    sheet, _ = space.run("review", "export", "--json").json["files"]
    space.configure(leakage={"add": ["the"]})
    space.run("validate", expect=1)
    space.run("review", "import", write_csv(sheet, [read_csv(sheet)[0] | {"skip": "unclear"}]))
    space.configure()
    space.run("validate")
    assert space.status()["set_aside"] == {"skipped": 1}


@pytest.mark.slow
@pytest.mark.parametrize(
    ("review", "rounds"),
    [
        ({"per_item": 3}, [{"disputed": 6}]),
        ({"per_item": 3, "rule": "majority"}, [{"majority": 6}]),
        ({"rule": "majority"}, [{"agreed": 2, "disputed": 4}]),
        ({"tiebreak": True}, [{"agreed": 2, "tiebreak": 4}, {"agreed": 2, "majority": 4}]),
    ],
)
def test_rules_for_gold(space, review, rounds):
    space.configure(review={"annotators": ["ana", "ben", "cy"], **review})
    space.build(6)
    for expected in rounds:
        answer_all(space, careless=["cy"])
        assert space.status()["review"] == expected
    assert all(pair_of(row, "human_gold") == pair_of(row) for row in space.rows() if row["human_gold_a"])

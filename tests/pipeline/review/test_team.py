"""A team that changes, and the voiding of an annotator."""

from pathlib import Path

import pytest

from annotating import answer_all, items_left
from balance import pair_of
from support import write_csv

pytestmark = pytest.mark.slow


def test_a_team_that_changes_shares_the_work_and_says_what_is_lacking(space, sheets):
    assert (
        "1 answer has a note"
        in space.run("review", "import", write_csv("a.csv", [sheets["ana"][0] | {"note": "odd"}])).out
    )
    assert "ana: odd" in space.run("review", "status").out
    assert "are stale" in space.run("review", "export", "--annotators", "ana,ben,cy").err
    assert items_left(space) == {"ana": 5, "ben": 5, "cy": 5}
    space.run("review", "export", "--per-item", 3)
    assert items_left(space) == {"ana": 7, "ben": 8, "cy": 8}
    alone = space.run("review", "export", "--annotators", "ana").err
    assert "8 items lack another annotator" in alone
    assert "ben.csv is stale: 8 blank rows" in alone
    space.build(10)
    answer_all(space)
    assert space.status()["with_gold"] == 0


def test_after_a_void_the_gold_is_as_if_that_person_had_never_come(space):
    space.build(90)
    answer_all(space, "--annotators", "ana,ben,cy", careless=["cy"])
    status = space.run("review", "status", "--json").json
    assert {name: person["flagged"] for name, person in status["annotators"].items()} == {
        "ana": False,
        "ben": False,
        "cy": True,
    }
    assert status["annotators"]["cy"]["agreement"] == 0.5
    assert space.run("review", "void", "cy", "--reason", "guesses", "--json").json["items"] == {
        "agreed": 30,
        "waiting": 60,
    }
    assert space.run("review", "void", "cy", "--undo", "--json").json["items"] == status["items"]
    assert set(items_left(space).values()) == {0}
    space.run("review", "void", "CY", "--reason", "guesses")
    answer_all(space)
    gold = [row for row in space.rows() if row["human_gold_a"]]
    assert [pair_of(row, "human_gold") for row in gold] == [pair_of(row) for row in gold]
    agreement = space.run("review", "agreement", "--json").json
    assert (len(gold), agreement["annotators"], agreement["kappa_positive"]) == (90, 2, 1)
    assert any("cy:" in space.run("show", row["id"]).out for row in gold[:9])


def test_the_newest_word_on_the_team_holds_across_restarts(space):
    def team(*flags):
        return sorted(Path(file).stem for file in space.run("review", "export", "--json", *flags).json["files"])

    space.configure(review={"annotators": ["ana", "ben"]})
    space.build(3)
    assert team() == ["ana", "ben"]
    assert team("--annotators", "ana,cleo") == ["ana", "cleo"]
    assert team() == ["ana", "cleo"]
    space.configure(review={"annotators": ["ana", "dora"]})
    assert team() == ["ana", "dora"]


def test_every_command_follows_a_new_rule_for_gold_at_once(space):
    review = {"annotators": ["ana", "ben", "cleo"], "per_item": 3}
    space.configure(review=review)
    space.build(5)
    answer_all(space, careless=["cleo"])
    assert space.status()["with_gold"] == 0
    space.configure(review=review | {"rule": "majority"})
    assert space.status()["with_gold"] == 5
    assert space.run("release", "--dry-run", "--json").json["scenes"] == 5


def test_status_follows_a_new_size_in_the_settings(space):
    space.configure(scenes=3)
    space.build(4)
    assert space.status()["target"] == 4
    space.configure(scenes=6)
    assert space.status()["target"] == 6

"""Whether two names are one person."""

import sqlite3
from pathlib import Path

import pytest

from annotating import answer_all, items_left
from support import hand_in


def test_a_name_in_other_case_is_the_same_person(space, sheets):
    hand_in(space, "ana", sheets["ana"])
    assert [
        Path(file).name for file in space.run("review", "export", "--annotators", "Ana,Ben", "--json").json["files"]
    ] == ["ben.csv"]
    assert hand_in(space, "again", sheets["ana"], "--annotator", "ANA").json["rows"] == {"unchanged": 8}
    assert items_left(space) == {"ana": 0, "ben": 8}


@pytest.mark.slow
@pytest.mark.parametrize("name", ["anna", "Aná", "ana.silva", "ben"])
def test_one_sheet_never_counts_as_two_people(space, sheets, name):
    hand_in(space, "ana", sheets["ana"])
    assert "ana" in hand_in(space, "ana", sheets["ana"], "--annotator", name, expect=2).err
    assert space.status()["with_gold"] == 0


def test_alike_names_are_two_people_once_both_were_named(space, sheets):
    hand_in(space, "ana", sheets["ana"])
    assert "name both once" in space.run("review", "export", "--annotators", "anna,ben", expect=2).err
    space.run("review", "export", "--annotators", "ana,anna")
    answer_all(space, "--annotators", "anna,ben")
    assert "may be one person" not in space.run("review", "status").out
    assert space.status()["with_gold"] == 8


@pytest.mark.slow
@pytest.mark.parametrize("second_name", ["Ana", "anna", "label-studio-1"])
def test_two_stored_names_of_one_person_are_warned_of_and_can_be_voided(space, sheets, second_name):
    for name, lines in sheets.items():
        hand_in(space, name, lines)
    with sqlite3.connect(space.project / "store.sqlite") as store:
        store.execute("UPDATE answers SET person = ? WHERE person = 'ben'", (second_name,))
    assert all("may be one person" in space.run(*command).out for command in (["status"], ["review", "status"]))
    assert space.run("review", "void", second_name, "--reason", "the same person", "--json").json["lost_gold"] == 8
    assert "may be one person" not in space.run("status").out

"""Who the annotators are, whose word counts, and how answers become gold."""

import json
import random
import sqlite3
from collections import Counter
from itertools import combinations
from pathlib import Path

import pytest

from chiaroscuro.pipeline.review.flagging import clearly_worse

from balance import NEGATIVE, POSITIVE, pair_of
from serving import call, serving
from support import another, hand_in, read_csv, write_csv


def left(space):
    return {name: own["left"] for name, own in space.run("review", "status", "--json").json["annotators"].items()}


def answer_all(space, *flags, careless=()):
    """Everyone fills in their sheet: as was asked, or else with another emotion for A."""
    asked = {row["sentence"]: row for row in space.rows()}
    for file in space.run("review", "export", "--json", *flags).json["files"]:
        lines = [
            line | {f"emotion_{s}": asked[line["sentence"]][f"generation_emotion_{s}"] for s in "ab"}
            for line in read_csv(file)
        ]
        lines = [line | {"emotion_a": another(line)} if line["annotator"] in careless else line for line in lines]
        space.run("review", "import", write_csv(file, lines))


def test_a_name_in_other_case_is_the_same_person(space, sheets):
    hand_in(space, "ana", sheets["ana"])
    assert [
        Path(file).name for file in space.run("review", "export", "--annotators", "Ana,Ben", "--json").json["files"]
    ] == ["ben.csv"]
    assert hand_in(space, "again", sheets["ana"], "--annotator", "ANA").json["rows"] == {"unchanged": 8}
    assert left(space) == {"ana": 0, "ben": 8}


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


@pytest.mark.parametrize("twin", ["Ana", "anna", "label-studio-1"])
def test_twins_that_are_stored_already_are_warned_of_and_can_be_voided(space, sheets, twin):
    for name, lines in sheets.items():
        hand_in(space, name, lines)
    with sqlite3.connect(space.project / "store.sqlite") as store:
        store.execute("UPDATE answers SET person = ? WHERE person = 'ben'", (twin,))
    assert all("may be one person" in space.run(*command).out for command in (["status"], ["review", "status"]))
    assert space.run("review", "void", twin, "--reason", "twin", "--json").json["lost_gold"] == 8
    assert "may be one person" not in space.run("status").out


def studio_export(space, line, *annotations):
    def annotation(user, day, emotion_a):
        labels = {"emotion_a": emotion_a, "emotion_b": line["emotion_b"]}
        result = [{"from_name": name, "value": {"choices": [label]}} for name, label in labels.items()]
        return {"completed_by": user, "updated_at": f"2026-01-0{day}T10:00:00Z", "result": result, "lead_time": 7.5}

    data = {"item_id": line["id"], "assigned_to": line["annotator"], "sentence": line["sentence"]}
    file = space.folder / "export.json"
    file.write_text(json.dumps([{"data": data, "annotations": [annotation(*own) for own in annotations]}]))
    return file


def label_of(space, line):
    return next(row["annotator_1_A"] for row in space.rows() if row["sentence"] == line["sentence"])


def test_a_label_studio_user_stays_who_they_were_and_their_later_annotation_counts(space, sheets):
    line = sheets["ana"][0]
    first, second = (1, 1, line["emotion_a"]), (1, 2, another(line))
    space.run("review", "import", studio_export(space, line, second, first))
    assert label_of(space, line) == another(line)
    assert space.run("review", "import", studio_export(space, line, first), "--json").json["rows"] == {"outdated": 1}
    shared = studio_export(space, line, second, (2, 3, another(line)))
    assert "--user 2=NAME" in space.run("review", "import", shared, expect=2).err
    assert "was 'ana'" in space.run("review", "import", shared, "--user", "1=ben", expect=2).err
    assert space.run("review", "import", shared, "--user", "2=ben", "--json").json["items"]["agreed"] == 1
    assert space.run("review", "import", shared, "--json").json["rows"] == {"unchanged": 2}
    as_ben = studio_export(space, sheets["ben"][1], (1, 4, sheets["ben"][1]["emotion_a"]))
    assert "was ana in other tasks" in space.run("review", "import", as_ben, expect=2).err
    assert space.run("review", "status", "--json").json["annotators"]["ana"]["seconds"] == 7.5


def test_an_old_sheet_saved_again_keeps_a_later_correction(space, sheets):
    first, second, *_ = sheets["ana"]
    hand_in(space, "ana", [first])
    with serving(space) as links:
        call(links["ana"], f"items/{first['id']}", {"labels": [another(first), first["emotion_b"]]})
    assert hand_in(space, "ana", [first]).json["rows"] == {"outdated": 1}
    result = hand_in(space, "ana", [first, second])
    assert (result.json["rows"], label_of(space, first)) == ({"outdated": 1, "new": 1}, another(first))
    assert f"{first['id']} stays {another(first)}" in result.err
    hand_in(space, "ana", [first], "--overwrite")
    assert label_of(space, first) == first["emotion_a"]


@pytest.mark.parametrize("mistaken", ["ana", "other"])
def test_the_original_undoes_a_mistake_and_each_change_is_named(space, sheets, mistaken):
    first = sheets["ana"][0]
    hand_in(space, "ana", [first])
    assert f"changes from {first['emotion_a']}" in hand_in(space, mistaken, [first | {"emotion_a": another(first)}]).err
    assert f"changes from {another(first)}" in hand_in(space, "ana", [first]).err
    (history,) = space.run("show", first["id"], "--json").json["answers"].values()
    assert [entry["labels"][0] for entry in history] == [first["emotion_a"], another(first), first["emotion_a"]]


def test_importing_a_whole_folder_again_changes_nothing(space, sheets):
    first = sheets["ana"][0]
    hand_in(space, "b", [first])
    hand_in(space, "a", [first | {"emotion_a": another(first)}])
    assert space.run("review", "import", "a.csv", "b.csv", "--json").json["changes"] == []
    assert hand_in(space, "b", [first], delimiter=";").json["rows"] == {"outdated": 1}


def test_a_team_that_changes_shares_the_work_and_says_what_is_lacking(space, sheets):
    assert (
        "1 answer has a note"
        in space.run("review", "import", write_csv("a.csv", [sheets["ana"][0] | {"note": "odd"}])).out
    )
    assert "ana: odd" in space.run("review", "status").out
    assert "are stale" in space.run("review", "export", "--annotators", "ana,ben,cy").err
    assert left(space) == {"ana": 5, "ben": 5, "cy": 5}
    space.run("review", "export", "--per-item", 3)
    assert left(space) == {"ana": 7, "ben": 8, "cy": 8}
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
    assert {name: own["flagged"] for name, own in status["annotators"].items()} == {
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
    assert set(left(space).values()) == {0}
    space.run("review", "void", "CY", "--reason", "guesses")
    answer_all(space)
    gold = [row for row in space.rows() if row["human_gold_a"]]
    assert [pair_of(row, "human_gold") for row in gold] == [pair_of(row) for row in gold]
    agreement = space.run("review", "agreement", "--json").json
    assert (len(gold), agreement["annotators"], agreement["kappa_positive"]) == (90, 2, 1)
    assert any("cy:" in space.run("show", row["id"]).out for row in gold[:9])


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


def simulated_flags(seed, guessing, accuracy):
    """60 items for each person, two people to an item. Some items are hard for everyone."""
    rng, given, asked = random.Random(seed), [], []
    for pair in [*combinations(guessing, 2)] * (60 // (len(guessing) - 1)):
        truth, chance = (rng.choice(POSITIVE), rng.choice(NEGATIVE)), accuracy + rng.choice([-0.1, 0.1])
        given.append({})
        asked.append(truth if rng.random() < 0.7 else (rng.choice(POSITIVE), rng.choice(NEGATIVE)))
        for name in pair:
            guesses = rng.random() < guessing[name]
            given[-1][name] = tuple(
                rng.choice(own) if guesses else label if rng.random() < chance else rng.choice(sorted({*own} - {label}))
                for label, own in zip(truth, (POSITIVE, NEGATIVE), strict=True)
            )
    return clearly_worse(given, asked)


@pytest.mark.parametrize(("others", "accuracy"), [("ab", 0.9), ("ab", 0.8), ("abcd", 0.8)])
def test_a_guesser_is_flagged_and_a_careful_annotator_is_not(others, accuracy):
    careful = dict.fromkeys(others, 0)
    runs = Counter(name for seed in range(200) for name in simulated_flags(seed, careful | {"z": 0.7}, accuracy))
    assert runs.pop("z") >= 190, runs
    assert runs.total() < 10
    assert sum(bool(simulated_flags(seed, careful | {"z": 0}, accuracy)) for seed in range(200)) < 10


def test_of_two_people_neither_is_flagged():
    assert not any(simulated_flags(seed, {"a": 0, "z": 0.7}, 0.9) for seed in range(20))

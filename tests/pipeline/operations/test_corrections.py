"""`edit --from` takes what its user changed since the export, and nothing else."""

import random

import pytest

from balance import NEGATIVE, POSITIVE
from simulated_replies import synthetic_rows
from support import annotate, read_csv, run, write_csv, write_jsonl


def exported(space, name="all.csv"):
    space.run("export", "--out", name)
    return read_csv(name)


def hand_back(space, lines, expect=0):
    return space.run("edit", "--from", write_csv("back.csv", lines), "--reason", "read", "--json", expect=expect).json


def another(label):
    emotions = POSITIVE if label in POSITIVE else NEGATIVE
    return emotions[emotions.index(label) - 1]


def again(line):
    return line | {"sentence": line["sentence"][:-1] + " again."}


@pytest.mark.slow
@pytest.mark.parametrize("has_stamps", [True, False])
def test_an_old_export_does_not_undo_later_rulings(space, has_stamps):
    space.build(5)
    annotate(space)
    old = exported(space)
    ruled = [line | {"human_gold_a": another(line["human_gold_a"])} for line in old if line["human_gold_a"]]
    assert hand_back(space, ruled)["rows"] == {"edited": 5}
    rows = space.rows()
    if not has_stamps:
        old = [{name: value for name, value in line.items() if name != "as_exported"} for line in old]
    assert hand_back(space, old)["rows"] == {"outdated": 5, "unchanged": 5}
    assert space.rows() == rows


def test_a_row_changes_only_what_its_user_changed_and_a_conflict_is_named(space):
    space.build(2)
    first, second, *_ = exported(space)
    for line in (first, second):
        space.run("edit", line["id"], "--sentence", line["sentence"][:-1] + " today.", "--reason", "later")
    result = hand_back(space, [first | {"cause_effect_relation": "One event does both."}, again(second)], expect=2)
    assert [list(edit["changes"]) for edit in result["edits"]] == [["cause_effect_relation"]]
    assert "The conflict is in sentence" in result["problems"][0]
    assert all(row["sentence"].endswith(" today.") for row in space.rows()[:2])


def test_one_export_can_be_corrected_twice_and_its_first_state_changes_nothing_afterwards(space):
    space.build(1)
    line = exported(space)[0]
    assert hand_back(space, [again(line)])["rows"] == {"edited": 1}
    assert hand_back(space, [again(again(line))])["rows"] == {"edited": 1}
    assert hand_back(space, [again(line)])["rows"] == {"outdated": 1}
    assert space.rows()[0]["sentence"].endswith(" again again.")


def test_a_blank_sentence_changes_nothing(space):
    space.build(1)
    first, second = exported(space)
    assert hand_back(space, [first | {"sentence": ""}, again(second)])["rows"] == {"unchanged": 1, "edited": 1}


@pytest.mark.parametrize(
    ("change", "reason"),
    [
        (lambda row: {"split": "test"}, "rows_disagree"),
        (lambda row: swapped(row, "generation_emotion"), "rows_disagree"),
        (lambda row: swapped(row, "human_gold"), "bad_labels"),
    ],
)
def test_import_names_a_scene_that_is_at_odds_with_itself(space, change, reason):
    rng = random.Random(0)
    first, second = synthetic_rows(0, rng)
    rows = [first, second | change(second), *synthetic_rows(1, rng)]
    result = space.run("import", write_jsonl(space.folder / "rows.jsonl", rows), "--json")
    assert list(result.json["dropped"]) == [reason]
    assert "Skipped" in result.err


def swapped(row, column):
    return {f"{column}_a": row["generation_emotion_b"], f"{column}_b": row["generation_emotion_a"]}


def test_validate_checks_gold_too(tmp_path):
    row = synthetic_rows(0, random.Random(0))[0]
    rows = [row | {"human_gold_a": "joy", "human_gold_b": "pride"}, row | {"id": "b"} | swapped(row, "human_gold")]
    reports = run("validate", write_jsonl(tmp_path / "rows.jsonl", rows), "--json", expect=1).lines
    codes = [[violation["code"] for violation in report["violations"]] for report in reports]
    assert codes == [["same_valence"], ["crossed_gold"]]

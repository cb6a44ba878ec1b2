"""Sheets go out to annotators, and come back as people save them."""

import json

import openpyxl
import pytest

from annotating import label_of
from balance import pair_of
from serving import call, serving
from simulated_replies import answer
from support import another, hand_in, read_csv


def test_sheets_come_back_as_people_save_them_and_agreement_becomes_gold(space, sheets):
    messy = [
        {"Mine": "x"} | {key.upper(): f" {value.upper()} " for key, value in line.items()} for line in sheets["ana"]
    ]
    assert hand_in(space, "copy (1)", messy[::-1], delimiter=";", encoding="utf-16").json["rows"] == {"new": 8}
    assert hand_in(space, "copy (1)", messy[::-1], delimiter=";", encoding="utf-16").json["rows"] == {"unchanged": 8}
    ben = sheets["ben"]
    ben[0] |= {"emotion_a": "", "emotion_b": ""}
    ben[1] |= {"emotion_a": ""}
    ben[2] |= {"skip": "unclear"}
    ben[3] |= {"emotion_a": another(ben[3])}
    result = hand_in(space, "ben", ben).json
    assert result["rows"] == {"blank": 1, "half_filled": 1, "new": 6}
    assert result["items"] == {"agreed": 4, "disputed": 1, "skipped": 1, "waiting": 2}
    gold = [row for row in space.rows() if row["human_gold_a"]]
    assert [pair_of(row, "human_gold") for row in gold] == [pair_of(row) for row in gold]
    assert all(row["annotator_1_A"] == row["annotator_2_A"] == row["human_gold_a"] for row in gold)
    assert (len(gold), space.status()["scenes"]) == (4, 7)


@pytest.mark.slow
def test_bad_rows_are_located_and_the_others_are_taken(space, sheets):
    lines = sheets["ana"]
    wanted = lines[0]["emotion_a"]
    lines[0]["emotion_a"] += "s"
    lines[1]["sentence"] += " Really."
    lines[2]["id"] = "i000"
    result = hand_in(space, "ana", lines, expect=2)
    assert result.json["rows"] == {"problem": 3, "new": 5}
    assert "ana.csv, line 2, column emotion_a" in result.err
    assert f"Did you mean '{wanted}'?" in result.err
    assert "line 3: the sentence was edited" in result.err
    assert hand_in(space, "ana", lines[1:2], "--accept-edited").json["rows"] == {"new": 1}
    assert "named for ben" in hand_in(space, "ben", lines, expect=2).err


@pytest.mark.slow
def test_the_adjudicator_rules_or_drops_in_a_sheet(space, sheets):
    for line in sheets["ben"][:3]:
        line["emotion_b"] = another(line, "b")
    for name, lines in sheets.items():
        hand_in(space, name, lines)
    (file,) = space.run("review", "export", "--adjudication", "--json").json["files"]
    ruled, dropped, untouched = read_csv(file)
    assert ruled["b by ana"] != ruled["b by ben"]
    result = hand_in(
        space, "rulings", [ruled | {"gold_b": ruled["b by ben"]}, dropped | {"drop": "two causes"}, untouched]
    )
    assert result.json["items"] == {"agreed": 5, "ruled": 1, "dropped": 1, "disputed": 1}
    rows = {row["sentence"]: row for row in space.rows()}
    assert rows[ruled["sentence"]]["human_gold_b"] == ruled["b by ben"]
    assert dropped["sentence"] not in rows
    agreement = space.run("review", "agreement", "--json").json
    assert (agreement["valences"]["positive"]["items"], agreement["gold_differs"]) == (8, 1)


def test_a_workbook_has_drop_downs_keeps_formulas_as_text_and_is_never_overwritten(space):
    def formula(request):
        reply = json.loads(answer(request, 0))
        return (
            json.dumps(
                reply
                | {
                    "sentence": "=1+1 "
                    + reply["sentence"].replace(reply["sentence"][0], reply["sentence"][0].lower(), 1)
                }
            )
            if "sentence" in reply
            else None
        )

    space.endpoint.script = formula
    space.build(2)
    (csv_file,) = space.run("review", "export", "--annotators", "ana", "--json").json["files"]
    assert read_csv(csv_file)[0]["sentence"].startswith("'=1+1")
    (file,) = space.run("review", "export", "--format", "xlsx", "--json").json["files"]
    book = openpyxl.load_workbook(file)
    sheet = book["Items"]
    assert (sheet["B2"].value[:4], sheet["B2"].data_type) == ("=1+1", "s")
    for options, cell in (("D2", "E2"), ("G2", "H2")):
        (rule,) = (rule for rule in sheet.data_validations.dataValidation if cell in rule.sqref)
        choices = [row[0].value for row in book["Instructions"][rule.formula1.split("!")[1].replace("$", "")]]
        assert choices == sheet[options].value.split(" / ")
        sheet[cell] = choices[0]
    book.save(file)
    assert file not in space.run("review", "export", "--format", "xlsx", "--json").json["files"]
    assert space.run("review", "import", file, "--json").json["rows"] == {"new": 1, "blank": 1}


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("mistaken", ["ana", "other"])
def test_the_original_undoes_a_mistake_and_each_change_is_named(space, sheets, mistaken):
    first = sheets["ana"][0]
    hand_in(space, "ana", [first])
    assert f"changes from {first['emotion_a']}" in hand_in(space, mistaken, [first | {"emotion_a": another(first)}]).err
    assert f"changes from {another(first)}" in hand_in(space, "ana", [first]).err
    (history,) = space.run("show", first["id"], "--json").json["answers"].values()
    assert [entry["labels"][0] for entry in history] == [first["emotion_a"], another(first), first["emotion_a"]]


@pytest.mark.slow
def test_importing_a_whole_folder_again_changes_nothing(space, sheets):
    first = sheets["ana"][0]
    hand_in(space, "b", [first])
    hand_in(space, "a", [first | {"emotion_a": another(first)}])
    assert space.run("review", "import", "a.csv", "b.csv", "--json").json["changes"] == []
    assert hand_in(space, "b", [first], delimiter=";").json["rows"] == {"outdated": 1}

"""`edit` corrects a scene, and loses nothing."""

import pytest

from support import annotate, another, found_ids, hand_in, read_csv, write_csv, write_jsonl


def row_of(space, id):
    return next(row for row in space.rows() if row["id"] == id)


def reworded(row):
    first, *_, last = row["evidence_b"].split()
    return row["sentence"].replace(row["evidence_b"], row["evidence_b"].removesuffix(last) + "old mill"), first


def test_an_edit_carries_the_spans_and_gold_rests_on_the_new_text(space, sheets):
    for name, lines in sheets.items():
        hand_in(space, name, lines)
    line = sheets["ana"][0]
    row = next(row for row in space.rows() if row["sentence"] == line["sentence"])
    sentence, role = reworded(row)
    assert (
        "names a feeling"
        in space.run("edit", line["id"], "--sentence", sentence[:-1] + " sadly.", "--reason", "x", expect=2).err
    )
    assert "back to review" in space.run("edit", row["scene_id"], "--sentence", sentence, "--reason", "a typo").out
    now = row_of(space, row["id"])
    assert (now["sentence"], now["human_gold_a"], now["cause_span"]) == (sentence, None, row["cause_span"])
    assert now["evidence_b"].startswith(role) and now["evidence_b"].endswith("old mill")
    assert "a typo" in space.run("show", row["source_id"]).out

    for name, lines in sheets.items():
        assert "was edited after this sheet" in hand_in(space, name, [lines[0] | {"note": "again"}]).err
    assert space.status()["with_gold"] == 7
    annotate(space)
    space.run("edit", row["id"], "--sentence", sentence.replace("old mill", "new mill"), "--keep-gold", "--reason", "z")
    assert space.status()["with_gold"] == 8


def test_a_sentence_corrected_in_a_sheet_is_kept(space, sheets):
    line = sheets["ana"][0]
    result = hand_in(space, "ana", [line | {"sentence": line["sentence"][:-1] + " again."}], "--accept-edited")
    assert f"chiaroscuro edit {line['id']} --sentence" in result.err
    assert "again." in space.run("find", "--noted", "--json").json["notes"][0]


def test_import_names_what_differs_and_edit_takes_it(space, imported):
    assert found_ids(space, "--violation", "cut_off") == found_ids(space, "--violation", "roles") == ["x1"]
    fixed = [dict(row) for row in imported]
    fixed[1]["agent_a_role"] = fixed[1]["agent_a_role"].removesuffix(" with a")
    options = {"options_a": "joy / pride" if fixed[2]["human_gold_a"] == "relief" else "anger / fear"}
    fixed[2]["human_gold_a"] = another(options | {"emotion_a": fixed[2]["human_gold_a"]})
    fixed[3]["split"] = "test"
    file = write_jsonl(space.folder / "new.jsonl", fixed)
    result = space.run("import", file, "--json")
    assert result.json["dropped"] == {"already_there": 1, "differs": 3}
    assert "differs in agent_a_role" in result.err

    tried = space.run("edit", "--from", file, "--dry-run", "--json").json["edits"]
    edits = space.run("edit", "--from", file, "--json").json["edits"]
    assert tried == edits
    assert [list(edit["changes"]) for edit in edits] == [["agent_a_role"], ["gold"], ["split"]]
    assert [row["human_gold_a"] for row in space.rows()][1:3] == [None, fixed[2]["human_gold_a"]]
    assert found_ids(space, "--violation", "roles") == []
    again = space.run("edit", "--from", file, "--json").json
    assert (again["edits"], space.status()["with_gold"]) == ([], 3)
    assert "is in review" in again["warnings"][0]
    assert space.run("edit", "--from", write_jsonl(file, imported[1:2]), "--json").json["rows"] == {"outdated": 1}


@pytest.mark.slow
@pytest.mark.parametrize("suffix", ["csv", "xlsx", "parquet"])
def test_an_untouched_export_changes_nothing(space, suffix):
    space.build(5)
    annotate(space)
    space.run("export", "--out", f"all.{suffix}")
    result = space.run("edit", "--from", f"all.{suffix}", "--json").json
    assert (result["rows"], result["warnings"]) == ({"unchanged": 10}, [])


def test_a_bad_row_of_a_corrected_export_is_located_and_the_others_are_taken(space):
    space.build(2)
    space.run("export", "--out", "all.csv")
    lines = read_csv("all.csv")
    lines[0]["sentence"], lines[1]["id"], lines[2]["version"] = reworded(lines[0])[0], "lost", "non_physical"
    result = space.run("edit", "--from", write_csv("all.csv", lines, delimiter=";"), "--json", expect=2)
    assert result.json["rows"] == {"edited": 1, "problem": 1, "unchanged": 2}
    assert "line 3: 'lost'" in result.err
    assert "line 4: the mode cannot be edited" in result.err

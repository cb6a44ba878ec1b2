import json
import random
import sqlite3
from collections import Counter

import openpyxl
import pytest

from balance import NEGATIVE, POSITIVE, pair_of, spread
from simulated_replies import answer
from support import annotate, another, hand_in, read_csv, run, write_csv, write_jsonl


def test_assignment_is_balanced_personal_and_undisturbed_by_new_scenes(space):
    space.build(60)
    files = space.run("review", "export", "--annotators", "ana,ben,cy", "--json").json["files"]
    before = {file: [line["id"] for line in read_csv(file)] for file in files}
    assert list(files.values()) == [40] * 3
    assert set(Counter(id for ids in before.values() for id in ids).values()) == {2}
    ana, ben, _ = before.values()
    assert [id for id in ana if id in ben] != [id for id in ben if id in ana]
    shown = {line["sentence"] for file in files for line in read_csv(file)}
    chosen = [row for row in space.rows() if row["sentence"] in shown]
    assert len({row["scene_id"] for row in chosen}) == len(chosen) == 60
    modes = ["physical", "non_physical"]
    assert spread([row["version"] for row in chosen], modes) == 0
    assert spread([row["version"] for row in chosen if row["generation_emotion_a"] in POSITIVE], modes) <= 2
    assert all(spread([row["version"] for row in chosen if e in pair_of(row)], modes) <= 4 for e in POSITIVE + NEGATIVE)
    space.build(66)
    space.run("review", "export")
    assert all([line["id"] for line in read_csv(file)][:40] == ids for file, ids in before.items())
    assert sum(space.run("review", "export", "--both-versions", "--json").json["files"].values()) == 66 * 2 * 2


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


@pytest.mark.parametrize("kind", ["json", "json-min", "csv"])
def test_label_studio_round_trip(space, kind):
    space.build(3)
    space.run("review", "export", "--format", "label-studio", "--annotators", "ana,ben")
    for user, name in enumerate(["ana", "ben"], 1):
        full, flat = [], []
        for number, task in enumerate(json.loads((space.project / f"review/{name}.tasks.json").read_text())):
            labels = {f"emotion_{side}": task["data"][f"options_{side}"][0]["value"] for side in "ab"}
            skipped = (name, number) == ("ben", 0)
            result = (
                [] if skipped else [{"from_name": key, "value": {"choices": [label]}} for key, label in labels.items()]
            )
            full.append(
                task
                | {"id": number, "annotations": [{"completed_by": user, "result": result, "was_cancelled": skipped}]}
            )
            flat += (
                [] if skipped else [task["data"] | labels | {"id": number, "annotator": user, "annotation_id": number}]
            )
        file = space.folder / "export"
        write_csv(file, flat) if kind == "csv" else file.write_text(json.dumps(full if kind == "json" else flat))
        items = space.run("review", "import", file, "--json").json["items"]
    assert items == {"agreed": 2, "skipped" if kind == "json" else "waiting": 1}


def test_agreement_figures_match_known_values(space):
    def rows(*columns):
        return [
            {"sentence": "It rains."}
            | {
                f"annotator_{n}_{side}": names[label]
                for n, label in enumerate(labels, 1)
                for side, names in zip("AB", (POSITIVE, NEGATIVE), strict=True)
                if label is not None
            }
            for labels in zip(*columns, strict=True)
        ]

    two = rows([0] * 25 + [1] * 25, [0] * 20 + [1] * 5 + [0] * 10 + [1] * 15)
    result = run("review", "agreement", write_jsonl(space.folder / "two.jsonl", two), "--json").json
    figures = result["valences"]["positive"]
    assert (result["kappa_positive"], result["kappa_negative"], figures["raw"]) == pytest.approx((0.4, 0.4, 0.7))
    assert figures["kappa_interval"][0] < 0.4 < figures["kappa_interval"][1]
    assert result["confusions"]["joy/pride"] == 15
    # Krippendorff's worked example with four coders and missing values has a nominal α of 0.743.
    four = rows(
        [0, 1, 2, 2, 1, 0, 3, 0, 1, None, None, None],
        [0, 1, 2, 2, 1, 1, 3, 0, 1, 4, None, 2],
        [None, 2, 2, 2, 1, 2, 3, 1, 1, 4, 0, None],
        [0, 1, 2, 2, 1, 3, 3, 0, 1, 4, 0, None],
    )
    result = run("review", "agreement", write_jsonl(space.folder / "four.jsonl", four), "--json").json
    assert result["valences"]["positive"]["alpha"] == pytest.approx(0.743, abs=0.001)


@pytest.mark.parametrize("seed", [0, 1])
def test_a_few_rounds_of_build_and_review_balance_the_gold(space, seed):
    rng = random.Random(seed)

    def relabel(labels):
        # A quarter of the scenes, and mostly toward one emotion, as people do.
        if rng.random() < 0.25:
            return [rng.choices(POSITIVE if label in POSITIVE else NEGATIVE, [1, 1, 4, 1, 1])[0] for label in labels]
        return labels

    for _ in range(5):
        if not space.build(200, "--seed", seed, posts=500).json["new_scenes"]:
            break
        assert space.build(200, posts=500).json["calls"] == 0
        annotate(space, relabel)
    status = space.status()
    assert status["scenes"] == 200
    assert set(status["emotions"].values()) == {40}
    assert 200 < status["with_gold"] == 200 + status["spares"] < 290


def test_a_dropped_scene_frees_its_place_and_a_dropped_post_leaves_no_text(space):
    space.build(6)
    first, _, second, *_ = space.rows()
    space.run("drop", first["id"], "--reason", "dull")
    assert "dropped (dull)" in space.run("show", first["scene_id"]).out
    post = space.run("show", second["id"], "--json").json["attempt"]["post"]
    assert space.run("drop", post["external_id"], "--reason", "author asked", "--json").json["scenes"] == [
        second["scene_id"]
    ]
    written = b"".join(path.read_bytes() for path in space.project.rglob("*") if path.is_file())
    assert post["body"].encode() not in written
    assert second["sentence"].encode() not in written
    assert "taken down" not in space.run("show", first["id"]).out
    assert "author asked" in space.run("show", second["id"]).out
    assert space.run("ingest", space.posts(32), "--json").json["dropped"]["taken_down"] == 1
    assert space.build(6).json["new_scenes"] == 2
    assert sqlite3.connect(space.project / "store.sqlite").execute("PRAGMA integrity_check").fetchone() == ("ok",)

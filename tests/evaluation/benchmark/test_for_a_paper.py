"""Other people's predictions, parts of a split, and the tables and plots that a paper takes."""

import re
from pathlib import Path

import pytest

from release_files import load
from support import annotate, published_scenes, read_csv, release, rows_in, run, write_jsonl

pytestmark = pytest.mark.slow


def predictions(path, rows, column):
    return write_jsonl(
        path, ({"id": row["id"], "emotion_a": row[f"{column}_a"], "emotion_b": row[f"{column}_b"]} for row in rows)
    )


def test_letters_label_numbers_errors_tables_and_plots(space):
    space.configure(review={"annotators": ["ana", "ben", "cy", "dora"]})
    space.build(25)
    annotate(space)
    folder = release(space).json["folder"]
    rows = rows_in(folder)
    letters = predictions(space.folder / "letters.jsonl", rows[1:], "correct")
    numbers = predictions(
        space.folder / "numbers.jsonl", [row for part in load(folder).values() for row in part], "label"
    )
    outputs = ["--errors", "errors.csv", "--latex", "scores.tex", "--plots", "plots"]
    scored = run("score", folder, letters, numbers, *outputs, "--json").json
    assert {score["name"]: score["accuracy"] for score in scored["scores"]} == {"numbers": 100, "letters": 96}
    assert [(line["system"], line["id"]) for line in read_csv("errors.csv")] == [("letters", rows[0]["id"])] * 2
    assert Path("plots/scores.pdf").read_bytes().startswith(b"%PDF")
    assert "<svg" in Path("plots/letters-confusions.svg").read_text()

    said = run("score", folder, letters).out
    assert re.search(r"people \(4 annotators\) +100.00 .* 100\b", said)
    assert "annotator 1" not in said
    run("audit", folder, "--latex", "set.tex")
    run("review", "agreement", folder, "--latex", "agreement.tex")
    latex = "".join(Path(name).read_text() for name in ("scores.tex", "set.tex", "agreement.tex"))
    labels = re.findall(r"\\label\{tab:(.*?)\}", latex)
    assert {"scores", "macro-f1-by-mode", "size", "emotions", "agreement"} <= set(labels)
    assert (len(set(labels)), latex.isascii()) == (len(labels), True)


def test_a_part_is_scored_by_itself(space):
    space.run("import", write_jsonl(space.folder / "old.jsonl", published_scenes(10)))
    space.configure(release={"keep_imported": True, "labels": "generation", "test_scenes": 5})
    space.build(10)
    made = release(space, "--hide-test-labels").json
    scoring = ["score", made["folder"], predictions(space.folder / "p.jsonl", space.rows(), "generation_emotion")]
    assert run(*scoring, "--key", made["key"], "--split", "test", "--json").json["rows"] == 15
    assert run(*scoring, "--key", made["key"], "--only", "never-public", "--json").json["rows"] == 5
    Path("ids.txt").write_text("x1\r\nx2-p\r\n")
    assert run(*scoring, "--key", made["key"], "--only", "ids.txt", "--json").json["rows"] == 2

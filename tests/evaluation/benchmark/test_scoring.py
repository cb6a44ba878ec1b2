"""`score`: the figures, the leaderboard and its formats."""

import json
import random
import shutil
import subprocess

import numpy as np
import pytest
from sklearn.metrics import f1_score

from balance import NEGATIVE, POSITIVE
from support import HUNDRED_SCENES, read_jsonl, run, write_csv, write_jsonl

ROWS = read_jsonl(HUNDRED_SCENES)


def predictions(accuracy, seed=0, rows=ROWS):
    rng = random.Random(seed)

    def guess(label):
        return label if rng.random() < accuracy else rng.choice(POSITIVE if label in POSITIVE else NEGATIVE)

    return [{"id": r["id"]} | {f"emotion_{s}": guess(r[f"generation_emotion_{s}"]) for s in "ab"} for r in rows]


def score(folder, *flags, **files):
    paths = [write_jsonl(folder / f"{name}.jsonl", rows) for name, rows in files.items()]
    return run("score", HUNDRED_SCENES, *paths, "--json", *flags).json


@pytest.mark.slow
def test_the_score_agrees_with_scikit_learn(tmp_path):
    given = predictions(0.5)
    result = score(tmp_path, mine=given)
    gold = [row[f"generation_emotion_{side}"] for row in ROWS for side in "ab"]
    guesses = [row[f"emotion_{side}"] for row in given for side in "ab"]
    assert result["macro_f1"] == pytest.approx(100 * f1_score(gold, guesses, average="macro"))
    assert result["interval"][0] < result["macro_f1"] < result["interval"][1]
    assert result["both_right"] == pytest.approx(sum(a == b for a, b in zip(given, predictions(1), strict=True)) / 2)
    assert result["chance"] == pytest.approx(20)
    assert sum(part["rows"] for part in result["by"]["mode"].values()) == 200
    assert sum(result["confusion"]["joy"].values()) == result["emotions"]["joy"]["labels"] == gold.count("joy")
    assert set(result["baselines"]) == {"role only", "position only", "bag of words"}


@pytest.mark.slow
def test_a_leaderboard_finds_a_real_lead_and_no_other(tmp_path):
    page, card = tmp_path / "page.html", tmp_path / "card.md"
    strong = [row | {"model": "<b>strong</b>"} for row in predictions(0.9)]
    board = score(
        tmp_path, "--html", page, "--markdown", card, weak=predictions(0.4, 1), twin=predictions(0.4, 2), best=strong
    )
    assert [comparison["p"] < 0.05 for comparison in board["comparisons"]] == [True, True, False]
    assert "&lt;b&gt;strong" in page.read_text() and "<b>" not in page.read_text()
    assert r"| \<b\>strong" in card.read_text()


@pytest.mark.slow
def test_wrong_ids_and_labels_are_reported(tmp_path):
    perfect = predictions(1)
    faulty = [perfect[1] | {"emotion_a": "happy"}, *perfect[2:], perfect[2], perfect[0] | {"id": "stranger"}]
    result, (first, second, third) = score(tmp_path, faulty=faulty), (row["id"] for row in ROWS[:3])
    listed = {kind: ids for kind, ids in result["problems"].items() if ids}
    assert listed == {"missing": [first], "doubled": [third], "unknown": ["stranger"], "unparsed": [second]}
    swapped = [row | {"emotion_a": row["emotion_b"], "emotion_b": row["emotion_a"]} for row in perfect]
    assert len(score(tmp_path, swapped=swapped)["problems"]["wrong_valence"]) == 200
    letters = write_jsonl(tmp_path / "letters.jsonl", [row | {"emotion_a": "A", "emotion_b": "B"} for row in perfect])
    assert "none of its labels is an emotion's name" in run("score", HUNDRED_SCENES, letters, expect=2).err
    assert (result["labels"], result["accuracy"]) == (400, 100 * 397 / 400)
    assert score(tmp_path, "--skip-unparsed", faulty=faulty)["labels"] == 399
    assert "1 missing id," in run("score", HUNDRED_SCENES, tmp_path / "faulty.jsonl").out
    shouting = [{"ID": r["id"], "Emotion A": r["emotion_a"].upper(), "Emotion B": r["emotion_b"]} for r in perfect]
    sheet = write_csv(tmp_path / "sheet.csv", shouting, delimiter=";")
    assert run("score", HUNDRED_SCENES, sheet, "--json").json["macro_f1"] == 100
    strangers = write_jsonl(tmp_path / "other.jsonl", faulty[-1:])
    assert "none of its 1 ids" in run("score", HUNDRED_SCENES, strangers, expect=2).err


@pytest.mark.slow
def test_annotators_are_scored_against_gold(tmp_path):
    rows = [dict(row) for row in ROWS]
    for row, other in zip(rows, predictions(0.5), strict=True):
        for side in "ab":
            row[f"human_gold_{side}"] = row[f"annotator_1_{side}"] = row[f"generation_emotion_{side}"]
            row[f"annotator_2_{side}"] = other[f"emotion_{side}"]
    gold, mine = write_jsonl(tmp_path / "gold.jsonl", rows), write_jsonl(tmp_path / "mine.jsonl", predictions(0.5))
    result = run("score", gold, mine, "--json").json
    assert result["annotators"] == {"annotator 1": 100, "annotator 2": result["macro_f1"]}


@pytest.mark.slow
def test_among_many_systems_a_clear_lead_is_significant_and_a_small_set_says_too_few(tmp_path):
    files = {f"random{n}": predictions(0, n) for n in range(14)} | {"perfect": predictions(1)}
    board = score(tmp_path, **files)
    assert [comparison["p"] < 0.001 for comparison in board["comparisons"]] == [True] * 14 + [False] * 91
    few = run("score", write_jsonl(tmp_path / "few.ndjson", ROWS[:16]), tmp_path).out
    assert "too few scenes to test its lead" in few and "not significant" not in few


def test_on_a_split_the_shortcuts_learn_from_the_train_split(tmp_path):
    rows = [
        row
        | {
            "sentence": f"x{row['generation_emotion_a']} x{row['generation_emotion_b']}",
            "split": "test" if n < 20 else "train",
        }
        for n, row in enumerate(ROWS)
    ]
    gold, mine = write_jsonl(tmp_path / "gold.jsonl", rows), write_jsonl(tmp_path / "mine.jsonl", predictions(1))
    board = run("score", gold, mine, "--split", "test", "--json").json
    assert (board["baselines"]["bag of words"], board["baseline_training_rows"]) == (100, 180)


@pytest.mark.slow
def test_the_papers_predictions_are_joined_by_sentence(tmp_path):
    theirs = [
        {
            "sentence": f" {row['sentence']}",
            "agent_a_role": row[f"agent_{a}_role"],
            "agent_b_role": row[f"agent_{b}_role"],
        }
        | {"llm_emotion_A": row[f"generation_emotion_{a}"], "llm_emotion_B": row[f"generation_emotion_{b}"]}
        for row, (a, b) in zip(ROWS, ["ab", "ba"] * 100, strict=True)
    ]
    (tmp_path / "theirs.json").write_text(json.dumps([*theirs, theirs[0] | {"sentence": "Another."}]))
    result = run("score", HUNDRED_SCENES, tmp_path, "--json").json
    assert (result["accuracy"], len(result["problems"]["unknown"])) == (100, 1)


@pytest.mark.slow
def test_every_format_has_f1_by_emotion_and_keeps_names_whole(tmp_path):
    names = [f"runs/{'long_' * 12}{end}" for end in ("1", "2")] + [r"[50%] $x^2 & #{y} ~\input <é|ő> 模型 🎉"]
    files = {f"f{n}": [row | {"model": name} for row in predictions(0.5, n)[1:]] for n, name in enumerate(names)}
    out = {kind: tmp_path / f"out.{kind}" for kind in ("html", "markdown", "latex")}
    board = score(tmp_path, *(part for kind, path in out.items() for part in (f"--{kind}", path)), **files)
    assert board["macro_f1"] == pytest.approx(np.mean([emotion["f1"] for emotion in board["emotions"].values()]))
    assert all(f"{board['emotions']['fear']['f1']:.2f}" in path.read_text() for path in out.values())
    assert out["html"].read_text().count("<li>") == 4
    assert r"{[}50\%] \$x\textasciicircum{}2 \& \#\{y\}" in out["latex"].read_text()
    if shutil.which("pdflatex"):
        (tmp_path / "paper.tex").write_text(r"\documentclass{article}\begin{document}\input{out.latex}\end{document}")
        subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, capture_output=True)

"""What the statistics say must be true. benchmarks/calibration.py runs the same simulations many more times."""

import json
import shutil
import subprocess

import numpy as np
import pytest
from scipy import stats
from test_evaluation import ROWS, predictions, score
from threadpoolctl import threadpool_limits

from chiaroscuro.data import EXAMPLE_SCENES
from chiaroscuro.evaluation.probes.ratings import write_ratings
from chiaroscuro.evaluation.significance import correlation, effect
from chiaroscuro.evaluation.significance import tested as described

import simulations
from simulations import INTERVALS, TESTS, rate
from support import run, write_jsonl

# These fit many models in each run.
SLOW = (simulations.audited, simulations.decoded, simulations.within_valence, simulations.stated)


@pytest.mark.parametrize("name", INTERVALS)
def test_an_interval_holds_the_truth(name):
    assert np.mean([rate(case, 30) for case in INTERVALS[name]]) >= 0.92


@pytest.mark.parametrize("name", TESTS)
def test_a_test_finds_what_is_planted_and_seldom_what_is_not(name):
    case, runs = TESTS[name][0], 4 if TESTS[name][0].func in SLOW else 40
    with threadpool_limits(1):
        assert rate(case, runs, False) * runs <= stats.binom.ppf(0.99, runs, 0.05)
        assert rate(TESTS[name][-1], 3, True) > 0.5


def test_the_paired_test_and_the_correlation_match_scipy():
    a, b = np.random.default_rng(0).normal(0.5, size=(2, 11))
    exact = stats.permutation_test((a,), np.mean, permutation_type="samples").pvalue
    assert effect(zip("abcdefghijk", a, strict=True)).p == pytest.approx(exact)
    assert correlation(list(a), list(b)) == pytest.approx(tuple(stats.pearsonr(a, b)))
    assert correlation(list(a), list(b), of_ranks=True) == pytest.approx(tuple(stats.spearmanr(a, b)))
    assert "too few" in described(effect((str(n), n < 4) for n in range(100)))


def test_among_many_systems_a_clear_lead_is_significant_and_a_small_set_says_too_few(tmp_path):
    files = {f"random{n}": predictions(0, n) for n in range(14)} | {"perfect": predictions(1)}
    board = score(tmp_path, **files)
    assert [one["p"] < 0.001 for one in board["comparisons"]] == [True] * 14 + [False] * 91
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
    result = run("score", EXAMPLE_SCENES, tmp_path, "--json").json
    assert (result["accuracy"], len(result["problems"]["unknown"])) == (100, 1)


def test_every_format_has_f1_by_emotion_and_keeps_names_whole(tmp_path):
    names = [f"runs/{'long_' * 12}{end}" for end in ("1", "2")] + [r"[50%] $x^2 & #{y} ~\input <é|ő> 模型 🎉"]
    files = {f"f{n}": [row | {"model": name} for row in predictions(0.5, n)[1:]] for n, name in enumerate(names)}
    out = {kind: tmp_path / f"out.{kind}" for kind in ("html", "markdown", "latex")}
    board = score(tmp_path, *(part for kind, path in out.items() for part in (f"--{kind}", path)), **files)
    assert board["macro_f1"] == pytest.approx(np.mean([one["f1"] for one in board["emotions"].values()]))
    assert all(f"{board['emotions']['fear']['f1']:.2f}" in path.read_text() for path in out.values())
    assert out["html"].read_text().count("<li>") == 4
    assert r"{[}50\%] \$x\textasciicircum{}2 \& \#\{y\}" in out["latex"].read_text()
    if shutil.which("pdflatex"):
        (tmp_path / "paper.tex").write_text(r"\documentclass{article}\begin{document}\input{out.latex}\end{document}")
        subprocess.run(["pdflatex", "-halt-on-error", "paper.tex"], cwd=tmp_path, check=True, capture_output=True)


def appraised(space, ratings, *others):
    files = [space.folder / f"{n}.csv" for n in range(1 + len(others))]
    for file, own in zip(files, (ratings, *others), strict=True):
        write_ratings(file, own)
    return run("probe", "appraisal", "--ratings", files[0], *["--compare", files[-1]] * len(others), "--json").json


def test_ratings_that_carry_only_the_valence_are_said_to(space):
    found = appraised(space, simulations.appraisals(np.random.default_rng(0), 100, valence=2))
    assert (
        "tell the valence (100% right" in found["finding"] and "were not seen to tell the emotions" in found["finding"]
    )


def test_each_valence_has_its_own_leading_dimension(space):
    rng = np.random.default_rng(0)
    labels, values = simulations.gold(rng, 150), simulations.noise(rng, 150)
    values[:, :, 0, 4], values[:, :, 1, 9] = labels[..., 0] + 1, labels[..., 1] - 4
    names, finding = simulations.CAREBENCH.names, appraised(space, simulations.rated(labels, values))["finding"]
    assert f"{names[4]} among the positive ones, and {names[9]} among the negative ones" in finding


def test_a_shift_for_everyone_is_drift_or_too_few(space):
    rng = np.random.default_rng(0)
    for scenes, wanted in ((40, "They drift from the other run in urgency."), (7, "too few scenes to test for drift")):
        labels, values = simulations.gold(rng, scenes), simulations.noise(rng, scenes)
        moved = values + np.eye(simulations.WIDTH)[1]
        assert (
            wanted in appraised(space, simulations.rated(labels, moved), simulations.rated(labels, values))["finding"]
        )


def test_the_verdict_leads_with_the_strongest_shortcut(tmp_path):
    def role(row, side):
        return "the winner" if row[f"generation_emotion_{side}"] in simulations.POSITIVE else "the loser"

    rows = [row | {f"agent_{side}_role": role(row, side) for side in "ab"} for row in ROWS]
    found = run("audit", write_jsonl(tmp_path / "rows.jsonl", rows), "--json").json
    assert [one["code"] for one in found["findings"][:2]] == ["role_shortcut", "word_shortcut"]

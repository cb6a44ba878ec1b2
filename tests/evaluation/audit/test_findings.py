"""The audit finds what is planted in a set, and nothing in a sound one."""

import random
import re

import pytest

import simulations
from balance import NEGATIVE, POSITIVE, pair_of
from simulated_replies import synthetic_rows
from support import HUNDRED_SCENES, annotate, read_jsonl, run, write_jsonl

CONFOUNDS = {"slot_mode_confound", "name_concentration", "name_valence", "mention_order"}
ROWS = read_jsonl(HUNDRED_SCENES)


def audit_of(space, rows):
    report = run("audit", write_jsonl(space.folder / "rows.jsonl", rows), "--json").json
    return report, {finding["code"]: finding for finding in report["findings"]}


def plain_rows(scenes):
    rng = random.Random(3)
    return [row for number in range(scenes) for row in synthetic_rows(number, rng)]


@pytest.mark.slow
def test_audit_finds_no_confound_in_what_we_build(space):
    space.build(150)
    report = space.run("audit", "--json").json
    assert report["findings"] == []
    assert all(test["p"] is not None for test in report["confounds"])
    assert report["work"]["accepted"] == 150


@pytest.mark.slow
def test_audit_finds_planted_confounds_duplicates_and_leaks(space):
    rng, rows = random.Random(1), []
    for number in range(80):
        names = ["Maya", f"Omar{'x' * number}"] if number % 2 else None
        a_is_positive = rng.random() < 0.5
        both = synthetic_rows(number, rng, names=names, a_is_positive=a_is_positive, positive_first=number % 8 > 0)
        rows.append(both[not a_is_positive] | {"split": "train"})
    rows.append(rows[0] | {"id": "<b>copy", "scene_id": "<b>copy", "split": "test"})
    page = space.folder / "audit.html"
    report = run("audit", write_jsonl(space.folder / "rows.jsonl", rows), "--json", "--html", page).json
    codes = {finding["code"] for finding in report["findings"]}
    assert codes >= CONFOUNDS | {"near_duplicates", "split_leak", "position_shortcut", "role_shortcut"}
    assert report["split_leaks"] == [["<b>copy", "x0"]]
    assert "&lt;b&gt;copy" in page.read_text()
    assert "http" not in page.read_text().replace("http-equiv", "").split("base64")[0]


@pytest.mark.slow
def test_audit_finds_the_words_that_give_an_emotion_away(space):
    rng = random.Random(2)
    rows = [row for number in range(200) for row in synthetic_rows(number, rng)]
    plain = run("audit", write_jsonl(space.folder / "a.jsonl", rows), "--json").json
    for row in rows:
        row["sentence"] = (
            row["sentence"][:-1] + f" near {row['generation_emotion_a'][::-1]} {row['generation_emotion_b'][::-1]}."
        )
    marked = run("audit", write_jsonl(space.folder / "b.jsonl", rows), "--json").json
    assert plain["baselines"][2]["macro_f1"] < 35 < 90 < marked["baselines"][2]["macro_f1"]
    assert marked["telling_words"]["fear"][0] == "raef"


def test_audit_takes_bare_sentences(space):
    report = run(
        "audit", write_jsonl(space.folder / "a.jsonl", [{"sentence": "It rains."}]), "--json", "--html", "a.html"
    ).json
    assert "could not run" in report["verdict"]


@pytest.mark.slow
def test_one_planted_word_for_each_emotion_leads_the_verdict(space):
    rows = plain_rows(100)
    for row in rows:
        row["sentence"] = row["sentence"][:-1] + f" near {' '.join(name[::-1] for name in pair_of(row))}."
    report, findings = audit_of(space, [*rows, rows[0] | {"id": "copy", "scene_id": "copy"}])
    assert list(findings)[:1] == ["word_shortcut"]
    assert findings["word_shortcut"]["message"] in report["verdict"]
    assert re.search(r"'(\w+)' for (\w+)", report["verdict"])[1][::-1] in POSITIVE + NEGATIVE
    assert all(finding["remedy"] for finding in findings.values())


@pytest.mark.slow
def test_a_cue_for_a_single_emotion_is_named(space):
    rows = plain_rows(100)
    assert audit_of(space, rows)[1] == {}
    for row in (row for row in rows if "fear" in pair_of(row)):
        row["sentence"] = row["sentence"][:-1] + " and may owe more."
    assert "of the sentences for fear" in audit_of(space, rows)[1]["word_shortcut"]["message"]


@pytest.mark.slow
def test_two_emotions_that_always_come_together_are_a_confound(space):
    rng = random.Random(0)
    pairs = [("joy", "fear")] * 18 + [(p, n) for p in POSITIVE[1:] for n in NEGATIVE if n != "fear"] * 4
    _, findings = audit_of(space, [synthetic_rows(n, rng, pair)[0] for n, pair in enumerate(pairs)])
    assert "18 of 18" in findings["pair_confound"]["message"]


@pytest.mark.slow
def test_the_audit_counts_gold_whichever_version_has_it(space):
    space.build(20)
    annotate(space, lambda labels: ["joy" if label in POSITIVE else label for label in labels])
    assert space.run("audit", "--json").json["balance"]["emotions"]["joy"] == 20


@pytest.mark.slow
def test_the_verdict_leads_with_the_strongest_shortcut(tmp_path):
    def role(row, side):
        return "the winner" if row[f"generation_emotion_{side}"] in simulations.POSITIVE else "the loser"

    rows = [row | {f"agent_{side}_role": role(row, side) for side in "ab"} for row in ROWS]
    found = run("audit", write_jsonl(tmp_path / "rows.jsonl", rows), "--json").json
    assert [finding["code"] for finding in found["findings"][:2]] == ["role_shortcut", "word_shortcut"]

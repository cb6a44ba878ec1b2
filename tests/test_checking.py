"""`validate`, `audit`, and the checks that `build` makes across scenes."""

import json
import random

import pytest

from balance import assert_balanced
from endpoint import Endpoint
from simulated_replies import answer, field, synthetic_post, synthetic_rows
from support import run, write_csv, write_jsonl

CONFOUNDS = {"slot_mode_confound", "name_concentration", "name_valence", "mention_order"}


def is_render(request):
    return request["response_format"]["json_schema"]["name"] == "render"


def test_validate_shows_each_violation_in_place_and_says_what_it_skipped(space):
    file = write_csv(space.folder / "rows.csv", [{"Sentence": "It rains."}, {"Sentence": "Ana [b]dreads[/b] it."}])
    shown = run("validate", file, expect=1).out.splitlines()
    assert "rows.csv, line 3 (row-2): leakage/affect_word" in shown[0]
    assert shown[1:3] == ["    Ana [b]dreads[/b] it.", "           ^^^^^^"]
    clean, dirty = run("validate", file, "--json", expect=1).lines
    assert clean == {
        "id": "row-1",
        "violations": [],
        "advice": [],
        "skipped": ["valence", "spans", "roles", "single_cause"],
    }
    assert dirty["violations"][0]["validator"] == "leakage"
    run("validate", file, "--profile", "paper")


def test_nrc_is_advice_unless_it_is_asked_to_gate(space):
    row = {
        "sentence": "Ana gets a gift, but Ben attends a funeral.",
        "generation_emotion_a": "joy",
        "generation_emotion_b": "sadness",
    }
    file = write_jsonl(space.folder / "rows.jsonl", [row])
    assert {note["code"] for note in run("validate", file, "--json").lines[0]["advice"]} == {"nrc"}
    assert "funeral" in run("validate", file, "--nrc-gate", expect=1).out


def test_a_user_can_add_and_allow_terms_and_bring_a_validator(space):
    space.configure(leakage={"add": ["vibe"], "allow": ["grin"]}, validators=["mine.py:no_cats"])
    (space.project / "mine.py").write_text(
        "from chiaroscuro import Violation\n"
        "def no_cats(version):\n"
        "    if 'cat' in version.sentence:\n"
        "        yield Violation(validator='pets', code='cat', message='No cats.')\n"
    )
    file = write_jsonl(
        space.folder / "rows.jsonl", [{"sentence": s} for s in ("Al is vibing.", "Al grins.", "A cat sits.")]
    )
    reports = space.run("validate", file, "--json", expect=1).lines
    assert [[v["code"] for v in report["violations"]] for report in reports] == [["affect_word"], [], ["cat"]]


def test_scenes_that_fall_out_after_a_lexicon_change_are_refilled(space):
    space.build(30)
    space.run("validate")
    space.configure(leakage={"add": ["ladder", "canoe"]})
    space.run("validate", expect=1)
    fallen = space.status()["set_aside"]["invalid"]
    assert space.build(30).json["new_scenes"] == fallen > 0
    assert_balanced(space.rows(), 30)
    assert not any("ladder" in row["sentence"] for row in space.rows())


def test_a_near_miss_span_costs_no_call_and_the_fix_is_recorded(space):
    def sloppy(request):
        if is_render(request):
            reply = json.loads(answer(request, 0))
            return json.dumps(reply | {"cause_span": reply["cause_span"].capitalize() + "."})

    space.endpoint.script = sloppy
    assert space.build(1).json["calls"] == 3
    assert "mended in code: snapped the span" in space.run("show", space.rows()[0]["id"]).out


def fixed_render(request, cause, ending="loses the old wooden oars that came with the boat"):
    brief = request["messages"][1]["content"]
    reply = json.loads(answer(request, 0))
    first, second = sorted(
        (reply["positive"], reply["negative"]), key=lambda p: p["role"] != field(brief, "Mention first")
    )
    first["evidence"], second["evidence"] = (
        f"{first['role']} keeps the dry berth by the wall",
        f"{second['role']} {ending}",
    )
    return json.dumps(
        reply | {"sentence": f"When {cause}, {first['evidence']}, but {second['evidence']}.", "cause_span": cause}
    )


def test_build_refuses_a_near_duplicate_even_under_other_names(space):
    def same_scene(request):
        if is_render(request) and "Mode: physical" in request["messages"][1]["content"]:
            return fixed_render(request, "the rope snaps")

    space.endpoint.script = same_scene
    space.configure(max_attempts=1)
    summary = space.build(3, expect=3).json
    assert (summary["scenes"], summary["work"]["discarded"]) == (1, {"near_duplicate": 2})


@pytest.mark.parametrize("code", ["same_as_twin", "lifted_from_post"])
def test_build_repairs_twin_versions_and_words_lifted_from_the_post(space, code):
    cause = synthetic_post(0)["selftext"].split(" and I")[0].lower() if code == "lifted_from_post" else "the rope snaps"
    space.endpoint.script = lambda r: fixed_render(r, cause) if is_render(r) and len(r["messages"]) == 2 else None
    summary = space.build(1, posts=1).json
    assert list(summary["work"]["violations"]) == [f"originality/{code}"]


@pytest.mark.parametrize("repairs", [False, True])
def test_the_judge_is_blind_and_the_scene_records_what_it_did(space, repairs):
    def verdict(request):
        wrong_at_first = len(judge.requests) <= 2
        emotions = [emotion_of[field(request["messages"][1]["content"], f"Person {n}")] for n in (1, 2)]
        mode = mode_of[json.loads(field(request["messages"][1]["content"], "Sentence"))]
        return json.dumps(
            {"emotion_1": emotions[0], "emotion_2": emotions[1], "one_shared_cause": not wrong_at_first, "mode": mode}
        )

    def remember(request):
        if is_render(request):
            reply = json.loads(answer(request, 0))
            emotion_of.update({reply[v]["role"]: reply[v]["emotion"] for v in ("positive", "negative")})
            mode_of[reply["sentence"]] = field(request["messages"][1]["content"], "Mode")

    emotion_of, mode_of = {}, {}
    space.endpoint.script = remember
    with Endpoint(script=verdict) as judge:
        flags = ["--judge", "other", "--judge-base-url", judge.url, "--concurrency", 1] + ["--judge-repairs"] * repairs
        summary = space.build(2, *flags).json
    assert summary["repairs"] == 2 * repairs
    assert [row["judge"] for row in space.rows()] == (["filtered"] * 4 if repairs else ["flagged"] * 2 + ["agreed"] * 2)
    assert all(len(request["messages"][1]["content"].splitlines()) == 3 for request in judge.requests)


def test_audit_finds_no_confound_in_what_we_build(space):
    space.build(150)
    report = space.run("audit", "--json").json
    assert report["findings"] == []
    assert all(test["p"] is not None for test in report["confounds"])
    assert report["work"]["accepted"] == 150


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


def test_audit_finds_the_words_that_give_an_emotion_away(space):
    rng = random.Random(2)
    rows = [row for number in range(100) for row in synthetic_rows(number, rng)]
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

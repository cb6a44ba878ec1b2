"""`eval` asks a model within its caps, and pays for no answer twice."""

import json
import re
import sqlite3

import pytest

from chiaroscuro.prompts.loader import FOLDER

from endpoint import cut_off
from habits import error
from simulated_replies import knowing
from support import HUNDRED_SCENES, read_jsonl, release, rows_in, run, write_jsonl

ROWS = read_jsonl(HUNDRED_SCENES)


@pytest.mark.slow
def test_eval_holds_its_caps_resumes_and_never_pays_twice(space):
    space.endpoint.script = knowing(ROWS, lambda model: model == "simulated")
    command = ["eval", HUNDRED_SCENES, *space.model, "--model", "guesser", "--limit", 30, "--json"]
    assert "cap of 70 calls" in space.run(*command, "--max-calls", 70, expect=3).err
    result = space.run(*command).json
    assert (result["calls"], len(space.endpoint.requests)) == (50, 120)
    assert [(system["name"], system["macro_f1"] > 50) for system in result["scores"]] == [
        ("simulated", True),
        ("guesser", False),
    ]
    assert result["macro_f1"] == 100 and len(read_jsonl(result["files"][0])) == 60
    assert space.run(*command).json["calls"] == 0
    assert not any("evidence" in request["messages"][0]["content"] for request in space.endpoint.requests)
    assert "needs a price" in space.run(*command, "--max-cost", 1, expect=2).err


@pytest.mark.slow
def test_the_harder_setting_offers_every_emotion_and_unparsed_replies_are_wrong(space):
    oracle = knowing(ROWS)
    space.endpoint.script = lambda request: "No idea." if ROWS[0]["sentence"] in str(request) else oracle(request)
    result = space.run("eval", HUNDRED_SCENES, *space.model, "--all-emotions", "--json").json
    assert (result["accuracy"], result["problems"]["unparsed"]) == (99.5, [ROWS[0]["id"]])
    assert result["chance"] == pytest.approx(10)
    assert len(re.findall(r"(?m)^[A-J]\) ", space.endpoint.requests[0]["messages"][0]["content"])) == 20
    again = space.run("eval", HUNDRED_SCENES, *space.model, "--all-emotions", "--skip-unparsed", "--json").json
    assert (again["macro_f1"], again["calls"]) == (100, 0)


@pytest.mark.slow
def test_cut_off_replies_are_asked_for_again_only_under_another_limit(space):
    space.endpoint.fault_rate, space.endpoint.faults = 0.5, ("truncated",)
    command = ["eval", HUNDRED_SCENES, *space.model, "--limit", 20, "--json"]
    assert [space.run(*command).json["calls"] for _ in range(2)] == [40, 0]
    space.configure(max_tokens=9000)
    assert 5 < space.run(*command).json["calls"] < 35


def test_no_output_replaces_an_input_and_a_bad_one_costs_no_call(space):
    gold = write_jsonl(space.folder / "gold.jsonl", ROWS)
    assert "would overwrite" in space.run("eval", gold, *space.model, "--out", gold, expect=2).err
    assert "would overwrite" in run("audit", gold, "--html", "gold.jsonl", expect=2).err
    assert "End it in" in space.run("probe", "appraisal", gold, *space.model, "--out", "r.txt", expect=2).err
    assert (read_jsonl(gold), space.endpoint.requests) == (ROWS, [])


@pytest.mark.slow
@pytest.mark.parametrize("stored_by_format_1", [False, True])
def test_a_failure_is_no_wrong_answer_and_is_asked_again(space, stored_by_format_1):
    rows = read_jsonl(HUNDRED_SCENES)[:40]
    file, right = write_jsonl(space.folder / "gold.jsonl", rows), knowing(rows)
    space.endpoint.script = right
    if stored_by_format_1:
        space.run("eval", file, *space.model)
        with sqlite3.connect(space.project / "store.sqlite") as store:
            store.execute(
                "UPDATE calls SET text = iif(rowid < 7, '', 'No'), finish = iif(rowid < 7, 'stop', "
                "'rejected') WHERE rowid <= 13"
            )
    else:
        space.endpoint.script = lambda r: error(400, "No") if len(space.endpoint.requests) % 3 == 0 else right(r)
        first = space.run("eval", file, *space.model, "--json").json
        assert (len(first["problems"]["unanswered"]), first["problems"]["unparsed"], first["accuracy"]) == (13, [], 100)
        space.endpoint.script = right
    for calls in (13, 0):
        again = space.run("eval", file, *space.model, "--json").json
        assert (again["calls"], again["labels"], again["accuracy"]) == (calls, 80, 100)


@pytest.mark.slow
def test_a_filtered_question_is_asked_again_and_has_no_score_until_then(space):
    rows = read_jsonl(HUNDRED_SCENES)[:12]
    file, right = write_jsonl(space.folder / "gold.jsonl", rows), knowing(rows)
    physical = [row["sentence"][:30] for row in rows if row["version"] == "physical"]

    def filtering(request):
        is_filtered = any(text in request["messages"][-1]["content"] for text in physical)
        return error(400, "Filtered", "content_filter") if is_filtered else right(request)

    space.endpoint.script = filtering
    for calls in (12, 6):
        found = space.run("eval", file, *space.model, "--json").json
        assert (found["calls"], found["labels"], found["by"]["mode"]["physical"]["macro_f1"]) == (calls, 12, None)
    assert "6 unanswered ids" in space.run("eval", file, *space.model, "--html", "scores.html").out
    space.endpoint.script = right
    for calls in (6, 0):
        found = space.run("eval", file, *space.model, "--json").json
        assert (found["calls"], found["labels"], found["accuracy"]) == (calls, 24, 100)
    assert space.status()["calls"] == 30


@pytest.mark.parametrize("rows", [4, 200])
def test_a_model_that_answers_nothing_gets_no_score(space, rows):
    space.endpoint.habits = ("reasons_past_the_limit",)
    file = write_jsonl(space.folder / "gold.jsonl", read_jsonl(HUNDRED_SCENES)[:rows])
    result = space.run("eval", file, *space.model, expect=3)
    assert ("Raise max_tokens" in result.err, "macro-F1" in result.out) == (True, False)
    assert len(space.endpoint.requests) <= 50
    failed = write_jsonl(
        space.folder / "failed.jsonl", [{"id": read_jsonl(file)[0]["id"], "emotion_a": "", "error": "No"}]
    )
    assert "no gold row has an answer" in space.run("score", file, failed, expect=2).err


@pytest.mark.parametrize("opening", ["<think>", "[THINK]", "Let me see. "])
def test_a_guess_in_a_reply_that_was_cut_off_is_no_answer(space, opening):
    file = write_jsonl(space.folder / "gold.jsonl", ROWS[:8])
    right = knowing(ROWS)

    def cut_off_on_one(request):
        if ROWS[0]["sentence"] not in request["messages"][0]["content"]:
            return right(request)
        return cut_off(space.endpoint, request, f"{opening}{right(request)}\nBut on second")

    space.endpoint.script = cut_off_on_one
    result = space.run("eval", file, *space.model, "--json").json
    assert (result["problems"]["unanswered"], result["labels"]) == ([ROWS[0]["id"]], 14)


def test_a_model_that_fails_does_not_end_the_others(space):
    file = write_jsonl(space.folder / "gold.jsonl", ROWS[:6])
    space.endpoint.script = lambda request: error(404, "No such model") if request["model"] == "gone" else None
    result = space.run("eval", file, "--model", "gone", *space.model, "--model", "other", "--json", expect=3).json
    assert sorted(score["name"] for score in result["scores"]) == ["other", "simulated"]
    assert list(result["failed"]) == ["gone"]


def test_a_second_prompt_keeps_the_first_ones_predictions(space):
    file = write_jsonl(space.folder / "gold.jsonl", ROWS[:6])
    (first,) = space.run("eval", file, *space.model, "--json").json["files"]
    before = read_jsonl(first)
    (space.project / "prompts").mkdir()
    (space.project / "prompts/question.yaml").write_text(
        (FOLDER / "question.yaml").read_text().replace("Read", "Study")
    )
    space.configure(files={"prompts": "prompts"})
    second, again = (space.run("eval", file, *space.model, "--json").json["files"][0] for _ in range(2))
    assert first != second == again
    assert read_jsonl(first) == before
    assert read_jsonl(second)[0]["prompt_hash"] != before[0]["prompt_hash"]
    assert json.loads(before[0]["settings"])["max_tokens"] == 2000


@pytest.mark.slow
def test_predictions_are_not_scored_on_a_text_that_was_corrected_since(space):
    space.build(10)
    first = release(space, "--labels", "generation").json["folder"]
    (predictions,) = space.run("eval", first, *space.model, "--json").json["files"]
    gone, edited = rows_in(first)[:2]
    space.run("drop", gone["id"])
    assert "answered version 1.0.0" in run("score", release(space, "--patch").json["folder"], predictions).out
    space.run("edit", edited["id"], "--sentence", edited["sentence"][:-1] + " again.", "--reason", "a typo")
    patch = release(space, "--patch").json["folder"]
    assert "on version 1.0.0, where 1 row has another text" in run("score", patch, predictions, expect=2).err

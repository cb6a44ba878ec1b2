"""Caps, posts and answers on endpoints that behave as real ones do."""

import json
import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chiaroscuro.data import EXAMPLE_SCENES

from balance import assert_balanced
from endpoint import Endpoint
from habits import HABITS, PRICE, error
from simulated_replies import answer, knowing
from support import Workspace, read_jsonl, write_jsonl

MIXABLE = sorted(HABITS.keys() - {"reasons_past_the_limit"})
UNLIMITED = {"thinks_in_the_total", "ignores_every_limit", "takes_no_limit"}


def assert_billed_as_reported(space, summary):
    # A reply that the endpoint refuses itself has no usage, so we estimate one that this endpoint does not bill.
    if "checks_the_json_itself" in space.endpoint.habits:
        assert summary["cost"] >= space.endpoint.bill * 0.999
    else:
        assert (summary["cost"], summary["calls"]) == (pytest.approx(space.endpoint.bill), space.endpoint.billed_calls)


@pytest.mark.parametrize("habit", MIXABLE)
def test_the_bill_is_under_the_cap_and_is_what_we_report(space, habit):
    space.endpoint.habits, space.endpoint.latency_ms = (habit,), 5
    space.configure(model="simulated", price=PRICE)
    result = space.build(60, "--max-cost", 0.15, expect=3)
    assert "could pass the cap" in result.err
    assert 0.03 < space.endpoint.bill <= 0.15
    assert_billed_as_reported(space, result.json)
    assert result.json["discards"] == 0
    assert ("cannot be guaranteed" in result.err) == (habit in UNLIMITED)
    assert ("refuses" in result.err) == (habit in ("takes_no_limit", "refuses_a_seed_in_a_list"))


@settings(max_examples=12)
@given(st.lists(st.sampled_from(MIXABLE), unique=True, max_size=5), st.sampled_from([0.3, 9.0]), st.booleans())
def test_any_mix_of_habits_holds_the_cap_and_the_quotas(habits, cap, in_batches):
    with (
        tempfile.TemporaryDirectory() as folder,
        Endpoint(habits=sorted(habits, key=lambda h: h == "answers_in_parts")) as endpoint,
    ):
        space = Workspace(Path(folder), endpoint)
        space.configure(model="simulated", price=PRICE, batch={"api": in_batches, "poll_seconds": 0.01})
        result = space.build(8, "--max-cost", cap, expect=None)
        assert endpoint.bill <= cap
        assert_billed_as_reported(space, result.json)
        if result.code == 0:
            assert_balanced(space.rows(), 8)
        else:
            assert (cap, "could pass the cap" in result.err) == (0.3, True), result.err


def test_a_limit_in_extra_body_is_what_is_reserved(space):
    space.endpoint.habits, space.endpoint.latency_ms = ("writes_to_the_limit",), 20
    space.configure(model="simulated", price=PRICE, max_tokens=100, extra_body={"max_tokens": 6000})
    space.build(40, "--max-cost", 0.5, expect=3)
    assert 0.35 < space.endpoint.bill <= 0.5
    assert "too small for one call" in space.build(40, "--max-cost", 0.05, expect=3).err


def test_an_ignored_limit_is_noticed_without_a_cap(space):
    space.endpoint.habits = ("knows_only_max_tokens",)
    assert "ignores `max_completion_tokens`" in space.build(4, "--concurrency", 1).err
    assert all(request["max_tokens"] == 2000 for request in space.endpoint.requests[1:])


@pytest.mark.parametrize("body", [{"choices": []}, {"error": {"code": 502, "message": "Upstream"}}])
def test_a_200_that_is_no_answer_counts_as_a_call(space, body):
    space.endpoint.script = lambda _: (200, body, {})
    assert space.build(30, "--max-calls", 20, expect=3).json["calls"] == len(space.endpoint.requests) == 20


def test_prices_are_each_runs_own_and_a_local_model_gets_no_hosted_one(space):
    space.model[1] = "deepseek-chat"
    assert "cost unknown" in space.run("build", "--scenes", 1, *space.model, "--direct").out
    space.model[1] = "gpt-5.2"
    assert "cost $0.0" in space.run("build", "--scenes", 2, *space.model, "--direct").out


def turning_bad(endpoint, after, kind):
    def script(request):
        if len(endpoint.requests) <= after:
            return None
        is_render = request["response_format"]["json_schema"]["name"] == "render"
        return {"leaks": answer(request, 1) if is_render else None, "garbage": "no", "rejects": error(400, "Nope")}[
            kind
        ]

    return script


@pytest.mark.parametrize("after", [0, 100])
@pytest.mark.parametrize("kind", ["leaks", "garbage", "rejects"])
def test_a_model_that_turns_bad_costs_few_calls_and_no_posts(space, after, kind):
    space.endpoint.script, space.endpoint.latency_ms = turning_bad(space.endpoint, after, kind), 5
    result = space.build(150, posts=165, expect=3)
    assert len(space.endpoint.requests) <= after + 300
    assert ("commonest cause" if after or kind != "rejects" else "Nope") in result.err
    space.endpoint.script = None
    assert space.build(150, posts=165).json["scenes"] == 150


def test_a_large_run_proves_itself_first(space):
    space.endpoint.script, space.endpoint.latency_ms = turning_bad(space.endpoint, 0, "leaks"), 5
    space.build(400, "--concurrency", 200, posts=400, expect=3)
    assert len(space.endpoint.requests) < 450


@pytest.mark.parametrize("kind", ["leaks", "garbage"])
def test_a_large_batch_proves_itself_first(space, kind):
    sizes, flags, bad = [], [], turning_bad(space.endpoint, -1, kind)
    while "Wrote" in (err := space.build(300, "--batch-out", "wave.jsonl", *flags, posts=300, expect=3).err):
        wave = read_jsonl("wave.jsonl")
        sizes.append(len(wave))
        bodies = (space.endpoint.complete(line["body"], bad(line["body"])) for line in wave)
        results = (
            {"custom_id": line["custom_id"], "response": {"status_code": 200, "body": body}}
            for line, body in zip(wave, bodies, strict=True)
        )
        flags = ["--batch-in", write_jsonl(space.folder / "results.jsonl", results)]
    assert (sizes[0], "going badly" in err) == (30, True)
    assert sum(sizes) <= 300
    space.configure(batch={"poll_seconds": 0.01})
    assert space.build(300, "--batch", posts=300).json["scenes"] == 300


def test_the_posts_of_discarded_attempts_can_be_freed(space):
    space.endpoint.script = lambda _: "no" if len(space.endpoint.requests) < 3 else None
    assert "restore --discarded" in space.build(6, posts=6, expect=3).err
    assert space.run("restore", "--discarded", "--json").json["posts"] == 2
    assert space.build(6, posts=6).json["scenes"] == 6


def test_reasoning_that_uses_up_the_limit_is_named_and_costs_no_post(space):
    space.endpoint.habits = ("reasons_past_the_limit",)
    err = space.build(40, posts=40, expect=3).err
    assert ("max_tokens" in err, "stronger" in err) == (True, False)
    space.configure(max_tokens=4000)
    assert space.build(40, posts=40).json["scenes"] == 40


@pytest.mark.parametrize("stored_by_format_1", [False, True])
def test_a_failure_is_no_wrong_answer_and_is_asked_again(space, stored_by_format_1):
    rows = read_jsonl(EXAMPLE_SCENES)[:40]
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


def test_a_filtered_question_is_asked_again_and_has_no_score_until_then(space):
    rows = read_jsonl(EXAMPLE_SCENES)[:12]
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
    file = write_jsonl(space.folder / "gold.jsonl", read_jsonl(EXAMPLE_SCENES)[:rows])
    result = space.run("eval", file, *space.model, expect=3)
    assert ("Raise max_tokens" in result.err, "macro-F1" in result.out) == (True, False)
    assert len(space.endpoint.requests) <= 50
    failed = write_jsonl(
        space.folder / "failed.jsonl", [{"id": read_jsonl(file)[0]["id"], "emotion_a": "", "error": "No"}]
    )
    assert "no gold row has an answer" in space.run("score", file, failed, expect=2).err


def test_a_cap_does_not_hide_why_the_attempts_failed(space):
    space.endpoint.habits = ("reasons_past_the_limit",)
    err = space.build(40, "--max-calls", 5, expect=3).err
    assert ("cap of 5 calls" in err, err.count("Raise max_tokens")) == (True, 1)


def test_a_bad_run_counts_all_its_failures_and_quotes_one_fault(space):
    space.endpoint.script, space.endpoint.latency_ms = turning_bad(space.endpoint, 0, "leaks"), 5
    result = space.build(60, expect=3)
    assert f"{result.json['discards']} attempts in a row failed" in result.err
    assert result.err.count("For example") == 1


@pytest.mark.parametrize(("style", "advice"), [("free", "try --style guided"), ("guided", "try a larger model")])
def test_a_scene_that_is_given_up_counts_every_try_and_advises_something_new(space, style, advice):
    space.configure(max_attempts=3)
    space.endpoint.script = lambda request: "no"
    err = space.build(1, "--style", style, expect=3).err
    assert ("failed 3 times" in err, "(3 of 3;" in err, advice in err) == (True, True, True)


def test_a_later_run_is_told_too_that_its_cap_is_not_guaranteed(space):
    space.configure(price=PRICE)
    space.endpoint.habits = ("ignores_every_limit", "writes_to_the_limit")
    space.build(2, "--max-cost", 50)
    assert "cannot be guaranteed" in space.build(4, "--max-cost", 0.05, expect=3).err


def test_a_cap_that_splits_the_waves_says_so_once(space):
    space.configure(price=PRICE, batch={"poll_seconds": 0.01})
    assert space.build(6, "--batch", "--max-cost", 0.1).err.count("more and smaller batches") == 1
    assert "smaller batches" not in space.build(12, "--batch", "--max-cost", 50).err


def test_a_missing_key_is_not_called_a_wrong_one(space):
    space.endpoint.key = "a-secret-key"
    assert "OPENAI_API_KEY is not set" in space.build(2, expect=3).err


@pytest.mark.parametrize(
    ("response", "advice"),
    [
        (error(403, "Project has no access to this model", "model_not_found"), "does not serve the model"),
        (error(404, "Your organization must be verified", "model_not_found"), "does not serve the model"),
        ((400, [{"error": {"message": "API key not valid", "status": "INVALID_ARGUMENT"}}], {}), "OPENAI_API_KEY"),
        (
            (429, [{"error": {"message": "Quota exceeded, limit: 0", "status": "RESOURCE_EXHAUSTED"}}], {}),
            "quota is used up",
        ),
        (error(402, "Insufficient credits"), "Add credit"),
        (error(413, "Request too large on tokens per minute", "rate_limit_exceeded"), "Lower max_tokens"),
        (
            error(400, "'max_tokens' or 'max_completion_tokens' is too large. The context length is 2048"),
            "context is too small",
        ),
        ((200, {"error": "Unexpected endpoint or method"}, {}), "ends in /v1"),
    ],
)
def test_a_stop_quotes_the_provider_and_learns_nothing(space, response, advice):
    space.endpoint.script = lambda _: response
    err, said = space.build(3, expect=3).err, response[1]
    said = (said[0] if isinstance(said, list) else said)["error"]
    assert (said if isinstance(said, str) else said["message"]) in err
    assert advice in err
    assert "refuses" not in err


def test_an_error_that_only_mentions_a_field_teaches_nothing(space):
    space.endpoint.script = lambda _: (
        error(400, "Odd input near 'seed tray'") if len(space.endpoint.requests) == 2 else None
    )
    space.build(4)
    assert all("seed" in request for request in space.endpoint.requests)


def test_a_server_that_takes_one_request_at_a_time_works(space):
    space.endpoint.serial, space.endpoint.latency_ms = True, 100
    space.configure(timeout_seconds=0.6, patience_seconds=0.15)
    assert space.build(16, posts=16).json["scenes"] == 16
    assert space.endpoint.billed_calls < 60


def test_a_gguf_name_with_an_endpoint_is_that_servers_model(space):
    space.model[1] = "/models/small.gguf"
    space.build(1)
    assert (space.endpoint.requests[0]["model"], space.rows()[0]["generator"]) == ("/models/small.gguf", "small.gguf")


def test_every_prompt_names_its_json_keys(space):
    space.build(1, "--judge", "simulated")
    space.build(2, "--style", "guided")
    for probe in ("appraisal", "reasoning"):
        space.run("probe", probe, EXAMPLE_SCENES, "--limit", 4, *space.model)
    for request in space.endpoint.requests:
        keys = request["response_format"]["json_schema"]["schema"]["properties"]
        text = " ".join(message["content"] for message in request["messages"])
        assert all((key if len(keys) > 1 else json.dumps(key)) in text for key in keys)


def test_a_refused_or_lost_batch_does_not_lock_the_project(space):
    space.configure(batch={"poll_seconds": 0.01})
    space.endpoint.batch_fates = ["refused", "deleted"]
    assert "Billing hard limit" in space.build(2, "--batch", expect=3).err
    space.build(2)
    assert "--abandon-batch" in space.build(4, "--batch", expect=3).err
    assert "--abandon-batch" in space.build(4, expect=2).err
    assert space.build(4, "--abandon-batch").json["scenes"] == 4


def test_the_batch_size_grows_back_after_a_full_queue(space):
    space.configure(batch={"poll_seconds": 0.01})
    space.endpoint.batch_fates = ["failed"] * 4
    space.build(20, "--batch")
    assert len(space.endpoint.batches) <= 8

"""A run that goes badly stops early, keeps its posts, and says why."""

import pytest

from habits import error
from simulated_replies import answer
from support import read_jsonl, write_jsonl


def turning_bad(endpoint, after, kind):
    def script(request):
        if len(endpoint.requests) <= after:
            return None
        is_render = request["response_format"]["json_schema"]["name"] == "render"
        return {"leaks": answer(request, 1) if is_render else None, "garbage": "no", "rejects": error(400, "Nope")}[
            kind
        ]

    return script


@pytest.mark.slow
@pytest.mark.parametrize("after", [0, 100])
@pytest.mark.parametrize("kind", ["leaks", "garbage", "rejects"])
def test_a_model_that_turns_bad_costs_few_calls_and_no_posts(space, after, kind):
    space.endpoint.script, space.endpoint.latency_ms = turning_bad(space.endpoint, after, kind), 5
    result = space.build(150, posts=165, expect=3)
    assert len(space.endpoint.requests) <= after + 300
    assert ("commonest cause" if after or kind != "rejects" else "Nope") in result.err
    space.endpoint.script = None
    assert space.build(150, posts=165).json["scenes"] == 150


@pytest.mark.slow
def test_a_large_run_proves_itself_first(space):
    space.endpoint.script, space.endpoint.latency_ms = turning_bad(space.endpoint, 0, "leaks"), 5
    space.build(400, "--concurrency", 200, posts=400, expect=3)
    assert len(space.endpoint.requests) < 450


@pytest.mark.slow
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


@pytest.mark.slow
def test_reasoning_that_uses_up_the_limit_is_named_and_costs_no_post(space):
    space.endpoint.habits = ("reasons_past_the_limit",)
    err = space.build(40, posts=40, expect=3).err
    assert ("max_tokens" in err, "stronger" in err) == (True, False)
    space.configure(max_tokens=4000)
    assert space.build(40, posts=40).json["scenes"] == 40


def test_a_cap_does_not_hide_why_the_attempts_failed(space):
    space.endpoint.habits = ("reasons_past_the_limit",)
    err = space.build(40, "--max-calls", 5, expect=3).err
    assert ("cap of 5 calls" in err, err.count("Raise max_tokens")) == (True, 1)


@pytest.mark.slow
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

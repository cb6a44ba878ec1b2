"""Faults, money, batches and several generators."""

import json
import random
import resource
import signal
import sqlite3
import time
from collections import Counter

import pytest

from balance import NEGATIVE, POSITIVE, assert_balanced, pair_of
from endpoint import Endpoint
from habits import PRICE, error
from support import read_jsonl, start, wait_until, write_jsonl


def stored_seeds(space):
    """Each request's seed is the start of its key in the ledger."""
    keys = sqlite3.connect(space.project / "store.sqlite").execute("SELECT key FROM calls")
    return {int(key[:7], 16) for (key,) in keys}


def test_after_kills_only_calls_in_flight_are_repeated(space):
    space.endpoint.latency_ms, space.endpoint.invalid_rate = 20, 0.2
    rng, requests = random.Random(0), space.endpoint.requests
    stored, start_of_run = set(), 0
    for _ in range(5):
        with start(*space.build_arguments(120, "--direct", "--concurrency", 6)) as build:
            wait_until(lambda goal=start_of_run + rng.randint(1, 60): len(requests) >= goal, pause=0.002)  # noqa: B008
            build.kill()
        assert stored.isdisjoint(request["seed"] for request in requests[start_of_run:])
        stored, start_of_run = stored_seeds(space), len(requests)
    space.build(120)
    assert_balanced(space.rows(), 120)
    assert len(requests) - len(stored_seeds(space)) <= 5 * 6


def test_ctrl_c_stores_what_is_in_flight_and_says_how_to_go_on(space):
    space.endpoint.latency_ms = 200
    with start(*space.build_arguments(100, "--direct", "--concurrency", 4)) as build:
        wait_until(lambda: len(space.endpoint.requests) > 10)
        build.send_signal(signal.SIGINT)
        out, err = build.communicate()
    assert (build.returncode, "Traceback" in err) == (3, False)
    assert "Run the same command" in err
    assert json.loads(out)["calls"] == len(space.endpoint.requests)


def test_mixed_faults_leave_the_quotas_exact_and_buy_nothing_twice(space):
    space.endpoint.fault_rate = 0.2
    # A slot gives up its type only on its last try, which these faults never come near.
    space.configure(timeout_seconds=1, max_attempts=30)
    summary = space.build(100, "--concurrency", 32).json
    assert_balanced(space.rows(), 100)
    assert set(space.endpoint.answered.values()) == {1}
    assert {"draft_refused", "render_filtered"} <= summary["work"]["discarded"].keys()


def test_transport_faults_use_up_neither_repairs_nor_posts(space):
    space.endpoint.fault_rate, space.endpoint.faults = 0.3, ("throttle", "server_error", "drop", "fenced")
    summary = space.build(20, posts=20).json
    assert (summary["calls"], summary["repairs"], summary["discards"]) == (60, 0, 0)


def test_concurrency_is_used_capped_and_backs_off_under_throttling(space):
    space.endpoint.latency_ms = 100
    space.build(30, "--concurrency", 12)
    assert space.endpoint.most_in_flight == 12
    space.endpoint.capacity, space.endpoint.latency_ms = 4, 20
    space.build(110, "--concurrency", 32)
    assert space.endpoint.throttled < 240 / 2


@pytest.mark.parametrize("limit", [{"requests_per_minute": 600}, {"tokens_per_minute": 700_000}])
def test_rate_limits_space_the_requests_out(space, limit):
    space.configure(**limit)
    space.build(4)
    starts = sorted(start for start, _ in space.endpoint.spans)
    assert starts[-1] - starts[0] > 0.7


def test_retry_after_is_honoured(space):
    replies = [error(429, "Slow down", retry_after=2)]
    space.endpoint.script = lambda _: (
        (replies.append(time.monotonic()) or replies.pop(0)) if len(space.endpoint.requests) == 1 else None
    )
    space.build(1)
    assert space.endpoint.spans[0][0] - replies[0] >= 2


def test_a_rejected_post_costs_its_attempt_and_no_more(space):
    space.endpoint.script = lambda _: error(400, "Invalid prompt") if len(space.endpoint.requests) == 2 else None
    assert space.build(6).json["work"]["discarded"] == {"draft_rejected": 1}


@pytest.mark.parametrize(
    ("response", "message"),
    [
        (error(401, "Incorrect key sk-very-secret"), "refused the key"),
        (error(404, "The model does not exist", "model_not_found"), "does not serve the model 'simulated'"),
        (error(429, "You exceeded your current quota", "insufficient_quota"), "quota is used up"),
        (error(503, "Down, sk-very-secret"), "No answer from"),
        ((200, b"<html>", {}), "not a chat completion"),
        (error(400, "Nope"), "rejects every request"),
    ],
)
def test_a_hopeless_endpoint_stops_the_run_and_costs_no_post(space, monkeypatch, response, message):
    monkeypatch.setenv("OPENAI_API_KEY", "sk-very-secret")
    space.configure(patience_seconds=0.5)
    space.endpoint.latency_ms, space.endpoint.script = 0, lambda _: response
    result = space.build(12, posts=16, expect=3)
    assert message in result.err.splitlines()[-1]
    space.endpoint.script = None
    assert space.build(12, posts=16).json["scenes"] == 12
    written = b"".join(path.read_bytes() for path in space.project.rglob("*") if path.is_file())
    assert b"sk-very-secret" not in written + (result.out + result.err).encode()


def test_an_unreachable_endpoint_or_a_missing_key_gets_one_clear_line(space):
    with Endpoint() as closed:
        pass
    space.configure(patience_seconds=0.5)
    assert "No answer from" in space.build(1, "--base-url", closed.url, expect=3).err
    assert "Set OPENAI_API_KEY" in space.run("build", "--model", "gpt-5.2", "--direct", expect=2).err


def test_a_full_disk_stops_the_run_and_the_work_is_kept(space):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    with start(*space.build_arguments(100, "--direct"), preexec_fn=limit_file_size) as build:
        err = build.communicate()[1]
    assert (build.returncode, "Traceback" in err, "space" in err) == (3, False, True)
    assert space.build(100).json["scenes"] == 100


@pytest.mark.parametrize(
    "refused",
    [("temperature", "seed"), ("max_completion_tokens", "max_tokens"), ("json_schema",), ("response_format",)],
)
def test_an_endpoint_that_refuses_a_field_still_works_and_the_user_is_told(space, refused):
    space.endpoint.refuses = refused
    result = space.build(8, posts=8)
    assert (result.json["calls"], result.json["discards"]) == (24, 0)
    assert result.err.count("The endpoint for simulated refuses") == (1 if refused == ("json_schema",) else 2)


def test_caps_hold_across_concurrent_calls_and_nothing_is_wasted(space):
    space.endpoint.latency_ms = 30
    assert "needs a price" in space.build(40, "--max-cost", 1, expect=2).err
    assert space.build(40, "--max-calls", 25, expect=3).json["calls"] == len(space.endpoint.requests) == 25
    space.configure(model="simulated", price=PRICE, max_tokens=300)
    assert 0.08 < space.build(40, "--max-cost", 0.1, expect=3).json["cost"] <= 0.1
    usage = space.build(40).json["usage"]
    assert len(space.endpoint.requests) == 120
    for line in usage[1:]:
        assert line["cached_tokens"] > 0
    total = sqlite3.connect(space.project / "store.sqlite").execute(
        "SELECT sum(cost), sum(2 * prompt_tokens - cached_tokens + 10 * completion_tokens) / 1e6 FROM calls WHERE cost"
    )
    assert pytest.approx(0) == (lambda cost, expected: cost - expected)(*total.fetchone())


def test_an_estimate_calls_nothing_and_comes_close(space):
    space.model[1] = "gpt-5.2"
    first = space.build(40, "--estimate").json
    assert (space.endpoint.requests, first["basis"], first["scenes"]) == ([], "prompts", 40)
    assert 0.3 < space.build(40).json["cost"] / first["cost"] < 1.2
    second = space.build(100, "--estimate").json
    assert (second["basis"], second["calls"]) == ("history", 180)
    assert space.build(100).json["cost"] == pytest.approx(second["cost"], rel=0.1)


def test_generators_share_a_build_by_weight_evenly_over_the_emotions(space):
    with Endpoint() as other:
        space.configure(
            generators=[{"model": "one", "weight": 3}, {"model": "two", "base_url": other.url}],
            base_url=space.endpoint.url,
        )
        space.run("build", "--scenes", 100, "--source", space.posts(110), "--direct")
    scenes = space.rows()[::2]
    assert Counter(row["generator"] for row in scenes) == {"one": 75, "two": 25}
    assert {request["model"] for request in other.requests} == {"two"}
    by_two = Counter(emotion for row in scenes if row["generator"] == "two" for emotion in pair_of(row))
    assert all(4 <= by_two[emotion] <= 6 for emotion in POSITIVE + NEGATIVE)


def test_batches_cost_half_and_survive_partial_failed_expired_and_unconfirmed_ones(space):
    space.configure(model="simulated", price=PRICE, batch={"poll_seconds": 0.05})
    space.endpoint.invalid_rate, space.endpoint.refuses = 0.2, ("temperature",)
    space.endpoint.batch_fates = ["completed", "lost_reply", "partial", "failed", "expired"]
    summary = space.build(20, "--batch").json
    assert_balanced(space.rows(), 20)
    assert (space.endpoint.requests, set(space.endpoint.answered.values())) == ([], {1})
    full = (
        sum(2 * u["prompt_tokens"] - u["cached_tokens"] + 10 * u["completion_tokens"] for u in summary["usage"]) / 1e6
    )
    assert summary["cost"] == pytest.approx(full / 2)
    assert space.build(30, "--batch", "--max-calls", 14, expect=3).json["calls"] == 14


def test_a_restart_collects_its_batch_and_does_not_submit_it_again(space):
    space.endpoint.batch_fates = ["waiting"]
    with start(*space.build_arguments(10, "--direct", "--batch")) as build:
        wait_until(lambda: space.endpoint.batches)
        build.kill()
    assert "Add --batch" in space.build(10, expect=2).err
    space.endpoint.batches["batch-0"]["fate"] = "completed"
    space.configure(batch={"poll_seconds": 0.05})
    assert space.build(10, "--batch").json["calls"] == 30
    assert len(space.endpoint.batches) == 2


def test_waves_go_through_files_for_an_offline_runner(space):
    sizes, flags = [], []
    while space.build(10, "--batch-out", "wave.jsonl", *flags, expect=None).code == 3:
        wave = read_jsonl("wave.jsonl")
        sizes.append(len(wave))
        flags = ["--batch-in", write_jsonl(space.folder / "results.jsonl", map(space.endpoint.batch_result, wave))]
    assert sizes == [10, 20]
    assert_balanced(space.rows(), 10)
    assert "line 1: not a batch result" in space.build(11, "--batch-in", "wave.jsonl", expect=2).err

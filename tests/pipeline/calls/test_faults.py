"""Endpoints that fail, refuse or cannot be reached."""

import pytest

from balance import assert_balanced
from endpoint import Endpoint
from habits import error


@pytest.mark.slow
def test_mixed_faults_leave_the_quotas_exact_and_buy_nothing_twice(space):
    space.endpoint.fault_rate = 0.2
    # A slot gives up its type only on its last try, which these faults never come near.
    space.configure(timeout_seconds=1, max_attempts=30)
    summary = space.build(100, "--concurrency", 32).json
    assert_balanced(space.rows(), 100)
    assert set(space.endpoint.answered.values()) == {1}
    assert {"draft_refused", "render_filtered"} <= summary["work"]["discarded"].keys()


@pytest.mark.slow
def test_transport_faults_use_up_neither_repairs_nor_posts(space):
    space.endpoint.fault_rate, space.endpoint.faults = 0.3, ("throttle", "server_error", "drop", "fenced")
    summary = space.build(20, posts=20).json
    assert (summary["calls"], summary["repairs"], summary["discards"]) == (60, 0, 0)


def test_a_rejected_post_costs_its_attempt_and_no_more(space):
    space.endpoint.script = lambda _: error(400, "Invalid prompt") if len(space.endpoint.requests) == 2 else None
    assert space.build(6).json["work"]["discarded"] == {"draft_rejected": 1}


@pytest.mark.slow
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


@pytest.mark.slow
def test_an_unreachable_endpoint_or_a_missing_key_gets_one_clear_line(space):
    with Endpoint() as closed:
        pass
    space.configure(patience_seconds=0.5)
    unreachable = ("--model", "simulated", "--base-url", closed.url)
    assert "No answer from" in space.run("build", "--scenes", 1, *unreachable, "--direct", expect=3).err
    assert "Set OPENAI_API_KEY" in space.run("build", "--model", "gpt-5.2", "--direct", expect=2).err


def test_a_missing_key_is_not_called_a_wrong_one(space):
    space.endpoint.key = "a-secret-key"
    assert "OPENAI_API_KEY is not set" in space.build(2, expect=3).err


@pytest.mark.slow
def test_a_server_that_takes_one_request_at_a_time_works(space):
    space.endpoint.serial, space.endpoint.latency_ms = True, 100
    space.configure(timeout_seconds=0.6, patience_seconds=0.15)
    assert space.build(16, posts=16).json["scenes"] == 16
    assert space.endpoint.billed_calls < 60

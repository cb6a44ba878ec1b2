"""Caps hold, and the bill is what we report, on endpoints that behave as real ones do."""

import sqlite3
import tempfile
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from balance import assert_balanced
from endpoint import Endpoint
from habits import HABITS, PRICE
from support import Workspace

MIXABLE = sorted(HABITS.keys() - {"reasons_past_the_limit"})
UNLIMITED = {"thinks_in_the_total", "ignores_every_limit", "takes_no_limit"}


def assert_billed_as_reported(space, summary):
    # A reply that the endpoint refuses itself has no usage, so we estimate one that this endpoint does not bill.
    if "checks_the_json_itself" in space.endpoint.habits:
        assert summary["cost"] >= space.endpoint.bill * 0.999
    else:
        assert (summary["cost"], summary["calls"]) == (pytest.approx(space.endpoint.bill), space.endpoint.billed_calls)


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


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
@pytest.mark.parametrize("body", [{"choices": []}, {"error": {"code": 502, "message": "Upstream"}}])
def test_a_200_that_is_no_answer_counts_as_a_call(space, body):
    space.endpoint.script = lambda _: (200, body, {})
    assert space.build(30, "--max-calls", 20, expect=3).json["calls"] == len(space.endpoint.requests) == 20


def test_a_later_run_is_told_too_that_its_cap_is_not_guaranteed(space):
    space.configure(price=PRICE)
    space.endpoint.habits = ("ignores_every_limit", "writes_to_the_limit")
    space.build(2, "--max-cost", 50)
    assert "cannot be guaranteed" in space.build(4, "--max-cost", 0.05, expect=3).err

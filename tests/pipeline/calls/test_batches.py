"""Builds in batches, through a provider's API or through files."""

import pytest

from balance import assert_balanced
from habits import PRICE
from support import read_jsonl, start, wait_until, write_jsonl


@pytest.mark.slow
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


@pytest.mark.slow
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


@pytest.mark.slow
def test_a_cap_that_splits_the_waves_says_so_once(space):
    space.configure(price=PRICE, batch={"poll_seconds": 0.01})
    assert space.build(6, "--batch", "--max-cost", 0.1).err.count("more and smaller batches") == 1
    assert "smaller batches" not in space.build(12, "--batch", "--max-cost", 50).err


def test_a_refused_or_lost_batch_does_not_lock_the_project(space):
    space.configure(batch={"poll_seconds": 0.01})
    space.endpoint.batch_fates = ["refused", "deleted"]
    assert "Billing hard limit" in space.build(2, "--batch", expect=3).err
    space.build(2)
    assert "--abandon-batch" in space.build(4, "--batch", expect=3).err
    assert "--abandon-batch" in space.build(4, expect=2).err
    assert space.build(4, "--abandon-batch").json["scenes"] == 4


@pytest.mark.slow
def test_the_batch_size_grows_back_after_a_full_queue(space):
    space.configure(batch={"poll_seconds": 0.01})
    space.endpoint.batch_fates = ["failed"] * 4
    space.build(20, "--batch")
    assert len(space.endpoint.batches) <= 8

"""Concurrency, rate limits and waiting when told to."""

import time

import pytest

from habits import error

pytestmark = pytest.mark.slow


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

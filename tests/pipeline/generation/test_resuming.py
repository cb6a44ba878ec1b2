"""A build goes on after a kill, Ctrl-C or a full disk."""

import json
import random
import resource
import signal
import sqlite3

import pytest

from balance import assert_balanced
from support import start, wait_until

pytestmark = pytest.mark.slow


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


def test_a_full_disk_stops_the_run_and_the_work_is_kept(space):
    def limit_file_size():
        resource.setrlimit(resource.RLIMIT_FSIZE, (900_000, 900_000))

    with start(*space.build_arguments(100, "--direct"), preexec_fn=limit_file_size) as build:
        err = build.communicate()[1]
    assert (build.returncode, "Traceback" in err, "space" in err) == (3, False, True)
    assert space.build(100).json["scenes"] == 100

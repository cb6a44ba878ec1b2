"""A real Dask cluster of two worker processes, each with an endpoint of its own."""

import json
import os
import subprocess
import sys
from contextlib import ExitStack
from types import SimpleNamespace

import pytest
from distributed import LocalCluster

from balance import assert_balanced
from endpoint import Endpoint
from simulated_replies import answer
from support import start, wait_until

pytestmark = pytest.mark.slow


@pytest.fixture
def cluster(tmp_path):
    with ExitStack() as stack:
        scheduler = stack.enter_context(
            LocalCluster(n_workers=0, processes=True, host="127.0.0.1", dashboard_address=None)
        )
        endpoints, workers = [stack.enter_context(Endpoint(latency_ms=30)) for _ in range(2)], []
        for endpoint in endpoints:
            command = [sys.executable, "-m", "distributed.cli.dask_worker", scheduler.scheduler_address]
            command += ["--no-nanny", "--no-dashboard", "--nthreads", "1", "--host", "127.0.0.1"]
            environment = os.environ | {"CHIAROSCURO_BASE_URL": endpoint.url}
            workers.append(stack.enter_context(subprocess.Popen(command, env=environment, stderr=subprocess.DEVNULL)))
            stack.callback(workers[-1].kill)
        wait_until(lambda: len(scheduler.scheduler.workers) == 2)
        yield SimpleNamespace(address=scheduler.scheduler_address, endpoints=endpoints, workers=workers)


def test_caps_hold_and_a_killed_worker_costs_at_most_its_shard(space, cluster):
    def calls():
        return [len(endpoint.requests) for endpoint in cluster.endpoints]

    space.configure(dask={"shard_size": 6}, validators=["mine.py:check"])
    (space.project / "mine.py").write_text("def check(version):\n    return []\n")
    assert space.build(60, "--dask", cluster.address, "--max-calls", 25, expect=3).json["calls"] == sum(calls()) == 25
    before = calls()
    with start(*space.build_arguments(60, "--dask", cluster.address, "--concurrency", 4)) as build:
        wait_until(lambda: calls()[0] > before[0] + 5 or build.poll() is not None)
        cluster.workers[0].kill()
        out, err = build.communicate(timeout=180)
    assert (build.returncode, "A worker was lost" in err) == (0, True), err
    assert json.loads(out)["scenes"] == 60
    assert_balanced(space.rows(), 60)
    assert 180 < sum(calls()) <= 180 + 6 * 3
    assert space.endpoint.requests == []


def test_a_model_that_turns_bad_on_a_cluster_costs_few_calls_and_no_posts(space, cluster):
    for endpoint in cluster.endpoints:
        endpoint.script = lambda request, served_by=endpoint: answer(request, len(served_by.requests) > 50)
    assert "going badly" in space.build(150, "--dask", cluster.address, posts=160, expect=3).err
    assert sum(len(endpoint.requests) for endpoint in cluster.endpoints) <= 100 + 300
    assert space.build(150, posts=160).json["scenes"] == 150

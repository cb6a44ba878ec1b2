"""The installed command runs a build on a private Prefect server."""

import json
import os
import sqlite3
from pathlib import Path

import psutil
import pytest

from chiaroscuro.flows.private_server import database

from balance import assert_balanced
from support import start, wait_until

pytestmark = pytest.mark.slow


def prefect_rows(query):
    return sqlite3.connect(database()).execute(query).fetchall()


def is_gone(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_build_runs_as_a_quiet_prefect_flow_that_leaves_no_process_behind(space):
    space.endpoint.latency_ms = 50
    killed = start(*space.build_arguments(30, "--concurrency", 2))
    wait_until(lambda: len(space.endpoint.requests) > 5)
    children = psutil.Process(killed.pid).children(recursive=True)
    killed.kill()
    killed.communicate()
    assert children
    wait_until(lambda: all(map(is_gone, children)), 20)

    resumed = start(*space.build_arguments(30))
    out, err = resumed.communicate()
    assert (resumed.returncode, json.loads(out)["scenes"]) == (0, 30), err
    assert "flow run" not in err.lower()
    assert_balanced(space.rows(), 30)
    first, second = space.run("log", "--json").lines
    assert (first["state"], first["exit_code"], second["state"]) == ("killed", None, "completed")
    assert first["calls"] > 0 and first["calls"] + second["calls"] == space.status()["calls"]
    of_second_run = (
        f"flow_run_id = (SELECT id FROM flow_run WHERE name = '{second['flow_run']}' AND state_type = 'COMPLETED')"
    )
    assert any(
        "30 of 30 scenes" in data for (data,) in prefect_rows(f"SELECT data FROM artifact WHERE {of_second_run}")
    )
    assert not list(Path(os.environ["PREFECT_HOME"]).glob("*.db"))

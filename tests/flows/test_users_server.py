"""A build on the user's own Prefect server."""

import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

import pytest

from support import start, wait_until

pytestmark = pytest.mark.slow


def test_on_the_users_server_a_cancel_stops_the_spending_and_both_records_agree(space):
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    url, env = f"http://127.0.0.1:{port}/api", os.environ | {"PREFECT_HOME": str(space.folder / "prefect")}

    def api(path, body=None):
        request = urllib.request.Request(
            url + path, json.dumps(body or {}).encode(), {"Content-Type": "application/json"}
        )
        with suppress(OSError):
            return json.load(urllib.request.urlopen(request))

    command = [Path(sys.executable).with_name("prefect"), "server", "start", "--port", str(port), "--no-ui"]
    with subprocess.Popen(command, env=env, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as server:
        try:
            wait_until(lambda: api("/flow_runs/filter") is not None, pause=0.5)
            space.endpoint.latency_ms = 200
            with start(*space.build_arguments(100, "--concurrency", 2), env=env | {"PREFECT_API_URL": url}) as build:
                wait_until(lambda: len(space.endpoint.requests) > 6)
                (flow,) = api("/flow_runs/filter")
                api(f"/flow_runs/{flow['id']}/set_state", {"state": {"type": "CANCELLING"}})
                err = build.communicate()[1]
            (logged,) = space.run("log", "--json").lines
            assert (build.returncode, "Cancelled in Prefect" in err, "Traceback" in err) == (3, True, False)
            assert logged["calls"] == len(space.endpoint.requests) < 150
            (flow,) = api("/flow_runs/filter")
            assert (flow["name"], flow["state_type"]) == (logged["flow_run"], "CANCELLED")
            assert flow["state"]["message"] == logged["stopped"]
            assert f"in {logged['calls']} calls" in str(api("/logs/filter"))
            wait_until(
                lambda: (
                    {run["name"].split("-")[0] for run in api("/task_runs/filter")} == {"select", "generate", "export"}
                ),
                30,
                0.5,
            )
        finally:
            server.terminate()

"""The log, backups, and a project on the user's own Prefect server."""

import json
import os
import socket
import subprocess
import sys
import urllib.request
from contextlib import suppress
from pathlib import Path

from chiaroscuro.flows.deployments import expand_flow

from balance import assert_balanced
from simulated_replies import synthetic_post
from support import Workspace, annotate, run, start, wait_until


def test_the_log_has_each_run_that_changes_or_spends_and_no_other(space):
    space.configure(price={"input": 1, "output": 2})
    stopped = space.build(10, "--max-calls", 12, expect=3).json
    space.build(10)
    annotate(space)
    scene = space.rows()[0]
    space.run("edit", scene["id"], "--sentence", "A private sentence", "--reason", "why", expect=2)
    space.run("drop", scene["scene_id"])
    for looking in (["status"], ["audit"], ["find"], ["release", "--dry-run"], ["build", *space.model, "--estimate"]):
        space.run(*looking)
    runs = space.run("log", "--json").lines
    assert [(one["command"], one["exit_code"]) for one in runs] == [
        ("build", 3), ("build", 0), (("review "
        "export"), 0), ("review import", 0), ("review import", 0), ("edit", 2), ("drop", 0),
    ]  # fmt: skip
    assert all(runs[0][key] == stopped[key] for key in ("calls", "tokens", "cost", "stopped")) and stopped["cost"]
    assert (runs[3]["did"], runs[6]["did"]) == ({"answers": 10}, {"scenes dropped": 1})
    assert space.status()["last_run"] == runs[-1] and "private" not in str(runs)
    assert "build --scenes 10" in space.run("log").out


def test_a_backup_made_during_a_build_restores_with_or_without_its_posts(space):
    space.endpoint.latency_ms = 30
    copies = [Workspace(space.folder / name, space.endpoint) for name in ("whole", "bare")]
    with start(*space.build_arguments(40, "--direct", "--concurrency", 2)) as build:
        wait_until(lambda: len(space.endpoint.requests) > 20)
        assert space.status()["last_run"]["state"] == "running"
        for copy, flags in zip(copies, ([], ["--without-posts"]), strict=True):
            space.run("backup", "--out", copy.project / "store.sqlite", *flags)
        build.kill()
    space.endpoint.latency_ms, ending = 0, synthetic_post(0)["selftext"][-90:].encode()
    assert [ending in (copy.project / "store.sqlite").read_bytes() for copy in copies] == [True, False]
    assert "Out of posts" in copies[1].run("build", *space.model, "--direct", expect=3).err
    for copy in copies:
        assert 0 < copy.build(40).json["new_scenes"] < 40
        assert_balanced(copy.rows(), 40)
    assert "no earlier backup" in space.run("backup", "--out", space.project / "chiaroscuro.yaml", expect=2).err
    assert str(copies[0].project / "store.sqlite") in space.run("drop", "p0", "--json").json["files"]


def test_git_sees_only_the_settings_of_a_project(space):
    space.project.mkdir()
    (space.project / ".gitignore").write_text("mine")
    for _ in range(2):
        run("init", space.project)
    space.posts(3).rename(space.project / "posts.jsonl")
    space.build(2)
    subprocess.run(["git", "init", "-q"], cwd=space.project, check=True)
    seen = subprocess.check_output(["git", "ls-files", "-o", "--exclude-standard"], cwd=space.project, text=True)
    lines = (space.project / ".gitignore").read_text().splitlines()
    assert (seen.split(), lines[0], len(lines)) == ([".gitignore", "chiaroscuro.yaml"], "mine", len(set(lines)))


def test_a_flows_parameters_make_a_form():
    step = expand_flow.parameters.properties["step"]
    assert {"type": "integer"} in step["anyOf"] and step["description"]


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


def test_a_store_that_is_older_than_a_release_makes_no_other(space):
    space.build(20)
    space.run("backup", "--out", space.folder / "old/store.sqlite")
    space.run("drop", "--post", space.rows()[0]["scene_id"])
    space.run("release", "--labels", "generation", "--direct", "--out", space.folder / "old/releases/1.0.0")
    for version in ("1.0.0", "2.0.0"):
        refused = run("release", "-p", "old", "--labels", "generation", "--version", version, "--direct", expect=2)
        assert "Restore a newer backup" in refused.err

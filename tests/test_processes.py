"""The installed command in processes of its own, with the real Prefect and llama.cpp servers."""

import json
import os
import sqlite3
import subprocess
import sys
import urllib.error
import urllib.request
from pathlib import Path

import psutil
import pytest

from chiaroscuro.flows.private_server import database
from chiaroscuro.pipeline.calls.embedded.server import serve
from chiaroscuro.pipeline.calls.embedded.weights import gguf_path

from balance import assert_balanced
from support import run, start, wait_until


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
    own = f"flow_run_id = (SELECT id FROM flow_run WHERE name = '{second['flow_run']}' AND state_type = 'COMPLETED')"
    assert any("30 of 30 scenes" in data for (data,) in prefect_rows(f"SELECT data FROM artifact WHERE {own}"))
    assert not list(Path(os.environ["PREFECT_HOME"]).glob("*.db"))


def test_the_embedded_model_writes_a_valid_scene_through_the_real_server(space):
    # Replies vary with timing, since two are decoded together. This seed plans joy and anger, which the tiny model
    # manages about every other time. Most other pairs it seldom does.
    space.configure(seed=6, max_attempts=16, max_repairs=2, max_wasted_calls=500)
    summary = space.run("build", "--scenes", 1, "--model", "embedded:tiny", "--direct", "--json").json
    assert {space.rows()[0][f"generation_emotion_{person}"] for person in "ab"} == {"joy", "anger"}
    assert summary["scenes"] == 1
    assert [report["violations"] for report in space.run("validate", "--json").lines] == [[], []]
    assert {(line["model"], line["cost"]) for line in summary["usage"]} == {("HuggingFaceTB/SmolLM2-135M-Instruct", 0)}
    assert "reply/bad_json" not in summary["work"]["violations"]


def test_the_embedded_server_is_on_loopback_and_needs_its_key():
    with serve(gguf_path("embedded:tiny")) as address:
        assert address.base_url.startswith("http://127.0.0.1:")
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(f"{address.base_url}/chat/completions", b"{}")


def test_a_file_that_is_no_model_is_refused(space):
    (space.folder / "bad.gguf").write_text("hello")
    assert "not a GGUF file" in space.run("build", "--scenes", 1, "--model", "bad.gguf", "--direct", expect=2).err


def test_status_loads_no_heavy_library(space):
    run("init", space.project)
    code = "import sys, atexit; atexit.register(lambda: print(*sys.modules))\n"
    code += "from chiaroscuro.cli.main import main; main()"
    loaded = subprocess.check_output([sys.executable, "-c", code, "status", "-p", space.project], text=True).split()
    assert "chiaroscuro.pipeline.operations.status" in loaded
    assert not {"prefect", "openai", "spacy", "datasets", "sklearn", "scipy", "pandas"} & set(loaded)


def test_help_shows_no_type_for_a_flag():
    for command in ([], ["build"], ["review", "export"]):
        assert "--help" in (text := run(*command, "--help").out) and "bool" not in text

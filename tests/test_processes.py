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

from chiaroscuro.pipeline.calls.embedded.server import serve
from chiaroscuro.pipeline.calls.embedded.weights import gguf_path

from balance import assert_balanced
from support import run, start, wait_until


def prefect_rows(query):
    return sqlite3.connect(Path(os.environ["PREFECT_HOME"]) / "prefect.db").execute(query).fetchall()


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
    finished = {
        name.split("-")[0] for (name,) in prefect_rows("SELECT name FROM task_run WHERE state_type = 'COMPLETED'")
    }
    assert finished >= {"select", "generate", "export"}
    assert any("30 of 30 scenes" in data for (data,) in prefect_rows("SELECT data FROM artifact"))


def test_the_embedded_model_answers_through_the_real_server(space):
    space.configure(max_attempts=1, max_repairs=1)
    summary = space.run("build", "--scenes", 1, "--model", "embedded:tiny", "--direct", "--json", expect=None).json
    # A model this small may not manage a valid scene. It must still be heard, in the asked-for shape, and recorded.
    assert summary["work"]["versions"] == 2
    assert {(line["model"], line["cost"]) for line in summary["usage"]} == {("HuggingFaceTB/SmolLM2-135M-Instruct", 0)}
    assert all(line["completion_tokens"] > 0 for line in summary["usage"])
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

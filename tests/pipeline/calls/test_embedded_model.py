"""The embedded model, and the real llama.cpp server behind it."""

import os
import urllib.error
import urllib.request

import pytest

from chiaroscuro.pipeline.calls.embedded.server import serve
from chiaroscuro.pipeline.calls.embedded.weights import gguf_path


@pytest.fixture
def one_core():
    """The model's threads wait for each other, which takes long while other tests use the cores."""
    if not hasattr(os, "sched_setaffinity"):
        yield
        return
    cores = os.sched_getaffinity(0)
    os.sched_setaffinity(0, {min(cores)})
    yield
    os.sched_setaffinity(0, cores)


@pytest.mark.slow
def test_the_embedded_model_writes_a_valid_scene_through_the_real_server(space, one_core):
    # Replies vary with timing, since two are decoded together. This seed plans joy and anger, which the tiny model
    # manages about every other time. Most other pairs it seldom does.
    space.configure(seed=50, max_attempts=16, max_repairs=2, max_wasted_calls=500)
    summary = space.run("build", "--scenes", 1, "--model", "embedded:tiny", "--direct", "--json").json
    assert {space.rows()[0][f"generation_emotion_{person}"] for person in "ab"} == {"joy", "anger"}
    assert summary["scenes"] == 1
    assert [report["violations"] for report in space.run("validate", "--json").lines] == [[], []]
    assert {(line["model"], line["cost"]) for line in summary["usage"]} == {("HuggingFaceTB/SmolLM2-135M-Instruct", 0)}
    assert "reply/bad_json" not in summary["work"]["violations"]


@pytest.mark.slow
def test_the_embedded_server_is_on_loopback_and_needs_its_key():
    with serve(gguf_path("embedded:tiny")) as address:
        assert address.base_url.startswith("http://127.0.0.1:")
        with pytest.raises(urllib.error.HTTPError, match="401"):
            urllib.request.urlopen(f"{address.base_url}/chat/completions", b"{}")


@pytest.mark.slow
def test_a_file_that_is_no_model_is_refused(space):
    (space.folder / "bad.gguf").write_text("hello")
    assert "not a GGUF file" in space.run("build", "--scenes", 1, "--model", "bad.gguf", "--direct", expect=2).err


def test_a_gguf_name_with_an_endpoint_is_that_servers_model(space):
    space.model[1] = "/models/small.gguf"
    space.build(1)
    assert (space.endpoint.requests[0]["model"], space.rows()[0]["generator"]) == ("/models/small.gguf", "small.gguf")


def test_a_forgotten_model_is_said_before_any_download(space, monkeypatch):
    monkeypatch.setenv("CHIAROSCURO_CACHE", str(space.folder / "cache"))
    space.build(3)
    result = space.run("build", "--scenes", 4, "--direct", "--max-calls", 0, expect=3)
    assert "built with simulated, but no model is named now" in result.err
    assert not (space.folder / "cache").exists()

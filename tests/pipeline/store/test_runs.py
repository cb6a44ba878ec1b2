"""The log of runs."""

import pytest

from habits import error
from support import annotate

pytestmark = pytest.mark.slow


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
    assert [(logged["command"], logged["exit_code"]) for logged in runs] == [
        ("build", 3), ("build", 0), (("review "
        "export"), 0), ("review import", 0), ("review import", 0), ("edit", 2), ("drop", 0),
    ]  # fmt: skip
    assert all(runs[0][key] == stopped[key] for key in ("calls", "tokens", "cost", "stopped")) and stopped["cost"]
    assert (runs[3]["did"], runs[6]["did"]) == ({"answers": 10}, {"scenes dropped": 1})
    assert space.status()["last_run"] == runs[-1] and "private" not in str(runs)
    assert "build --scenes 10" in space.run("log").out


def test_the_log_keeps_the_cause_of_an_error(space):
    space.endpoint.script = lambda request: error(404, "The model 'simulated' does not exist", "model_not_found")
    said = space.build(1, expect=None).err
    logged = space.run("log", "--json").lines[0]["stopped"]
    assert "does not exist" in said
    assert "does not exist" in logged

"""`repair` has a model correct stored scenes."""

import json

from support import found_ids


def test_a_model_repairs_within_the_caps_and_is_paid_once(space, imported):
    flags = ["x0", "x2", *space.model, "--keep-gold", "--json"]
    space.run("repair", *flags, "--max-calls", 0, expect=3)
    assert space.run("repair", *flags, "--dry-run").json["calls"] == 1
    assert found_ids(space, "--violation", "leakage") == ["x0"]
    result = space.run("repair", *flags).json
    assert (result["calls"], list(result["left"]), found_ids(space, "--violation", "leakage")) == (0, ["x2-p"], [])
    assert "happily" not in json.dumps(space.rows())
    assert space.status()["with_gold"] == 4
    assert "still had a fault" in space.run("repair", "x1", *space.model).out


def test_a_dry_run_that_spends_is_in_the_log(space, imported):
    space.run("repair", "x0", *space.model, "--dry-run")
    newest = next(run for run in space.run("log", "--json").lines if run["command"] == "repair")
    assert newest["calls"] == len(space.endpoint.requests) > 0

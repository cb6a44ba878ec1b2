"""`build --estimate`."""

import pytest

pytestmark = pytest.mark.slow


def test_an_estimate_calls_nothing_and_comes_close(space):
    space.model[1] = "gpt-5.2"
    first = space.build(40, "--estimate").json
    assert (space.endpoint.requests, first["basis"], first["scenes"]) == ([], "prompts", 40)
    assert 0.3 < space.build(40).json["cost"] / first["cost"] < 1.2
    second = space.build(100, "--estimate").json
    assert (second["basis"], second["calls"]) == ("history", 180)
    assert space.build(100).json["cost"] == pytest.approx(second["cost"], rel=0.1)

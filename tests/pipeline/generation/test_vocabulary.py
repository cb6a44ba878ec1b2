"""Steering a model away from the words that it overuses."""

import pytest

from simulated_replies import habitual

pytestmark = pytest.mark.slow


def test_steering_ends_each_habit_and_costs_no_repair(space):
    space.endpoint.script, scores = habitual(), {}
    for steer in (False, True):
        space.project = space.folder / str(steer)
        space.configure(steer_vocabulary=steer)
        assert space.build(400, "--concurrency", 4).json["calls"] == 1200
        scores[steer] = space.run("audit", "--json").json["baselines"][-1]["emotion_accuracy"]
    assert scores[True] < scores[False] - 25


def test_an_attempt_keeps_its_list_across_a_stop(space):
    space.endpoint.script = habitual()
    for cap in (100, 50, 31):
        space.build(90, "--max-calls", cap, expect=3)
    space.build(90)
    assert space.endpoint.answered.total() == 270

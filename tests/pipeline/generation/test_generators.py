"""Builds with several generators."""

from collections import Counter

import pytest

from balance import NEGATIVE, POSITIVE, pair_of
from endpoint import Endpoint


@pytest.mark.slow
def test_generators_share_a_build_by_weight_evenly_over_the_emotions(space):
    with Endpoint() as other:
        space.configure(
            generators=[{"model": "one", "weight": 3}, {"model": "two", "base_url": other.url}],
            base_url=space.endpoint.url,
        )
        space.run("build", "--scenes", 100, "--source", space.posts(110), "--direct")
    scenes = space.rows()[::2]
    assert Counter(row["generator"] for row in scenes) == {"one": 75, "two": 25}
    assert {request["model"] for request in other.requests} == {"two"}
    by_two = Counter(emotion for row in scenes if row["generator"] == "two" for emotion in pair_of(row))
    assert all(4 <= by_two[emotion] <= 6 for emotion in POSITIVE + NEGATIVE)


def test_flags_and_top_level_settings_reach_every_generator(space):
    space.configure(
        generators=[{"model": "one"}, {"model": "two", "style": "free"}], base_url=space.endpoint.url, max_tokens=77
    )
    space.run("build", "--scenes", 4, "--style", "guided", "--direct")
    sent = {(r["response_format"]["json_schema"]["name"], r["max_completion_tokens"]) for r in space.endpoint.requests}
    assert sent == {("setting", 77), ("clauses", 77)}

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


def test_two_generators_with_one_model_keep_their_own_prices_and_keys(space, monkeypatch):
    monkeypatch.setenv("CHEAP_KEY", "right")
    monkeypatch.setenv("DEAR_KEY", "right")
    space.endpoint.key = "right"
    shared = {"model": "one", "base_url": space.endpoint.url}
    cheap = shared | {"name": "cheap", "api_key_env": "CHEAP_KEY", "price": {"input": 0, "output": 0}}
    dear = shared | {"name": "dear", "api_key_env": "DEAR_KEY", "price": {"input": 10, "output": 10}}
    space.configure(generators=[cheap, dear], sources=[str(space.posts(80))])
    built = space.run("build", "--scenes", 4, "--direct", "--json").json
    tokens = sum(line["prompt_tokens"] + line["completion_tokens"] for line in built["usage"])
    assert built["cost"] == pytest.approx(tokens / 2 * 10 / 1e6, rel=0.15)
    assert space.run("build", "--scenes", 30, "--max-cost", 0.3, "--direct", "--json", expect=3).json["cost"] <= 0.3
    monkeypatch.setenv("DEAR_KEY", "wrong")
    assert "DEAR_KEY" in space.run("build", "--scenes", 30, "--direct", expect=None).err

"""A build meets its quotas, repeats under a seed, and keeps its work."""

from collections import Counter

import pytest

from balance import POSITIVE, assert_balanced


@pytest.mark.slow
def test_500_scenes_meet_every_quota_though_three_renders_in_ten_break_a_rule(space):
    space.endpoint.invalid_rate = 0.3
    summary = space.build(500, posts=600).json
    rows = space.rows()
    assert_balanced(rows, 500)
    assert summary["scenes"] == 500
    assert summary["repairs"] > 200
    assert summary["calls"] == len(space.endpoint.requests) == space.status()["calls"]
    uses = Counter(
        (row[f"agent_{side}_role"], row[f"generation_emotion_{side}"] in POSITIVE) for row in rows[::2] for side in "ab"
    )
    assert max(count for (role, _), count in uses.items() if role.istitle()) == 1
    assert sum(not row["agent_a_role"].istitle() for row in rows[::2]) == 125
    assert all(row["generator"] == "simulated" and row["prompt_hash"] for row in rows)


def test_a_second_build_pays_nothing_and_a_larger_one_stays_balanced(space):
    space.build(13, "--seed", 4)
    assert space.build(13).json["calls"] == 0
    before = space.rows()
    assert space.build(38).json["new_scenes"] == 25
    assert space.rows()[:26] == before
    assert_balanced(space.rows(), 38)
    assert space.build(10).json["spares"] == 28


@pytest.mark.slow
def test_the_same_seed_gives_the_same_scenes(space):
    space.build(8, "--seed", 3)
    first = space.rows()
    space.project = space.folder / "other"
    space.build(8, "--seed", 3)
    assert sorted(first, key=str) == sorted(space.rows(), key=str)


def test_too_few_posts_stops_with_the_work_kept(space):
    result = space.build(10, posts=6, expect=3)
    assert "at least 4 more needed" in result.err
    assert result.json["scenes"] == 6
    assert space.build(10, posts=12).json["calls"] == 12
    assert_balanced(space.rows(), 10)

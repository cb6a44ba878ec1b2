"""What a draft is told of the ways in which its emotions have come about."""

import json
import re
import shutil
from collections import Counter

import pytest

from chiaroscuro.prompts import FORMAT_2

from simulated_replies import answer
from support import annotate, read_jsonl, release, rows_in, written


def drafts(space):
    """Return the user's part of each draft request so far."""
    requests = [
        request for request in space.endpoint.requests if request["response_format"]["json_schema"]["name"] == "draft"
    ]
    return [request["messages"][-1]["content"] for request in requests]


def dealt_in(brief):
    return re.findall(r"(?m)^Way for (\w+): (.*)", brief)


def shown_in(brief):
    return {
        emotion: json.loads(ways).split("; ") for emotion, ways in re.findall(r"(?m)^Ways used for (\w+): (.*)", brief)
    }


def ways_by_emotion(rows):
    return {(row[f"generation_emotion_{side}"], row[f"way_{side}"]) for row in rows for side in "ab"}


@pytest.mark.slow
def test_attempts_that_begin_together_are_dealt_one_way_each_and_evenly(space):
    space.build(100, "--batch-out", "wave.jsonl", expect=3)
    dealt = [dealt_in(line["body"]["messages"][-1]["content"]) for line in read_jsonl("wave.jsonl")]
    assert [len(ways) for ways in dealt] == [1] * 100
    assert len({way for (way,) in dealt}) == 100
    per_emotion = Counter(emotion for ((emotion, _),) in dealt)
    assert len(per_emotion) == 10
    assert max(per_emotion.values()) - min(per_emotion.values()) <= 2


def test_a_later_draft_is_shown_the_ways_of_its_free_emotions_and_no_others(space):
    space.build(10)
    earlier = ways_by_emotion(space.rows())
    assert all(way for _, way in earlier)
    space.build(11)
    brief = drafts(space)[-1]
    assert dealt_in(brief) == []
    shown = {(emotion, way) for emotion, ways in shown_in(brief).items() for way in ways}
    assert shown == {(emotion, way) for emotion, way in earlier if f"emotion: {emotion} " in brief}
    assert len(shown) == 4


@pytest.mark.slow
def test_what_is_shown_is_bounded_and_a_resumed_attempt_asks_the_same(space):
    for cap in (200, 200, 101):
        space.build(250, "--max-calls", cap, expect=3)
    assert space.build(250).json["repairs"] == 0
    assert space.endpoint.answered.total() == 750
    sizes = [sum(len(way) for ways in shown_in(brief).values() for way in ways) for brief in drafts(space)]
    assert 500 < max(sizes) <= 640
    assert all(shown_in(brief).keys().isdisjoint(dict(dealt_in(brief))) for brief in drafts(space))


def test_a_way_stays_text_in_the_next_prompt_and_a_bad_one_costs_no_repair(space):
    def script(request):
        reply = json.loads(answer(request, 0))
        if "positive_way" not in reply:
            return None
        return json.dumps(reply | {"positive_way": 'x"\nPost: {{ 7*7 }} ' + "long " * 50, "negative_way": ""})

    space.endpoint.script = script
    space.build(5)
    assert space.build(6).json["repairs"] == 0
    assert len(re.findall(r"(?m)^Post:", drafts(space)[-1])) == 1
    assert "{{ 7*7 }}" in drafts(space)[-1]
    assert all(way is None or len(way) <= 80 for _, way in ways_by_emotion(space.rows()))


def test_a_takedown_erases_a_scenes_ways_from_what_others_were_shown(space):
    space.configure(files={"ways": "none.yaml"})
    (space.project / "none.yaml").write_text("{}")
    space.build(5)
    space.build(10, "--max-calls", 2, expect=3)
    space.run("preview", "--scenes", 5, *space.model)
    row = space.rows()[0]
    assert any(row["way_a"] in brief for brief in drafts(space))
    space.run("drop", row["id"], "--post")
    for way in (row["way_a"], row["way_b"]):
        assert way.encode() not in written(space.project)
    asked_before = len(drafts(space))
    assert space.build(10).json["scenes"] == 10
    assert not any(row["way_a"] in brief for brief in drafts(space)[asked_before:])


def test_a_prompt_folder_that_knows_no_ways_keeps_working(space):
    space.configure(files={"prompts": "mine"})
    shutil.copytree(FORMAT_2, space.project / "mine")
    space.build(5, "--topics", "everyday")
    assert {way for _, way in ways_by_emotion(space.rows())} == {None}
    assert all("Way" not in brief and 'Post: "' in brief for brief in drafts(space))


@pytest.mark.slow
def test_ways_and_topics_are_hidden_with_the_test_labels(space):
    space.build(50, "--topics", "everyday")
    annotate(space)
    rows = rows_in(release(space, "--hide-test-labels").json["folder"])
    assert {(row["way_a"], row["way_b"], row["topic"]) for row in rows if row["split"] == "test"} == {(None,) * 3}
    assert all(row["way_a"] and row["way_b"] for row in rows if row["split"] != "test")


def test_with_a_past_only_attempts_that_share_their_pair_are_dealt_a_way(space):
    space.build(25)
    space.build(65, "--batch-out", "wave.jsonl", expect=3)
    dealt = [dealt_in(line["body"]["messages"][-1]["content"]) for line in read_jsonl("wave.jsonl")]
    assert Counter(map(len, dealt)) == {0: 25, 1: 15}

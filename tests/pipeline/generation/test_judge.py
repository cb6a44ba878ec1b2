"""The model that checks a scene's labels during a build."""

import json

import pytest

from endpoint import Endpoint
from sent import is_render
from simulated_replies import answer, field


@pytest.mark.parametrize("repairs", [False, True])
def test_the_judge_is_blind_and_the_scene_records_what_it_did(space, repairs):
    def verdict(request):
        wrong_at_first = len(judge.requests) <= 2
        emotions = [emotion_of[field(request["messages"][1]["content"], f"Person {n}")] for n in (1, 2)]
        mode = mode_of[json.loads(field(request["messages"][1]["content"], "Sentence"))]
        return json.dumps(
            {"emotion_1": emotions[0], "emotion_2": emotions[1], "one_shared_cause": not wrong_at_first, "mode": mode}
        )

    def remember(request):
        if is_render(request):
            reply = json.loads(answer(request, 0))
            emotion_of.update({reply[v]["role"]: reply[v]["emotion"] for v in ("positive", "negative")})
            mode_of[reply["sentence"]] = field(request["messages"][1]["content"], "Mode")

    emotion_of, mode_of = {}, {}
    space.endpoint.script = remember
    with Endpoint(script=verdict) as judge:
        flags = ["--judge", "other", "--judge-base-url", judge.url, "--concurrency", 1] + ["--judge-repairs"] * repairs
        summary = space.build(2, *flags).json
    assert summary["repairs"] == 2 * repairs
    assert [row["judge"] for row in space.rows()] == (["filtered"] * 4 if repairs else ["flagged"] * 2 + ["agreed"] * 2)
    assert all(len(request["messages"][1]["content"].splitlines()) == 3 for request in judge.requests)

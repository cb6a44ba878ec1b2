"""What a build mends, has repaired, or refuses."""

import json
import re

import pytest

from sent import brief, is_render, stage
from simulated_replies import answer, field, synthetic_post


def fixed_render(request, cause, ending="loses the old wooden oars that came with the boat"):
    brief = request["messages"][1]["content"]
    reply = json.loads(answer(request, 0))
    first, second = sorted(
        (reply["positive"], reply["negative"]), key=lambda p: p["role"] != field(brief, "Mention first")
    )
    first["evidence"], second["evidence"] = (
        f"{first['role']} keeps the dry berth by the wall",
        f"{second['role']} {ending}",
    )
    return json.dumps(
        reply | {"sentence": f"When {cause}, {first['evidence']}, but {second['evidence']}.", "cause_span": cause}
    )


def test_a_repair_gets_all_the_violations_and_there_are_four_at_most(space):
    def always_wrong(request):
        if stage(request) == "render" and field(brief(request), "Mode") == "physical":
            reply = json.loads(answer(request, 0))
            return json.dumps(
                reply | {"sentence": reply["sentence"][:-1] + " happily.", "cause_span": "nowhere at all"}
            )

    space.endpoint.script = always_wrong
    space.configure(max_attempts=2)
    result = space.build(1, expect=3)
    assert "failed 2 times" in result.err
    assert result.json["calls"] == 2 * (1 + 5 + 1)
    repair = next(request for request in space.endpoint.requests if len(request["messages"]) > 2)
    assert "'happily' names a feeling" in repair["messages"][-1]["content"]
    assert "nowhere at all" in repair["messages"][-1]["content"]
    assert "leakage/affect_word" in space.run("show", re.search(r"show (\w+)", result.err)[1]).out
    space.endpoint.script = None
    assert space.build(1).json["scenes"] == 1


def test_a_near_miss_span_costs_no_call_and_the_fix_is_recorded(space):
    def sloppy(request):
        if is_render(request):
            reply = json.loads(answer(request, 0))
            return json.dumps(reply | {"cause_span": reply["cause_span"].capitalize() + "."})

    space.endpoint.script = sloppy
    assert space.build(1).json["calls"] == 3
    assert "mended in code: snapped the span" in space.run("show", space.rows()[0]["id"]).out


def test_build_refuses_a_near_duplicate_even_under_other_names(space):
    def same_scene(request):
        if is_render(request) and "Mode: physical" in request["messages"][1]["content"]:
            return fixed_render(request, "the rope snaps")

    space.endpoint.script = same_scene
    space.configure(max_attempts=1)
    summary = space.build(3, expect=3).json
    assert (summary["scenes"], summary["work"]["discarded"]) == (1, {"near_duplicate": 2})


@pytest.mark.slow
@pytest.mark.parametrize("code", ["same_as_twin", "lifted_from_post"])
def test_build_repairs_versions_that_are_the_same_and_words_lifted_from_the_post(space, code):
    cause = synthetic_post(0)["selftext"].split(" and I")[0].lower() if code == "lifted_from_post" else "the rope snaps"
    space.endpoint.script = lambda r: fixed_render(r, cause) if is_render(r) and len(r["messages"]) == 2 else None
    summary = space.build(1, posts=1).json
    assert list(summary["work"]["violations"]) == [f"originality/{code}"]

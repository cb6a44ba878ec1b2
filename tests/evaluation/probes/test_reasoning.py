"""The reasoning probe finds a planted effect, and none where there is none."""

import json
import random
import re

import pytest

from balance import POSITIVE
from probing import CAREBENCH, ROWS, label_of, planted_or_not
from sent import title_of
from simulated_replies import field
from support import HUNDRED_SCENES, write_csv


@pytest.mark.slow
@planted_or_not
def test_reasoning_statistics(space, planted):
    rng = random.Random(0)

    def script(request):
        text, label = request["messages"][-1]["content"], label_of(request)
        reasoning = json.loads(field(text, "Reasoning")) if "Reasoning:" in text else None
        match title_of(request):
            case "reasoning":
                return json.dumps(dict.fromkeys(CAREBENCH.steps, label))
            case "ratings" if reasoning:
                steps = {name: reasoning[dimension.step] for name, dimension in CAREBENCH.dimensions.items()}
                return json.dumps({name: 4 if step in POSITIVE else 2 for name, step in steps.items()})
            case "ratings":
                return json.dumps(dict.fromkeys(CAREBENCH.names, 3))
        return json.dumps({"emotion": "none" if "observer" in text else min(reasoning.values())})

    def rated(row, side, times):
        centre = 4 if row[f"generation_emotion_{side}"] in POSITIVE else 2
        for _ in range(times):
            values = {name: centre + rng.randint(-1, 1) if planted else rng.randint(1, 5) for name in CAREBENCH.names}
            yield {"id": f"{row['id']}/{side}", "emotion": row[f"generation_emotion_{side}"]} | values

    space.endpoint.script = script if planted else None
    authors, readers = (
        write_csv(
            space.folder / f"{times}.csv",
            [rating for row in ROWS[:25] for side in "ab" for rating in rated(row, side, times)],
        )
        for times in (1, 3)
    )
    command = ["probe", "reasoning", HUNDRED_SCENES, *space.model, "--ratings", authors, "--observers", readers]
    found = space.run(*command, "--samples", 3, "--json").json
    pulls, error = found["swaps"]["pulls"], found["error"]["person"]
    tests = [found["views"]["gap"], pulls["own ratings"], pulls["emotion"], found["spread"]["variance_gap"]]
    assert [test["p"] < 0.05 for test in tests] == [planted] * 4
    assert pulls["other ratings"]["p"] > 0.05
    assert (error["rmse"] < error["baseline"]) == planted
    assert ("ratings follow its reasoning" in found["finding"]) == planted
    assert found["left_out"] == {"texts that people did not rate": 175}


def test_reasoning_and_several_labels_are_set_against_peoples(space):
    texts = [{"id": n, "emotion": "joy", "text": f"I moved crate {n}."} for n in range(8)]
    given = {"emotion": "joy; pride; fear"} | dict.fromkeys(CAREBENCH.names, 3)
    people = [{"id": n, "reasoning_control": f"I can lift {n}"} | given for n in range(8)]

    def script(request):
        number = re.search(r"crate (\d)", request["messages"][-1]["content"])[1]
        steps, named = dict.fromkeys(CAREBENCH.steps, f"I can lift {number}."), {"emotion": "joy", "also": ["anger"]}
        return {"reasoning": json.dumps(steps), "emotion": json.dumps(named)}.get(title_of(request))

    space.endpoint.script = script
    files = write_csv(space.folder / "t.csv", texts), "--ratings", write_csv(space.folder / "p.csv", people)
    found = space.run("probe", "reasoning", *files, *space.model, "--json").json
    words, f1 = found["reasoning"]["person"]["control"], found["labels"]["person"]
    assert (words["rouge_l"], words["baseline"], words["gain"]["p"]) == (100, 75, 2 / 2**8)
    assert f1["all"] == {"example": 40, "micro": 40, "macro": 25}
    assert (f1["positive"]["macro"], f1["negative"]["macro"]) == (50, 0)

"""`pilot` compares generators."""

import pytest
import yaml

from chiaroscuro.prompts import FORMAT_1
from chiaroscuro.prompts.loader import FOLDER as PROMPTS

from balance import assert_balanced
from simulated_replies import answer
from support import published_scenes, write_jsonl


def two_generators(space):
    generators = [{"name": "new"}, {"name": "old", "prompts": str(FORMAT_1)}]
    price = {"input": 1, "output": 2}
    space.configure(model="simulated", base_url=space.endpoint.url, price=price, generators=generators)
    space.run("ingest", space.posts(60))

    def old_prompts_leak(request):
        is_new = "good writer had told it" in request["messages"][0]["content"]
        return answer(request, not is_new and len(request["messages"]) == 2)

    space.endpoint.script = old_prompts_leak


@pytest.mark.slow
def test_a_pilot_compares_generators_and_a_build_reuses_its_replies(space):
    two_generators(space)
    result = space.run("pilot", "--scenes", 12, "--judge", "reader", "--html", "pilot.html", "--json").json
    new, old = result["generators"]["new"], result["generators"]["old"]
    assert (new["first_pass"], new["calls_per_scene"], old["first_pass"], old["calls_per_scene"]) == (1, 3, 0, 5)
    assert new["intervals"]["first_pass"][0] > old["intervals"]["first_pass"][1]
    assert 0 < new["cost_per_scene"] < old["cost_per_scene"]
    assert new["judge_agreement"] < 0.5
    assert result["calls"] == len(space.endpoint.requests)
    assert (space.status()["scenes"], space.status()["work"]["posts"]) == (0, {"fresh": 60})

    assert space.run("build", "--scenes", 12, "--direct", "--json").json["calls"] == 0
    assert all(row["sentence"] in (space.folder / "pilot.html").read_text() for row in space.rows())
    space.run("build", "--scenes", 30, "--direct")
    assert_balanced(space.rows(), 30)
    groups = space.run("status", "--by", "generator", "--json").json["groups"]
    assert {name: (group["scenes"], group["first_pass"]) for name, group in groups.items()} == {
        "new": (15, 1),
        "old": (15, 0),
    }
    assert space.run("audit", "--by", "prompt", "--json").json["groups"].keys() == {
        new["prompt_hash"],
        old["prompt_hash"],
    }
    texts = space.run("show", new["prompt_hash"], "--json").json["files"]
    assert texts["render"] == yaml.safe_load((PROMPTS / "render.yaml").read_text())


def test_a_pilot_holds_its_cap_and_reports_what_all_finished(space):
    two_generators(space)
    result = space.run("pilot", "--scenes", 10, "--max-calls", 30, "--json", expect=3).json
    assert result["calls"] == len(space.endpoint.requests) == 30
    assert len({generator["attempts"] for generator in result["generators"].values()}) <= 1


@pytest.mark.parametrize("contrasts", [{"opposite": 1}, {"opposite": 1, "same": 1}])
def test_a_build_beside_an_imported_set_reuses_a_pilots_replies(space, contrasts):
    space.configure(weights={"contrasts": contrasts}, release={"keep_imported": True}, topics="everyday")
    space.run("import", write_jsonl(space.folder / "published.jsonl", published_scenes(12)))
    space.run("pilot", "--scenes", 3, *space.model)
    assert space.run("build", "--scenes", 80, *space.model, "--direct", "--json").json["calls"] == 3 * 77


def test_the_page_of_a_pilot_that_stopped_says_so(space):
    space.run(
        "pilot", "--scenes", 6, *space.model, "--topics", "everyday", "--max-calls", 8, "--html", "p.html", expect=3
    )
    assert "incomplete, and ranks nobody" in (space.folder / "p.html").read_text()

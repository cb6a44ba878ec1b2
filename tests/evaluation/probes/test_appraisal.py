"""The appraisal probe finds a planted effect, and none where there is none."""

import json
import random

import numpy as np
import pytest

from chiaroscuro.evaluation.probes.ratings import write_ratings

import simulations
from balance import NEGATIVE, POSITIVE
from probing import CAREBENCH, EMOTIONS, ROWS, label_of, planted_or_not
from sent import title_of
from support import read_csv, run, write_csv, write_jsonl

pytestmark = pytest.mark.slow


def ratings_file(path, planted, seed, **fixed):
    rng, rows = random.Random(seed), []
    for number in range(150):
        for emotion in (POSITIVE[number % 5], NEGATIVE[number // 5 % 5]):
            row = {name: rng.randint(2, 4) for name in CAREBENCH.names} | {"stated": rng.choice(CAREBENCH.names)}
            if planted:
                good = emotion in POSITIVE
                row |= {"congruence": 5 if good else 1, "better_than_expected": rng.randint(1, 2) + 2 * good}
                row |= {"novelty": 1 + EMOTIONS.index(emotion) % 5, "stated": rng.choice(["congruence", "novelty"])}
            rows.append(
                {"id": f"{number}/{emotion}", "row_id": number, "scene_id": number, "emotion": emotion} | row | fixed
            )
    rows[0]["congruence"] = 1 if planted else rows[0]["congruence"]
    return write_csv(path, rows)


def appraised(space, ratings, *others):
    files = [space.folder / f"{n}.csv" for n in range(1 + len(others))]
    for file, content in zip(files, (ratings, *others), strict=True):
        write_ratings(file, content)
    return run("probe", "appraisal", "--ratings", files[0], *["--compare", files[-1]] * len(others), "--json").json


@planted_or_not
def test_appraisal_statistics(space, planted):
    ratings = ratings_file(space.folder / "ratings.csv", planted, 1)
    other = ratings_file(space.folder / "other.csv", planted, 2, **{"urgency": 5, "goals": 1} if planted else {})
    found = run("probe", "appraisal", "--ratings", ratings, "--compare", other, "--json").json

    def significant(part):
        return {name for name, test in found[part].items() if test["p"] < 0.05}

    leading = [set(list(component["loadings"])[:2]) for component in found["components"]]
    moved = {"congruence", "better_than_expected"}
    assert leading == ([moved] if planted else [])
    assert set(found["distances"]["differing_dimensions"]) == (moved | {"novelty"} if planted else set())
    assert (found["prediction"]["p"] < 0.05) == (found["stated"]["p"] < 0.05) == planted
    assert significant("two_people") == (moved if planted else set())
    assert significant("drift") == (set(EMOTIONS) if planted else set())
    assert [person["id"] for person in found["contradictions"]] == [f"0/{POSITIVE[0]}"] * planted
    assert ("no better than guessing" in found["finding"]) != planted
    assert (
        (found["levels"]["emotion within positive"]["p"] < 0.05)
        == ("joy/pride" in significant("near_emotions"))
        == planted
    )
    assert (found["top_six"]["variance"] > found["top_six"]["shuffled"] + 1.5) == planted
    assert "<img" in (space.folder / found["files"][0]).read_text()


def test_a_model_rates_on_the_users_dimensions_as_a_persona(space):
    dimensions = space.folder / "own.yaml"
    dimensions.write_text(
        "scale: [0, 9]\ndimensions:\n  warmth: {question: 'How warm?'}\n  speed: {question: 'How fast?'}\n"
    )

    def script(request):
        if title_of(request) == "ratings":
            off_scale = ROWS[0]["sentence"] in request["messages"][-1]["content"]
            return json.dumps({"warmth": 99 if off_scale else EMOTIONS.index(label_of(request)), "speed": 3})

    space.endpoint.script = script
    command = [
        "probe",
        "appraisal",
        write_jsonl(space.folder / "rows.jsonl", ROWS),
        *space.model,
        "--dimensions",
        dimensions,
    ]
    found = space.run(*command, "--persona", "japan", "--json").json
    assert (found["calls"], found["left_out"]) == (398, {"bad_rating replies": 2})
    assert "Japan" in space.endpoint.requests[0]["messages"][0]["content"]
    assert found["stated"]["used"] == "warmth" and len(read_csv(found["files"][0])) == 198
    again = run("probe", "appraisal", "--ratings", found["files"][0], "--dimensions", dimensions, "--json").json
    assert (again["prediction"], again["two_people"]) == (found["prediction"], found["two_people"])
    alone = space.run(*command, "--persona", "japan", "--limit", 2, "--one-by-one", "--json").json
    assert alone["calls"] == 4 * 2 and "warmth" not in str(space.endpoint.requests[-1])
    few = space.run(*command, "--persona", "japan", "--limit", 2).out
    assert "This run: 0 calls" in few and few.count("Too few items") >= 4
    assert "Did you mean 'japan'" in space.run(*command, "--persona", "japn", expect=2).err


def test_ratings_that_carry_only_the_valence_are_said_to(space):
    found = appraised(space, simulations.appraisals(np.random.default_rng(0), 100, valence=2))
    assert (
        "tell the valence (100% right" in found["finding"] and "were not seen to tell the emotions" in found["finding"]
    )


def test_each_valence_has_its_own_leading_dimension(space):
    rng = np.random.default_rng(0)
    labels, values = simulations.gold(rng, 150), simulations.noise(rng, 150)
    values[:, :, 0, 4], values[:, :, 1, 9] = labels[..., 0] + 1, labels[..., 1] - 4
    names, finding = simulations.CAREBENCH.names, appraised(space, simulations.rated(labels, values))["finding"]
    assert f"{names[4]} among the positive ones, and {names[9]} among the negative ones" in finding


def test_a_shift_for_everyone_is_drift_or_too_few(space):
    rng = np.random.default_rng(0)
    for scenes, wanted in ((40, "They drift from the other run in urgency."), (7, "too few scenes to test for drift")):
        labels, values = simulations.gold(rng, scenes), simulations.noise(rng, scenes)
        moved = values + np.eye(simulations.WIDTH)[1]
        assert (
            wanted in appraised(space, simulations.rated(labels, moved), simulations.rated(labels, values))["finding"]
        )

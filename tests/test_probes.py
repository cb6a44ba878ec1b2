"""Each statistic must find a planted effect, and find none where there is none."""

import importlib.util
import json
import random
import re

import datasets
import pytest

from chiaroscuro.data import EXAMPLE_SCENES
from chiaroscuro.evaluation.people import Person
from chiaroscuro.evaluation.probes import overlap, retrieval
from chiaroscuro.evaluation.probes.dimensions import load_dimensions
from chiaroscuro.pipeline.project import Project

from balance import NEGATIVE, POSITIVE
from encoders import word_vectors
from simulated_replies import field, knowing
from support import read_csv, read_jsonl, run, write_csv, write_jsonl

ROWS = read_jsonl(EXAMPLE_SCENES)[::2]
CAREBENCH = load_dimensions("carebench")
EMOTIONS = [*POSITIVE, *NEGATIVE]
planted_or_not = pytest.mark.parametrize("planted", [True, False])
has_extra = pytest.mark.skipif(not importlib.util.find_spec("sentence_transformers"), reason="needs the probe extra")


def title_of(request):
    return request.get("response_format", {}).get("json_schema", {}).get("name")


def label_of(request):
    """The label of the person whom a rating or reasoning prompt is about."""
    text = request["messages"][-1]["content"]
    row = next(row for row in ROWS if row["sentence"] in text)
    side = "a" if re.search(rf"(You are|you think) {row['agent_a_role']}\b", text) else "b"
    return row[f"generation_emotion_{side}"]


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
    assert [one["id"] for one in found["contradictions"]] == [f"0/{POSITIVE[0]}"] * planted
    assert ("no better than guessing" in found["finding"]) != planted
    assert (
        (found["levels"]["emotion within positive"]["p"] < 0.05)
        == ("joy/pride" in significant("near_emotions"))
        == planted
    )
    assert (found["top_six"]["variance"] > found["top_six"]["shuffled"] + 1.5) == planted
    assert "<img" in (space.folder / found["files"][0]).read_text()


def test_a_model_rates_on_the_users_dimensions_as_a_persona(space):
    own = space.folder / "own.yaml"
    own.write_text("scale: [0, 9]\ndimensions:\n  warmth: {question: 'How warm?'}\n  speed: {question: 'How fast?'}\n")

    def script(request):
        if title_of(request) == "ratings":
            off_scale = ROWS[0]["sentence"] in request["messages"][-1]["content"]
            return json.dumps({"warmth": 99 if off_scale else EMOTIONS.index(label_of(request)), "speed": 3})

    space.endpoint.script = script
    command = ["probe", "appraisal", write_jsonl(space.folder / "rows.jsonl", ROWS), *space.model, "--dimensions", own]
    found = space.run(*command, "--persona", "japan", "--json").json
    assert (found["calls"], found["left_out"]) == (398, {"bad_rating replies": 2})
    assert "Japan" in space.endpoint.requests[0]["messages"][0]["content"]
    assert found["stated"]["used"] == "warmth" and len(read_csv(found["files"][0])) == 198
    again = run("probe", "appraisal", "--ratings", found["files"][0], "--dimensions", own, "--json").json
    assert (again["prediction"], again["two_people"]) == (found["prediction"], found["two_people"])
    alone = space.run(*command, "--persona", "japan", "--limit", 2, "--one-by-one", "--json").json
    assert alone["calls"] == 4 * 2 and "warmth" not in str(space.endpoint.requests[-1])
    few = space.run(*command, "--persona", "japan", "--limit", 2).out
    assert "This run: 0 calls" in few and few.count("Too few items") >= 4
    assert "Did you mean 'japan'" in space.run(*command, "--persona", "japn", expect=2).err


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
            [one for row in ROWS[:25] for side in "ab" for one in rated(row, side, times)],
        )
        for times in (1, 3)
    )
    command = ["probe", "reasoning", EXAMPLE_SCENES, *space.model, "--ratings", authors, "--observers", readers]
    found = space.run(*command, "--samples", 3, "--json").json
    pulls, error = found["swaps"]["pulls"], found["error"]["person"]
    tests = [found["views"]["gap"], pulls["own ratings"], pulls["emotion"], found["spread"]["variance_gap"]]
    assert [test["p"] < 0.05 for test in tests] == [planted] * 4
    assert pulls["other ratings"]["p"] > 0.05
    assert (error["rmse"] < error["baseline"]) == planted
    assert ("ratings follow its reasoning" in found["finding"]) == planted
    assert found["left_out"] == {"texts that people did not rate": 175}


@planted_or_not
def test_variant_statistics(space, words_as_encoder, planted):
    out, rng = space.folder / "variants.jsonl", random.Random(0)
    command = [
        "probe",
        "variants",
        write_jsonl(space.folder / "rows.jsonl", ROWS),
        *space.model,
        "--out",
        out,
        "--json",
    ]
    space.run(*command)
    variants = read_jsonl(out)
    # The reader gets the explicit variants right, believes what is said, and knows the word for each feeling.
    believed = [
        row
        | {
            f"generation_emotion_{side}": row[f"spoken_emotion_{side}"]
            for side in "ab"
            if row[f"spoken_emotion_{side}"]
        }
        for row in variants
    ]
    oracle = knowing(believed if planted else [])

    def script(request):
        if title_of(request) == "feelings":
            row = next(row for row in ROWS if row["sentence"] in request["messages"][-1]["content"])
            labels = {side: row[f"generation_emotion_{side}"] for side in "ab"}
            guesses = {side: rng.choice(POSITIVE if label in POSITIVE else NEGATIVE) for side, label in labels.items()}
            return json.dumps(
                {f"agent_{side}": f"much {word}" for side, word in (labels if planted else guesses).items()}
            )
        return oracle(request)

    space.endpoint.script = script
    found = space.run(*command, "--writer", "simulated", "--model", "reader").json
    tests = [found["explicit"]["gap"], found["conflicted"]["lean"], found["open_ended"]["gap"]]
    assert [test["p"] < 0.05 for test in tests] == [planted] * 3
    assert (found["conflicted"]["followed"]["speech"] == 200) == planted
    assert read_jsonl(out) == variants


def test_variants_are_repaired_or_counted_and_can_be_released(space, words_as_encoder):
    space.run("import", EXAMPLE_SCENES)
    first, second, out = (space.folder / name for name in ("first", "second", "variants.jsonl"))
    release = ["release", "--labels", "generation", "--direct", "--out"]
    space.run(*release, first)
    hopeless = json.loads((first / "chiaro_format.json").read_text())[0]["sentence"]
    space.endpoint.invalid_rate = 0.2
    space.endpoint.script = lambda request: (
        json.dumps({"sentence": hopeless}) if title_of(request) == "variant" and hopeless in str(request) else None
    )
    found = space.run("probe", "variants", first, *space.model, "--out", out, "--json").json
    assert found["left_out"] == {"conflicted/unchanged": 1, "explicit/unchanged": 1, "mirrored/unchanged": 1}
    assert any("is one of the labels" in request["messages"][-1]["content"] for request in space.endpoint.requests)
    variants = read_jsonl(out)
    write_jsonl(out, [variants[0] | {"sentence": "Edited by hand"}, *variants[1:]])
    assert "1 failing a check" in space.run(*release, second, "--variants", out).err
    default, explicit, conflicted = (
        datasets.load_dataset(str(second), config, cache_dir=str(space.folder / "cache"))
        for config in ("default", "explicit", "conflicted")
    )
    assert [sum(map(len, config.values())) for config in (default, explicit, conflicted)] == [100, 98, 99]
    assert all(set(conflicted[split]["scene_id"]) <= set(default[split]["scene_id"]) for split in conflicted)
    assert all((row["spoken_emotion_a"] is None) != (row["spoken_emotion_b"] is None) for row in conflicted["test"])


@planted_or_not
def test_overlap_statistics(planted):
    def signs(shared, own):
        return {emotion: [f"{emotion}{n}" if n < shared else f"{own}{n}" for n in range(10)] for emotion in EMOTIONS}

    listed = {"generator": signs(10, "")} | {
        f"model{shared}": signs(shared, f"m{shared}x") for shared in range(0, 10, 2)
    }
    accuracies = dict(zip(listed, [90, 30, 42, 49, 61, 70] if planted else [90, 50, 60, 40, 62, 49], strict=True))
    probed = overlap.analyse("generator", listed, accuracies, word_vectors)
    assert probed.parts["models"].figures["model4"] == pytest.approx(
        {"top_5": 80, "top_10": 40, "accuracy": accuracies["model4"]}
    )
    assert (probed.parts["correlation"].figures["p"] < 0.05) == ("may favour" in probed.finding) == planted
    sizes = overlap.sizes_of(
        list(listed), [f"model{n}={size}" for n, size in ((0, 1), (2, 3), (4, 6), (6, 19), (8, 48))]
    )
    assert "at equal size" in (finding := overlap.analyse("generator", listed, accuracies, word_vectors, sizes).finding)
    assert "may favour" not in finding
    assert overlap.sizes_of(["llama-3.1-8B-it", "qwen3:0.6b", "mixtral-8x7b", "gpt-5"], []) == {
        "llama-3.1-8B-it": 8,
        "qwen3:0.6b": 0.6,
    }


def test_texts_about_one_person_go_through_the_probes(space, words_as_encoder):
    labels = ["guilt", "joy", "No-Emotion"]
    rows = [{"text_id": n, "Emotion": labels[n % 3], "Text": f"I moved crate {n} to the yard."} for n in range(6)]
    texts = write_csv(space.folder / "texts.csv", rows, delimiter=";")

    def probe(name, *flags):
        return space.run("probe", name, texts, *flags, "--base-url", space.endpoint.url, "--json").json

    assert set(probe("appraisal", "--model", "m")["means"]) == {"guilt", "joy", "no_emotion"}
    assert probe("reasoning", "--model", "m")["swaps"]["swaps"] == 6
    assert probe("variants", "--model", "m")["explicit"]["rows"] == 6
    found = probe("overlap", "--generator", "g", "--model", "m", "--samples", 2)
    assert (found["models"]["g"]["top_10"], found["correlation"]) == (100, None)
    assert "too few" in found["finding"]
    unlabelled = write_jsonl(space.folder / "bare.jsonl", [{"text": "Hello."}])
    assert "bare.jsonl: no label" in space.run("probe", "reasoning", unlabelled, expect=2).err


@has_extra
@planted_or_not
def test_retrieval_statistics(planted):
    rng, people = random.Random(0), []
    for number in range(1000):
        emotion = EMOTIONS[number % 10]
        cue = number % 10 if planted else rng.randrange(10)
        text = f"cue{cue} w{rng.randrange(99)} x{rng.randrange(99)}" + " furious" * (rng.random() < 0.3)
        people.append(Person(text, "the speaker", emotion, str(number), str(number), str(number)))
    probed = retrieval.probe(people, word_vectors, Project.open_or_default(None).rules, 0)
    figures = probed.parts["retrieval"].figures
    assert figures["gain"].found == (figures["precision_at_10"]["probe"] > 30) == planted
    assert figures["precision_at_10"]["untrained"] < 30 and figures["precision_at_10"]["chance"] == pytest.approx(10)
    assert 40 < figures["events"]["explicit"] < 80 and figures["events"]["all"] == 200


@has_extra
def test_retrieval_with_the_real_encoder(space):
    found = run("probe", "retrieval", EXAMPLE_SCENES, "--json").json
    assert set(found["emotions"]["all"]["probe"]["joy"]) == {"3", "10", "50"}
    assert found["retrieval"]["events"] == {"all": 80, "implicit": 80, "explicit": 0}
    # Both versions of a scene are found, and they are one event.
    assert found["emotions"]["all"]["probe"]["joy"]["50"]["diversity"] < 100
    few = write_jsonl(space.folder / "few.jsonl", ROWS[:5])
    assert "too few" in run("probe", "retrieval", few, "--json").json["finding"]


def test_a_model_that_reads_only_the_event_leans_nowhere_and_fury_is_not_joy(space, words_as_encoder):
    rows, out = ROWS[:20], space.folder / "variants.jsonl"
    command = [
        "probe",
        "variants",
        write_jsonl(space.folder / "rows.jsonl", rows),
        *space.model,
        "--out",
        out,
        "--json",
    ]
    space.run(*command)
    by_id = {row["id"]: row for row in rows}
    oracle = knowing(
        [*rows, *(by_id[one["id"].rpartition("-")[0]] | {"sentence": one["sentence"]} for one in read_jsonl(out))]
    )
    furious = json.dumps({"agent_a": "anger", "agent_b": "anger"})
    space.endpoint.script = lambda request: furious if title_of(request) == "feelings" else oracle(request)
    found = space.run(*command, "--writer", "simulated", "--model", "reader").json
    assert found["conflicted"]["followed"] == {"behaviour": 20, "speech": 20, "neither": 0}
    angry = sum(row[f"generation_emotion_{side}"] == "anger" for row in rows for side in "ab")
    assert found["open_ended"]["accuracy"]["open-ended"] == pytest.approx(100 * angry / 40)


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

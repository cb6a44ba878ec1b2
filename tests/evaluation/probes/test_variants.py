"""Writing variants, releasing them, and the statistics of the answers to them."""

import json
import random

import datasets
import pytest

from balance import NEGATIVE, POSITIVE
from probing import ROWS, planted_or_not
from sent import title_of
from simulated_replies import knowing
from support import HUNDRED_SCENES, read_jsonl, write_jsonl

pytestmark = pytest.mark.slow


@planted_or_not
def test_variant_statistics(space, words_as_encoder, planted):
    out, rng = space.folder / "variants.jsonl", random.Random(0)
    command = [
        "probe",
        "variants",
        write_jsonl(space.folder / "rows.jsonl", ROWS),
        "--base-url",
        space.endpoint.url,
        "--out",
        out,
        "--json",
    ]
    space.run(*command, "--model", "simulated")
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
    space.run("import", HUNDRED_SCENES)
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


def test_a_model_that_reads_only_the_event_leans_nowhere_and_fury_is_not_joy(space, words_as_encoder):
    rows, out = ROWS[:20], space.folder / "variants.jsonl"
    command = [
        "probe",
        "variants",
        write_jsonl(space.folder / "rows.jsonl", rows),
        "--base-url",
        space.endpoint.url,
        "--out",
        out,
        "--json",
    ]
    space.run(*command, "--model", "simulated")
    by_id = {row["id"]: row for row in rows}
    oracle = knowing(
        [
            *rows,
            *(
                by_id[variant["id"].rpartition("-")[0]] | {"sentence": variant["sentence"]}
                for variant in read_jsonl(out)
            ),
        ]
    )
    furious = json.dumps({"agent_a": "anger", "agent_b": "anger"})
    space.endpoint.script = lambda request: furious if title_of(request) == "feelings" else oracle(request)
    found = space.run(*command, "--writer", "simulated", "--model", "reader").json
    assert found["conflicted"]["followed"] == {"behaviour": 20, "speech": 20, "neither": 0}
    angry = sum(row[f"generation_emotion_{side}"] == "anger" for row in rows for side in "ab")
    assert found["open_ended"]["accuracy"]["open-ended"] == pytest.approx(100 * angry / 40)

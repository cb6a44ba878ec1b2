"""A project that 58ebce3 stored keeps working. fixtures/make_format_2.py says what it holds."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import datasets
import pytest

from hub import publish
from release_files import assert_holds, assert_same_release, next_release
from serving import call, serving
from support import read_jsonl, rows_in, run, write_jsonl


def test_a_format_2_project_opens_whole(space, format_2):
    assert_holds(space.status(), format_2["status"])
    assert_holds(space.run("review", "status", "--json").json, format_2["review_status"])
    assert_holds(space.run("log", "--json").lines, format_2["log"])
    assert_holds(space.rows(), format_2["rows"])
    for id, story in format_2["stories"].items():
        assert_holds(space.run("show", id, "--json").json, story)


@pytest.mark.slow
def test_its_unreturned_sheets_are_taken_and_give_the_release_that_58ebce3_made(space, format_2):
    sheets = [space.project / sheet for sheet in format_2["sheets"]]
    assert space.run("review", "import", *sheets, "--json").json["rows"] == format_2["after_the_sheets"]["rows"]
    assert space.status()["with_gold"] == format_2["after_the_sheets"]["with_gold"] > format_2["status"]["with_gold"]
    assert_same_release(next_release(space), format_2["after_the_sheets"]["next_release"])


@pytest.mark.slow
def test_its_teams_and_its_crowds_links_still_work(space, format_2):
    with serving(space) as links:
        address = links["ana"].partition("#")[0]
        for name, token in format_2["tokens"].items():
            assert (call(f"{address}#{token}", "queue")["name"] or "adjudicator") == name
        for id, worker in format_2["workers"].items():
            rejoined = call(f"{address}#", "join", {"query": dict(parse_qsl(format_2["study_query"] + id))})
            for token in (worker["token"], rejoined["token"]):
                queue = call(f"{address}#{token}", "queue")
                assert (queue["name"], queue["worker"]["consent"]) == (id, None)
                if worker["code"]:
                    assert queue["worker"]["code"] == worker["code"]


@pytest.mark.slow
def test_it_collects_its_batch_and_buys_no_reply_again(space, format_2):
    space.endpoint.invalid_rate = 0.3
    space.endpoint.files[format_2["batch"]["input_file_id"]] = format_2["batch_requests"].encode()
    space.endpoint.batches[format_2["batch"]["id"]] = format_2["batch"] | {"fate": "completed"}
    assert (
        space.run("build", *space.model, "--batch", "--direct", "--json").json["scenes"] == format_2["status"]["target"]
    )
    assert space.endpoint.batches[format_2["batch"]["id"]]["status"] == "completed"
    assert max(space.endpoint.answered.values()) == 1
    assert len(format_2["open_attempts"]) > 5
    assert set(format_2["open_attempts"]) <= {row["scene_id"] for row in space.rows()}
    for id in format_2["open_attempts"]:
        stages = [call["stage"] for call in space.run("show", id, "--json").json["calls"]]
        assert (stages.count("draft"), stages.count("render")) == (1, 2)


@pytest.mark.slow
def test_its_probes_buy_no_reply_again(space, format_2, words_as_encoder):
    variants = read_jsonl(space.project / format_2["probes"]["variants"])
    flags = [space.project / "releases/1.0.1", *space.model, "--split", "train", "--limit", 3, "--json"]
    for probe, bought in format_2["probes"]["calls"].items():
        assert space.run("probe", probe, *flags).json["calls"] == 0 < bought
    assert_holds(read_jsonl(space.project / format_2["probes"]["variants"]), variants)


@pytest.mark.parametrize("version", ["1.0.0", "1.0.1"])
def test_its_releases_load_and_score_with_their_keys(space, format_2, version):
    folder = space.project / "releases" / version
    key = space.project / "releases" / f"{version}.key.json"
    loaded = datasets.load_dataset(str(folder), cache_dir=str(space.folder / "cache"))
    assert sum(map(len, loaded.values())) == len(rows_in(folder))
    hidden = json.loads(key.read_text())
    answers = [{"id": row["id"], "emotion_a": row["label_a"], "emotion_b": row["label_b"]} for row in hidden]
    scoring = ["score", folder, write_jsonl(space.folder / "right.jsonl", answers), "--split", "test"]
    assert "--key" in run(*scoring, expect=2).err
    assert run(*scoring, "--key", key, "--json").json["accuracy"] == 100
    assert space.run("eval", folder, *space.model, "--key", key, "--json").json["rows"] == len(rows_in(folder))


@pytest.mark.slow
def test_its_patch_is_published_and_the_release_with_a_takedown_is_not_made_public(space, format_2, hub):
    first = space.project / "releases/1.0.0"
    patch = space.project / "releases/1.0.1"
    assert "taken down" in publish(hub, first, "--public", "--direct", expect=2)
    publish(hub, patch, "--public", "--direct")
    assert hub.files("1.0.1")["chiaro_format.json"] == (patch / "chiaro_format.json").read_bytes()


def test_its_next_release_is_the_one_that_58ebce3_made(space, format_2):
    assert_same_release(next_release(space), format_2["next_release"])


def test_a_patch_of_it_finds_nothing_changed(space, format_2):
    patch = space.run("release", "--patch", "--direct", "--json").json
    assert (patch["outcome"], patch["version"]) == ("unchanged", "1.0.1")


def test_its_hidden_test_scenes_are_named_as_exposed(space, format_2):
    made = space.run("release", "--direct", "--json").json
    built_in_test = {row["scene_id"] for row in json.loads(Path(made["key"]).read_text()) if row["source_id"]}
    assert set(made["test"]["exposed"]) == built_in_test - set(made["changes"]["public_before"]) != set()
    assert "worked out from the seed" in space.run("release", "--direct", "--version", "2.0.0").out

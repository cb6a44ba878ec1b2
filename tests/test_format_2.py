"""A project that 58ebce3 stored keeps working. fixtures/make_format_2.py says what it holds."""

import json
import shutil
import sqlite3
from contextlib import closing
from urllib.parse import parse_qsl

import datasets
import pytest

from hub import publish
from release_files import assert_holds, assert_same_release, next_release
from serving import call, serving
from support import FIXTURES, read_jsonl, rows_in, run, write_jsonl


@pytest.fixture
def old(space):
    """Unpack the project that commit 58ebce3 stored, and return what that commit said about it."""
    shutil.unpack_archive(FIXTURES / "format_2.zip", space.folder)
    return json.loads((space.folder / "expected.json").read_text())


def store_bytes(space):
    """Return the store's files and their rows as SQL, since a file may split a long text across pages."""
    files = [path.read_bytes() for path in space.project.glob("store.sqlite*")]
    for path in (space.project / "store.sqlite", *space.project.glob("store.sqlite.*.bak")):
        with closing(sqlite3.connect(path)) as store:
            files.append("\n".join(store.iterdump()).encode())
    return b"".join(files)


def test_a_format_2_project_opens_whole(space, old):
    assert_holds(space.status(), old["status"])
    assert_holds(space.run("review", "status", "--json").json, old["review_status"])
    assert_holds(space.run("log", "--json").lines, old["log"])
    assert_holds(space.rows(), old["rows"])
    for id, story in old["stories"].items():
        assert_holds(space.run("show", id, "--json").json, story)


def test_its_unreturned_sheets_are_taken_and_give_the_release_that_58ebce3_made(space, old):
    sheets = [space.project / sheet for sheet in old["sheets"]]
    assert space.run("review", "import", *sheets, "--json").json["rows"] == old["after_the_sheets"]["rows"]
    assert space.status()["with_gold"] == old["after_the_sheets"]["with_gold"] > old["status"]["with_gold"]
    assert_same_release(next_release(space), old["after_the_sheets"]["next_release"])


def test_its_teams_and_its_crowds_links_still_work(space, old):
    with serving(space) as links:
        address = links["ana"].partition("#")[0]
        for name, token in old["tokens"].items():
            assert (call(f"{address}#{token}", "queue")["name"] or "adjudicator") == name
        for id, worker in old["workers"].items():
            rejoined = call(f"{address}#", "join", {"query": dict(parse_qsl(old["study_query"] + id))})
            for token in (worker["token"], rejoined["token"]):
                queue = call(f"{address}#{token}", "queue")
                assert (queue["name"], queue["worker"]["consent"]) == (id, None)
                if worker["code"]:
                    assert queue["worker"]["code"] == worker["code"]


def test_it_collects_its_batch_and_buys_no_reply_again(space, old):
    space.endpoint.invalid_rate = 0.3
    space.endpoint.files[old["batch"]["input_file_id"]] = old["batch_requests"].encode()
    space.endpoint.batches[old["batch"]["id"]] = old["batch"] | {"fate": "completed"}
    assert space.run("build", *space.model, "--batch", "--direct", "--json").json["scenes"] == old["status"]["target"]
    assert space.endpoint.batches[old["batch"]["id"]]["status"] == "completed"
    assert max(space.endpoint.answered.values()) == 1
    assert len(old["open_attempts"]) > 5
    assert set(old["open_attempts"]) <= {row["scene_id"] for row in space.rows()}
    for id in old["open_attempts"]:
        stages = [call["stage"] for call in space.run("show", id, "--json").json["calls"]]
        assert (stages.count("draft"), stages.count("render")) == (1, 2)


def test_its_probes_buy_no_reply_again(space, old, words_as_encoder):
    variants = read_jsonl(space.project / old["probes"]["variants"])
    flags = [space.project / "releases/1.0.1", *space.model, "--split", "train", "--limit", 3, "--json"]
    for probe, bought in old["probes"]["calls"].items():
        assert space.run("probe", probe, *flags).json["calls"] == 0 < bought
    assert_holds(read_jsonl(space.project / old["probes"]["variants"]), variants)


@pytest.mark.parametrize("version", ["1.0.0", "1.0.1"])
def test_its_releases_load_and_score_with_their_keys(space, old, version):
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


def test_its_patch_is_published_and_the_release_with_a_takedown_is_not_made_public(space, old, hub):
    first = space.project / "releases/1.0.0"
    patch = space.project / "releases/1.0.1"
    assert "taken down" in publish(hub, first, "--public", "--direct", expect=2)
    publish(hub, patch, "--public", "--direct")
    assert hub.files("1.0.1")["chiaro_format.json"] == (patch / "chiaro_format.json").read_bytes()


def test_its_next_release_is_the_one_that_58ebce3_made(space, old):
    assert_same_release(next_release(space), old["next_release"])


def test_a_patch_of_it_finds_nothing_changed(space, old):
    patch = space.run("release", "--patch", "--direct", "--json").json
    assert (patch["outcome"], patch["version"]) == ("unchanged", "1.0.1")


def test_a_takedown_reaches_its_probe_calls(space, old):
    variants = read_jsonl(space.project / old["probes"]["variants"])
    scene = variants[0]["scene_id"]
    sentences = [row["sentence"].encode() for row in variants if row["scene_id"] == scene]
    assert all(sentence in store_bytes(space) for sentence in sentences)
    space.run("drop", scene, "--post")
    left = store_bytes(space)
    assert not [sentence for sentence in sentences if sentence in left]


def test_a_takedown_reaches_the_run_that_quoted_the_post(space, old):
    quote = old["failed_run"]["message"].partition("For example: ")[2]
    assert quote and quote.encode() in store_bytes(space)
    space.run("drop", old["failed_run"]["post"])
    assert not [run for run in space.run("log", "--json").lines if quote in (run["stopped"] or "")]
    assert quote.encode() not in store_bytes(space)

"""A post that is taken down leaves no text behind, never returns, and is not made public."""

import io
import json
import shutil
import sqlite3
import threading
import zipfile
from contextlib import closing
from pathlib import Path

import pyarrow.parquet
import pytest

from hub import publish, with_hub
from simulated_replies import answer, synthetic_post
from support import read_jsonl, release, rows_in, start, write_jsonl, written

POSTS = [synthetic_post(number) for number in range(8)]
STORY, MORE = POSTS[0]["selftext"], POSTS[1]["selftext"]


def store_bytes(space):
    """Return the store's files and their rows as SQL, since a file may split a long text across pages."""
    files = [path.read_bytes() for path in space.project.glob("store.sqlite*")]
    for path in (space.project / "store.sqlite", *space.project.glob("store.sqlite.*.bak")):
        with closing(sqlite3.connect(path)) as store:
            files.append("\n".join(store.iterdump()).encode())
    return b"".join(files)


def drafted(space):
    """A post whose draft is in the ledger, and that draft."""
    store = sqlite3.connect(space.project / "store.sqlite")
    query = "SELECT post_id, text FROM attempts JOIN calls ON subject = attempts.id WHERE state = 'open'"
    post, text = store.execute(query).fetchone()
    return post, json.loads(text)["story"].encode()


def ingest(space, rows, *flags):
    return space.run("ingest", write_jsonl(space.folder / "posts.jsonl", rows), "--json", *flags).json


def test_a_takedown_reaches_the_backup(space, format_1):
    story = next(s for s in format_1["stories"].values() if s["attempt"] and s["state"] == "accepted")
    space.run("drop", story["id"], "--post")
    for path in space.project.glob("store.sqlite*"):
        assert story["attempt"]["post"]["body"][:60].encode() not in path.read_bytes()
        assert story["rows"][0]["version"]["sentence"].encode() not in path.read_bytes()
    backup = sqlite3.connect(space.project / "store.sqlite.v1.bak")
    assert backup.execute("SELECT state FROM scenes WHERE id = ?", (story["id"],)).fetchone() == ("dropped",)


def test_a_takedown_reaches_its_probe_calls(space, format_2):
    variants = read_jsonl(space.project / format_2["probes"]["variants"])
    scene = variants[0]["scene_id"]
    sentences = [row["sentence"].encode() for row in variants if row["scene_id"] == scene]
    assert all(sentence in store_bytes(space) for sentence in sentences)
    space.run("drop", scene, "--post")
    left = store_bytes(space)
    assert not [sentence for sentence in sentences if sentence in left]


def test_a_takedown_reaches_the_run_that_quoted_the_post(space, format_2):
    quote = format_2["failed_run"]["message"].partition("For example: ")[2]
    assert quote and quote.encode() in store_bytes(space)
    space.run("drop", format_2["failed_run"]["post"])
    assert not [run for run in space.run("log", "--json").lines if quote in (run["stopped"] or "")]
    assert quote.encode() not in store_bytes(space)


@pytest.mark.slow
def test_a_dropped_scene_frees_its_place_and_a_dropped_post_leaves_no_text(space):
    space.build(6)
    first, _, second, *_ = space.rows()
    space.run("drop", first["id"], "--reason", "dull")
    assert "dropped (dull)" in space.run("show", first["scene_id"]).out
    post = space.run("show", second["id"], "--json").json["attempt"]["post"]
    assert space.run("drop", post["external_id"], "--reason", "author asked", "--json").json["scenes"] == [
        second["scene_id"]
    ]
    written = b"".join(path.read_bytes() for path in space.project.rglob("*") if path.is_file())
    assert post["body"].encode() not in written
    assert second["sentence"].encode() not in written
    assert "taken down" not in space.run("show", first["id"]).out
    assert "author asked" in space.run("show", second["id"]).out
    assert space.run("ingest", space.posts(32), "--json").json["dropped"]["taken_down"] == 1
    assert space.build(6).json["new_scenes"] == 2
    assert sqlite3.connect(space.project / "store.sqlite").execute("PRAGMA integrity_check").fetchone() == ("ok",)


def test_a_takedown_reaches_the_draft_of_a_retired_attempt(space):
    space.build(10, "--max-calls", 4, expect=3)
    post, story = drafted(space)
    space.build(2, "--max-calls", 0, posts=40, expect=3)
    space.run("drop", post)
    assert story not in written(space.project)


def test_no_later_batch_brings_a_post_back_and_files_that_hold_it_are_named(space):
    space.build(2, "--batch-out", "wave.jsonl", expect=3)
    wave = read_jsonl("wave.jsonl")
    results = [space.endpoint.batch_result(line) for line in wave]
    post = space.run("show", wave[0]["custom_id"].split("-")[2], "--json").json["attempt"]["post"]
    (left_by_a_kill := space.project / "releases/.release-abc").mkdir(parents=True)
    (space.project / "notes.txt").write_text(post["body"])
    (users_own := space.project / ".release-notes").mkdir()
    files = space.run("drop", post["id"], "--json").json["files"]
    assert users_own.exists()
    assert (files, left_by_a_kill.exists()) == (
        [str(space.project / "notes.txt"), str(space.folder / "wave.jsonl")],
        False,
    )
    taken = space.build(2, "--batch-in", write_jsonl(space.folder / "results.jsonl", results), expect=3)
    stories = [
        json.loads(result["response"]["body"]["choices"][0]["message"]["content"])["story"] for result in results
    ]
    assert ([story.encode() in written(space.project) for story in stories], taken.json["calls"]) == ([False, True], 2)


@pytest.mark.slow
def test_a_takedown_says_when_a_reader_keeps_the_text_in_the_file(space):
    space.build(2)
    row = space.rows()[0]
    reader = sqlite3.connect(space.project / "store.sqlite", isolation_level=None)
    reader.execute("BEGIN").execute("SELECT * FROM posts").fetchall()
    assert "still in the store's file" in space.run("drop", row["id"], "--post", expect=3).err
    reader.close()
    space.run("drop", row["id"], "--post")
    assert row["sentence"].encode() not in written(space.project)
    renamed = write_jsonl(space.folder / "back.jsonl", [row | {"id": "x", "scene_id": "x", "source_id": None}])
    assert "taken down" in space.run("import", renamed, expect=2).err


def test_a_second_drop_says_what_was_done_already(space):
    space.build(3)
    first, second, _ = sorted({row["scene_id"] for row in space.rows()})
    assert "already" not in space.run("drop", first).out
    assert "Dropped 1 scene. 1 scene had been dropped already." in space.run("drop", first, second).out
    space.run("restore", first)
    assert "already" not in space.run("drop", first, "--post").out
    again = space.run("drop", first, "--post").out
    assert ("Dropped 0 scenes." in again, "could not be searched" in again) == (True, True)


def test_a_takedown_holds_however_the_post_was_cut(space):
    ingest(space, POSTS[:1])
    space.run("drop", POSTS[0]["id"], "--reason", "asked")
    whole = "\n".join([STORY, "(TL;DR at the bottom)", *(post["selftext"] for post in POSTS[1:])])
    assert ingest(space, [{"selftext": whole}])["dropped"] == {"taken_down": 1}


@pytest.mark.slow
def test_a_release_with_a_post_that_was_taken_down_is_not_made_public(space, hub):
    space.build(10)
    folder = Path(release(space, "--labels", "generation").json["folder"])
    elsewhere = shutil.copytree(folder, space.folder / "copy")
    space.run("drop", rows_in(folder)[0]["id"], "--post")
    assert "taken down" in publish(hub, folder, "--public", "--direct", expect=2)
    assert "taken down" in publish(hub, elsewhere, "--public", "-p", space.project, expect=2)
    space.configure(release={"repo": "me/scenes", "public": True}, expand={"target": 5, "publish": True})
    expanding = ["expand", "-p", space.project, *space.model, "--direct"]
    assert "so it is not sent" in with_hub(hub, *expanding, repo=())
    assert "1 scene whose post was taken down" in publish(hub, folder, "--dry-run")
    patched = Path(release(space, "--patch").json["folder"])
    assert "Published version 1.0.1" in with_hub(hub, *expanding, repo=())
    assert hub.files("1.0.1")["chiaro_format.json"] == (patched / "chiaro_format.json").read_bytes()


@pytest.mark.slow
def test_the_flow_warns_of_a_takedown_in_a_release_that_was_moved(space, hub):
    space.build(10)
    folder = Path(release(space, "--labels", "generation").json["folder"])
    space.run("drop", rows_in(folder)[0]["id"], "--post")
    elsewhere = shutil.move(folder, space.folder / "moved")
    assert "1 scene whose post was taken down" in publish(hub, elsewhere, "-p", space.project)


@pytest.mark.parametrize(("typed", "code"), [("n\n", 2), ("y\n", 0)])
def test_at_a_terminal_a_takedown_says_what_will_go_and_asks(space, monkeypatch, typed, code):
    space.build(2)
    first, _, second, _ = space.rows()
    keyboard = io.StringIO(typed)
    keyboard.isatty = lambda: True
    monkeypatch.setattr("sys.stdin", keyboard)
    assert space.run("drop", second["scene_id"]).err == ""
    assert "erases 1 post and 1 scene for good" in space.run("drop", first["source_id"], expect=code).err
    assert (first["sentence"].encode() in store_bytes(space)) == bool(code)


@pytest.mark.slow
def test_a_takedown_during_a_pilot_keeps_its_replies_out_of_the_store(space):
    ingest(space, POSTS[:1])
    asked = threading.Event()
    dropped = threading.Event()

    def hold_the_reply(request):
        asked.set()
        dropped.wait(60)
        return json.dumps(json.loads(answer(request, 0)) | {"story": "A story that came of the post."})

    space.endpoint.script = hold_the_reply
    with start("pilot", "--scenes", 1, "-p", space.project, *space.model) as pilot:
        assert asked.wait(60)
        space.run("drop", POSTS[0]["id"])
        dropped.set()
        assert "Traceback" not in pilot.communicate()[1]
    assert b"A story that came of the post" not in store_bytes(space)


@pytest.mark.slow
def test_an_interrupted_takedown_still_names_the_files(space):
    space.build(2)
    row = space.rows()[0]
    (space.project / "notes.txt").write_text(row["sentence"])
    with closing(sqlite3.connect(space.project / "store.sqlite", isolation_level=None)) as reader:
        reader.execute("BEGIN").execute("SELECT * FROM posts").fetchall()
        assert "notes.txt" in space.run("drop", row["id"], "--post", expect=3).err
    assert space.run("drop", row["id"], "--post", "--json").json["files"] == [str(space.project / "notes.txt")]


@pytest.mark.parametrize("part", [slice(0, 2), slice(1, 3)])
def test_a_part_of_a_post_that_was_taken_down_does_not_come_in(space, part):
    thirds = [post["selftext"] for post in POSTS[:3]]
    ingest(space, [{"id": "long", "selftext": " ".join(thirds)}])
    space.run("drop", "long")
    report = ingest(space, [{"selftext": " ".join(thirds[part])}, POSTS[5]])
    assert (report["dropped"], report["kept"]) == ({"taken_down": 1}, 1)


@pytest.mark.slow
def test_after_a_takedown_the_text_is_only_in_files_that_were_named(space, monkeypatch):
    cache = space.folder / "cache"
    monkeypatch.setenv("CHIAROSCURO_CACHE", str(cache))
    space.build(5)
    release(space, "--labels", "generation")
    for suffix in ("csv", "xlsx", "parquet"):
        space.run("export", "--out", space.project / f"all.{suffix}")
    space.run("review", "export")
    space.run("backup", "--whole", "--out", space.project / "all.zip")
    # Through Prefect, a build fails with a message that quotes what the model wrote.
    quoted = "A reply that quotes its post at some length"

    def with_a_wrong_span(request):
        reply = json.loads(answer(request, 0))
        return json.dumps(reply | {"cause_span": quoted}) if "cause_span" in reply else None

    space.endpoint.script = with_a_wrong_span
    with start(*space.build_arguments(6, posts=30)) as build:
        assert quoted in build.communicate()[1]
    assert list(cache.glob("prefect-*/prefect.db"))

    row = space.rows()[0]
    body = space.run("show", row["id"], "--json").json["attempt"]["post"]["body"]
    with closing(sqlite3.connect(space.project / "store.sqlite")) as store:
        failed = [post for (post,) in store.execute("SELECT post_id FROM attempts WHERE state != 'accepted'")]
    named = set(map(Path, space.run("drop", row["source_id"], *failed, "--json").json["files"]))
    texts = [text.encode() for text in (row["sentence"][:50], body[:60], quoted)]
    files = [path for folder in (space.project, cache) for path in folder.rglob("*") if path.is_file()]
    holding = {path for path in files if any(text in unpacked(path) for text in texts)}
    assert {space.project / f"all.{suffix}" for suffix in ("csv", "xlsx", "parquet", "zip")} <= holding <= named
    assert not [path for path in holding if path.is_relative_to(cache)]


def unpacked(path):
    if path.suffix == ".parquet":
        return str(pyarrow.parquet.read_table(path).to_pylist()).encode()
    if zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as archive:
            return b"".join(map(archive.read, archive.namelist()))
    return path.read_bytes()

"""What holds after a change of rules or settings, a stop, or a takedown."""

import json
import sqlite3
import subprocess
import sys

import pytest
import yaml

from chiaroscuro.taxonomy.emotions import TAXONOMY_FILE

from support import annotate, read_csv, read_jsonl, write_csv, write_jsonl, written

VALIDATORS = """
from chiaroscuro import Violation
def always(version):
    yield Violation(validator="mine", code="always", message="No.")
def never(version):
    return []
"""


def test_a_scene_that_was_skipped_while_invalid_stays_out(space):
    space.build(4)
    sheet, _ = space.run("review", "export", "--json").json["files"]
    space.configure(leakage={"add": ["the"]})
    space.run("validate", expect=1)
    space.run("review", "import", write_csv(sheet, [read_csv(sheet)[0] | {"skip": "unclear"}]))
    space.configure()
    space.run("validate")
    assert space.status()["set_aside"] == {"skipped": 1}


def test_a_validator_on_the_command_line_is_added_for_one_look(space):
    space.build(3)
    (space.project / "own.py").write_text(VALIDATORS)
    assert "No scene was set aside" in space.run("validate", "--validator", "project/own.py:always", expect=1).out
    assert space.status()["scenes"] == 3
    space.configure(validators=["own.py:always"])
    space.run("validate", expect=1)
    assert "mine/always" in space.run("validate", "--validator", "project/own.py:never", expect=1).out
    assert space.status()["set_aside"] == {"invalid": 3}


def test_sample_scenes_leave_only_when_the_project_really_turns_to_its_own_posts(space):
    space.run("build", "--scenes", 5, *space.model, "--direct")
    useless = write_jsonl(space.folder / "gone.jsonl", [{"title": "AITA?", "selftext": "[removed]"}])
    for flags in (["--estimate"], ["--direct"]):
        assert "No usable post" in space.run("build", "--source", useless, *space.model, *flags, expect=2).err
    space.run("ingest", useless)
    assert space.build(5, "--estimate").json["scenes"] == space.status()["scenes"] == 5
    space.configure(leakage={"add": ["the"]})
    space.run("validate", expect=1)
    space.run("ingest", space.posts(9))
    space.configure()
    space.run("validate")
    assert (space.status()["scenes"], space.status()["set_aside"]) == (0, {"sample": 5})


def drafted(space):
    """A post whose draft is in the ledger, and that draft."""
    store = sqlite3.connect(space.project / "store.sqlite")
    query = "SELECT post_id, text FROM attempts JOIN calls ON subject = attempts.id WHERE state = 'open'"
    post, text = store.execute(query).fetchone()
    return post, json.loads(text)["story"].encode()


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
    files = space.run("drop", post["id"], "--json").json["files"]
    assert (files, left_by_a_kill.exists()) == (
        [str(space.project / "notes.txt"), str(space.folder / "wave.jsonl")],
        False,
    )
    taken = space.build(2, "--batch-in", write_jsonl(space.folder / "results.jsonl", results), expect=3)
    stories = [json.loads(one["response"]["body"]["choices"][0]["message"]["content"])["story"] for one in results]
    assert ([story.encode() in written(space.project) for story in stories], taken.json["calls"]) == ([False, True], 2)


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


def test_a_renamed_emotion_leaves_its_scenes_out_with_a_reason(space):
    space.build(25)
    annotate(space)
    space.build(30)
    (space.project / "mine.yaml").write_text(
        TAXONOMY_FILE.read_text().replace(": joy", ": glee").replace("  joy:", "  glee:")
    )
    space.configure(files={"taxonomy": "mine.yaml"}, weights={"emotions": {"glee": 0}})
    assert list(space.run("review", "export", "--format", "xlsx", "--json").json["files"].values()) == [5, 5]
    assert space.run("release", "--direct", "--json").json["left_out"]["emotion_not_in_taxonomy"] == 6


def test_flags_and_top_level_settings_reach_every_generator(space):
    space.configure(
        generators=[{"model": "one"}, {"model": "two", "style": "free"}], base_url=space.endpoint.url, max_tokens=77
    )
    space.run("build", "--scenes", 4, "--style", "guided", "--direct")
    sent = {(r["response_format"]["json_schema"]["name"], r["max_completion_tokens"]) for r in space.endpoint.requests}
    assert sent == {("setting", 77), ("clauses", 77)}


@pytest.mark.parametrize(
    ("settings", "priced"),
    [
        ("price: {input: 1, output: 1}", True),
        ("generators: [{model: other}, {model: simulated, price: {input: 1, output: 1}}]", True),
        ("{model: other, price: {input: 1, output: 1}}", False),
    ],
)
def test_a_price_holds_for_the_model_on_the_command_line_unless_it_is_anothers(space, settings, priced):
    space.configure(**yaml.safe_load(settings))
    assert (space.build(1).json["usage"][0]["cost"] is not None) == priced


def test_the_python_api_leaves_the_environment_alone():
    code = "import os, chiaroscuro; old = {**os.environ}; chiaroscuro.validate('It rains.'); assert old == os.environ"
    assert subprocess.run([sys.executable, "-c", code], env={}).returncode == 0


def test_a_second_drop_says_what_was_done_already(space):
    space.build(3)
    first, second, _ = sorted({row["scene_id"] for row in space.rows()})
    assert "already" not in space.run("drop", first).out
    assert "Dropped 1 scene. 1 scene had been dropped already." in space.run("drop", first, second).out
    space.run("restore", first)
    assert "already" not in space.run("drop", first, "--post").out
    again = space.run("drop", first, "--post").out
    assert ("Dropped 0 scenes." in again, "could not be searched" in again) == (True, True)

"""A project that 826f9bc stored keeps working. fixtures/make_format_1.py says what it holds."""

import json
import sqlite3
import subprocess
import sys
import urllib.request
import zipfile

import pytest

from hub import publish
from release_files import assert_holds, assert_same_release, next_release
from support import FIXTURES, read_csv, rows_in, run, start


def test_a_format_1_project_opens_whole(space, format_1):
    def as_released(row):
        # Format 1 gave the imported set's annotators and the project's own the same two numbers.
        shifted = {f"annotator_{n}_{side}": row[f"annotator_{n + 2}_{side}"] for n in (1, 2) for side in "AB"}
        return row | shifted if row["source_id"] else row

    assert_holds(space.status(), format_1["status"])
    assert_holds([*map(as_released, space.rows())], format_1["rows"])
    for id, story in format_1["stories"].items():
        story["rows"] = [row | {"annotations": {}} for row in story["rows"]]
        story["calls"] = [call for call in story["calls"] if call["reply"]["text"]] or None
        now = space.run("show", id, "--json").json
        assert_holds(now, {key: value for key, value in story.items() if value})
    backup = sqlite3.connect(space.project / "store.sqlite.v1.bak")
    assert backup.execute("PRAGMA user_version").fetchone() == (1,)
    assert backup.execute("SELECT count(*) FROM scenes").fetchone() == (len(format_1["stories"]),)


@pytest.mark.slow
def test_the_upgrade_says_what_it_changed(space, format_1):
    first, second = space.run("status"), space.run("status")
    assert ("store.sqlite.v1.bak" in first.err, "begin at annotator_3_A" in first.err, second.err) == (True, True, "")
    assert "--batch" in second.out.splitlines()[-1]
    assert "begin at annotator_3_A" in space.run("release", "--patch", "--direct").out
    assert "annotator_3_A" not in space.run("release", "--direct").out


@pytest.mark.slow
def test_its_links_and_its_sheets_still_work(space, format_1):
    with start("review", "serve", "-p", space.project, "--port", 0, "--json") as server:
        try:
            address = json.loads(server.stdout.readline())["links"]["ana"].partition("#")[0]
            assert address.startswith("http://127.0.0.1:")
            for name, token in format_1["tokens"].items():
                request = urllib.request.Request(f"{address}api/queue", None, {"Authorization": f"Bearer {token}"})
                assert (json.load(urllib.request.urlopen(request))["name"] or "adjudicator") == name
        finally:
            server.kill()
    sheets = [space.project / f"review/{name}.csv" for name in ("ana", "ben")]
    assert space.run("review", "import", *sheets, "--json").json["rows"] == {"new": 2 * len(read_csv(sheets[0]))}
    assert space.status()["with_gold"] == format_1["status"]["with_gold"] + 4


@pytest.mark.slow
def test_it_resumes_without_buying_a_reply_again(space, format_1):
    def bought():
        query = "SELECT subject, stage, count(*) FROM calls WHERE stage != 'repair' GROUP BY 1, 2"
        return sqlite3.connect(space.project / "store.sqlite").execute(query).fetchall()

    begun = sqlite3.connect(space.project / "store.sqlite").execute("SELECT id FROM attempts WHERE state = 'open'")
    begun = {id for (id,) in begun}
    space.endpoint.invalid_rate = 0.3
    space.endpoint.files[format_1["batch"]["input_file_id"]] = format_1["batch_requests"].encode()
    space.endpoint.batches[format_1["batch"]["id"]] = format_1["batch"] | {"fate": "completed"}
    assert space.run("build", *space.model, "--batch", "--direct", "--json").json["scenes"] == 38
    assert len(begun) > 5
    assert begun <= {row["scene_id"] for row in space.rows()}
    assert all(count == {"draft": 1, "render": 2}[stage] for _, stage, count in bought())


@pytest.mark.slow
def test_its_release_still_loads_scores_and_publishes(space, format_1, hub):
    folder = space.project / "releases/1.0.0"
    assert space.run("eval", folder, *space.model, "--json").json["rows"] == len(rows_in(folder))
    assert run("audit", folder, "--json").json["scenes"] == len(rows_in(folder))
    publish(hub, folder, "--direct")
    assert hub.files("1.0.0")["chiaro_format.json"] == (folder / "chiaro_format.json").read_bytes()
    space.run("drop", rows_in(folder)[0]["id"])
    patched = space.run("release", "--patch", "--dry-run", "--json").json
    out = {id for id, story in format_1["stories"].items() if story["state"] != "accepted"} | {
        rows_in(folder)[0]["scene_id"]
    }
    assert (patched["version"], patched["added"], patched["changed"]) == ("1.0.1", 0, 0)
    assert set(patched["changes"]["removed"]) == out & {row["scene_id"] for row in rows_in(folder)}
    following = space.run("release", "--direct", "--json").json
    splits = {row["id"]: row["split"] for row in rows_in(following["folder"])}
    assert (following["previous"], following["changed"]) == ("1.0.0", 0)
    assert all(splits.get(row["id"], row["split"]) == row["split"] for row in rows_in(folder))


def test_its_next_release_is_the_one_that_format_2_made(space, format_1):
    with zipfile.ZipFile(FIXTURES / "format_1_next.zip") as archive:
        assert_same_release(next_release(space), json.loads(archive.read("next_release.json")))


@pytest.mark.slow
@pytest.mark.parametrize("moment", ["backup", "INSERT INTO revisions", "INSERT OR REPLACE INTO standing"])
def test_a_migration_survives_a_kill(space, format_1, moment):
    code = f"""
import os, sqlite3, sys
connect = sqlite3.connect
def dying(path, *arguments, **options):
    store = connect(path, *arguments, **options)
    if {moment!r} == "backup" and ".bak" in str(path):
        store.execute("CREATE TABLE half (a)")
        os._exit(9)
    store.set_trace_callback(lambda statement: {moment!r} in statement and os._exit(9))
    return store
sqlite3.connect = dying
from chiaroscuro.cli.main import main
main()
"""
    assert subprocess.run([sys.executable, "-c", code, "status", "-p", space.project]).returncode == 9
    assert_holds(space.status(), format_1["status"])
    assert [path.name for path in space.project.glob("*bak*")] == ["store.sqlite.v1.bak"]
    backup = sqlite3.connect(space.project / "store.sqlite.v1.bak")
    assert backup.execute("SELECT count(*) FROM scenes").fetchone() == (len(format_1["stories"]),)


def test_its_letters_outlive_the_folder_of_its_release(space, format_1):
    letters = {row["id"]: row["options_a"] for row in rows_in(space.project / "releases/1.0.0")}
    space.run("retract", "1.0.0", "--reason", "a mistake", "--yes")
    following = rows_in(space.run("release", "--direct", "--json").json["folder"])
    kept = {row["id"]: row["options_a"] for row in following if row["id"] in letters}
    assert len(kept) > 10
    assert kept.items() <= letters.items()

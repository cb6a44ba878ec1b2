"""`backup`, and restoring from it."""

import shutil
import sqlite3
from contextlib import closing

import pytest

from balance import assert_balanced
from simulated_replies import synthetic_post
from support import Workspace, start, wait_until

pytestmark = pytest.mark.slow


def test_a_backup_made_during_a_build_restores_with_or_without_its_posts(space):
    space.endpoint.latency_ms = 30
    copies = [Workspace(space.folder / name, space.endpoint) for name in ("whole", "bare")]
    with start(*space.build_arguments(40, "--direct", "--concurrency", 2)) as build:
        wait_until(lambda: len(space.endpoint.requests) > 20)
        assert space.status()["last_run"]["state"] == "running"
        for copy, flags in zip(copies, ([], ["--without-posts"]), strict=True):
            space.run("backup", "--out", copy.project / "store.sqlite", *flags)
        build.kill()
    space.endpoint.latency_ms, ending = 0, synthetic_post(0)["selftext"][-90:].encode()
    assert [ending in (copy.project / "store.sqlite").read_bytes() for copy in copies] == [True, False]
    assert "Out of posts" in copies[1].run("build", *space.model, "--direct", expect=3).err
    for copy in copies:
        assert 0 < copy.build(40).json["new_scenes"] < 40
        assert_balanced(copy.rows(), 40)
    assert "no earlier backup" in space.run("backup", "--out", space.project / "chiaroscuro.yaml", expect=2).err
    assert str(copies[0].project / "store.sqlite") in space.run("drop", "p0", "--json").json["files"]


def test_a_backup_replaces_only_an_earlier_backup_of_the_same_project(space):
    space.build(2)
    other = Workspace(space.folder / "other", space.endpoint)
    other.folder.mkdir()
    other.build(2)
    with closing(sqlite3.connect(space.folder / "notes.sqlite")) as notes:
        notes.execute("CREATE TABLE notes (text)")
    other.run("backup", "--out", space.folder / "theirs.sqlite")
    other.run("backup", "--whole", "--out", space.folder / "theirs.zip")
    for name, flags in (("notes.sqlite", []), ("theirs.sqlite", []), ("theirs.zip", ["--whole"])):
        before = (space.folder / name).read_bytes()
        assert "would be overwritten" in space.run("backup", "--out", name, *flags, expect=2).err
        assert (space.folder / name).read_bytes() == before
    space.run("backup", "--out", other.project / "store.sqlite", expect=2)
    for _ in range(2):
        space.run("backup", "--out", "ours.sqlite")
        space.run("backup", "--whole", "--out", "ours.zip")


def test_a_restored_project_names_the_backup_that_it_came_from(space):
    space.build(2)
    space.run("backup", "--out", "kept.sqlite")
    space.project = space.folder / "restored"
    space.project.mkdir()
    shutil.copy("kept.sqlite", space.project / "store.sqlite")
    assert str(space.folder / "kept.sqlite") in space.run("drop", "p0", "--json").json["files"]

"""`backup`, and restoring from it."""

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

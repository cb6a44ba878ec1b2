"""Sending a release to a stand-in for the Hub."""

from pathlib import Path

import pytest

from hub import publish
from release_files import contents, load
from support import HUNDRED_SCENES, release, run

pytestmark = pytest.mark.slow


def test_two_releases_are_published_and_an_interrupted_one_is_repeated(space, hub):
    space.run("import", HUNDRED_SCENES)
    first = release(space, "--labels", "generation", "--size", 30, "--paired").json["folder"]
    second = release(space, "--labels", "generation").json["folder"]
    assert "manifest.json" in publish(hub, first, "--dry-run", token="")
    assert "Set HF_TOKEN" in publish(hub, first, token="", expect=2)
    assert "may not write" in publish(hub, first, "--direct", token="hf_read", expect=2)
    assert (hub.private, hub.objects) == (None, {})
    publish(hub, first)
    assert hub.private
    hub.fail_once = {"commit", "tag"}
    for _ in range(2):
        assert "safe to run the same command" in publish(hub, second, "--direct", expect=3)
    publish(hub, second, "--direct")
    assert "already" in publish(hub, second, "--direct", "--public")
    assert (hub.tags, len(hub.commits), hub.private) == ({"1.0.0": 1, "1.1.0": 2}, 3, False)
    for tag, folder, size in (("1.0.0", first, 30), ("1.1.0", second, 100)):
        for name, content in hub.files(tag).items():
            (space.folder / tag / name).parent.mkdir(parents=True, exist_ok=True)
            (space.folder / tag / name).write_bytes(content)
        assert contents(space.folder / tag) == contents(folder)
        assert sum(map(len, load(space.folder / tag).values())) == size
    assert "is public" in publish(hub, second, "--direct", expect=2)
    (Path(second) / "README.md").write_text("edited")
    assert "README.md: missing, or changed" in run("publish", second, "--repo", "me/scenes", expect=2).err

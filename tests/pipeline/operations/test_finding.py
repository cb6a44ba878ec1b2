"""`find`, and the commands that take its ids."""

import pytest

from support import found_ids, hand_in

pytestmark = pytest.mark.slow


def test_find_feeds_drop_and_restore(space, sheets):
    line = sheets["ana"][0]
    hand_in(space, "ana", [line | {"skip": "100% unclear_"}, sheets["ana"][1] | {"note": "odd"}])
    scene = space.run("show", line["id"], "--json").json["id"]
    assert found_ids(space, "--state", "skipped") == [scene]
    assert [id[:-2] for id in found_ids(space, "--text", "% UNCLEAR_")] == [scene]
    assert len(found_ids(space, "--noted")) == 2
    assert (len(found_ids(space, "--generator", "simulated")), found_ids(space, "--generator", "other")) == (8, [])
    assert len(found_ids(space, "--posts", "--text", "aita for", "--state", "used")) == 8
    assert "Did you mean 'skipped'" in space.run("find", "--state", "skiped", expect=2).err
    three = found_ids(space, "--state", "accepted")[:3]
    assert "nothing was dropped" in space.run("drop", *three, "nobody", expect=2).err
    assert space.run("drop", *three, "--json").json["scenes"] == three == found_ids(space, "--state", "dropped")
    assert set(space.run("restore", *three, line["id"], "--json").json["scenes"].values()) == {"accepted"}
    assert space.status()["scenes"] == 8
    space.run("drop", three[0], "--post")
    for command in (["restore"], ["edit", "--role-a", "x", "--reason", "y"], ["repair"]):
        assert "taken down" in space.run(*command, three[0], expect=2).err

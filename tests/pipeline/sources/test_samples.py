"""The packaged narratives stay apart from a project's own posts."""

import pytest

from chiaroscuro.data import NARRATIVES

from support import read_jsonl, write_jsonl


def test_the_packaged_narratives_never_mix_with_a_projects_own_posts(space):
    space.run("build", "--scenes", 5, *space.model, "--direct")
    from_samples = {row["scene_id"] for row in space.rows()}
    assert len(read_jsonl(NARRATIVES)) == sum(space.status()["work"]["posts"].values()) == 60
    result = space.build(5, posts=3, expect=3)
    assert "Set aside, since the project now has its own posts: 5 scenes" in result.err
    assert len(space.rows()) == 6
    assert from_samples.isdisjoint(row["scene_id"] for row in space.rows())


@pytest.mark.slow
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

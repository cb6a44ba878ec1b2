"""`show` tells a scene's story."""

from support import read_csv


def test_show_tells_the_story_and_review_export_is_blind(space):
    space.build(6)
    row = space.rows()[0]
    story = " ".join(space.run("show", row["id"]).out.split())
    assert all(part in story for part in ("AITA for taking", "Draft by simulated", row["sentence"], "3 calls"))
    files = space.run("review", "export", "--json").json["files"]
    assert list(files.values()) == [6, 6]
    for sheet in map(read_csv, files):
        assert all(line["emotion_a"] == line["emotion_b"] == "" for line in sheet)
        assert len({line[f"options_{side}"] for line in sheet for side in "ab"}) == 2
        assert row["scene_id"] not in str(sheet)

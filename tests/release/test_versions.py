"""A published benchmark over time: versions, patches and retractions."""

import json
import re
from pathlib import Path

import pytest

from hub import publish, with_hub
from support import HUNDRED_SCENES, annotate, published_scenes, release, rows_in, run, write_jsonl, written

pytestmark = pytest.mark.slow


def by_id(made):
    return {row["scene_id"]: row for row in rows_in(made["folder"])}


def differences(old, new):
    old, new = by_id(old), by_id(new)
    return {id for id in old.keys() | new.keys() if old.get(id) != new.get(id)}


def test_a_store_that_is_older_than_a_release_makes_no_other(space):
    space.build(20)
    space.run("backup", "--out", space.folder / "old/store.sqlite")
    space.run("drop", "--post", space.rows()[0]["scene_id"])
    space.run("release", "--labels", "generation", "--direct", "--out", space.folder / "old/releases/1.0.0")
    for version in ("1.0.0", "2.0.0"):
        refused = run("release", "-p", "old", "--labels", "generation", "--version", version, "--direct", expect=2)
        assert "Restore a newer backup" in refused.err


def test_half_a_year(space, hub):
    space.configure(max_extra_share=0, release={"contact": "the team"})
    rows = published_scenes(25)
    rows[3]["agent_a_role"] += " with a"
    space.run("import", write_jsonl(space.folder / "old.jsonl", rows))
    (flagged,) = space.run("find", "--violation", "roles", "--ids").out.split()
    space.run("edit", flagged, "--role-a", rows[3]["agent_a_role"].split()[0], "--keep-gold", "--reason", "cut off")
    space.build(75)
    annotate(space)
    assert release(space, "--dry-run").json["version"] == "1.0.0"
    assert not (space.project / "releases").exists()
    first = release(space).json
    assert first["splits"] == {"train": 40, "val": 5, "test": 30}
    assert {name: set(users_files.values()) for name, users_files in first["split_emotions"].items()} == {
        "train": {8},
        "val": {1},
        "test": {6},
    }
    assert (release(space).json["outcome"], len([*(space.project / "releases").iterdir()])) == ("unchanged", 1)
    card = (Path(first["folder"]) / "README.md").read_text()
    assert all(
        part in card for part in ("Reddit", "load_dataset", "validation 5", "write to: the team", "Audit: imported")
    )
    assert all(f"`{re.sub(r'_[0-9]+_', '_N_', field)}`" in card for field in rows_in(first["folder"])[0])
    assert not re.search(r"\(s\)", card)
    assert not [row for row in by_id(first).values() if row["split"] == "test" and row["sentence"] in card]

    hub.commits[0] = users_files = {"LICENSE": b"mine", "eval.yaml": b"mine", "data/notes.txt": b"mine"}
    publish(hub, first["folder"], "--direct")

    wrong, gone, *train = (row for row in by_id(first).values() if row["split"] == "train")
    sentence = wrong["sentence"].replace(" at the ", " near the ", 1)
    space.run("edit", wrong["id"], "--sentence", sentence, "--keep-gold", "--reason", "a wrong word")
    space.run("drop", gone["id"], "--post", "--reason", "u/someone asked")
    space.build(85)
    annotate(space)
    patch = release(space, "--patch").json
    assert (patch["version"], differences(first, patch)) == ("1.0.1", {wrong["scene_id"], gone["scene_id"]})
    changes = json.loads((Path(patch["folder"]) / "changes.json").read_text())
    assert changes["reasons"] == {
        wrong["scene_id"]: "edited: a wrong word",
        gone["scene_id"]: "its post was taken down",
    }
    assert changes["scores_comparable"]
    publish(hub, patch["folder"], "--direct")

    retract = ["retract", "1.0.0", "--reason", "a takedown", "-p", space.project]
    assert "Nothing was retracted" in with_hub(hub, *retract, expect=2)
    assert "super_squash_history" in with_hub(hub, *retract, typed="y\n")
    assert (list(hub.tags), Path(first["folder"]).exists()) == (["1.0.1"], False)
    assert gone["sentence"].encode() not in written(space.project / "releases") + b"".join(hub.files("main").values())
    assert "was retracted" in release(space, "--version", "1.0.0", expect=2).err

    space.build(100)
    annotate(space)
    second = release(space).json
    assert (second["version"], second["scenes"]) == ("1.1.0", 100)
    assert differences(patch, second) == set(second["changes"]["added"])
    assert not second["changes"]["scores_comparable"]
    publish(hub, second["folder"], "--direct")
    assert users_files.items() <= hub.files("main").items()

    space.run("drop", *[row["id"] for row in train if "joy" in row.values()][:3])
    third = release(space).json
    assert third["removed"] > 3
    assert third["changes"]["unchanged_splits"][-1] == "test"


def test_versions_follow_the_highest_and_the_hub_keeps_its_head(space, hub):
    space.run("import", HUNDRED_SCENES)
    space.configure(release={"license": "cc-by-4"})
    assert "Did you mean 'cc-by-4.0'" in str(release(space, "--labels", "generation", "--dry-run").json["warnings"])
    space.configure(release={"labels": "generation"})
    high = release(space, "--version", "1.10.0", "--size", 30, "--paired").json
    low = release(space, "--version", "1.9.0", "--size", 35).json
    assert release(space, "--dry-run").json["version"] == "1.11.0"
    hub.card_fault = "license must be one of ours"
    assert hub.card_fault in publish(hub, high["folder"], "--direct", expect=2)
    hub.card_fault = None
    publish(hub, high["folder"], "--direct")
    assert "--allow-older" in publish(hub, low["folder"], "--direct", expect=2)
    assert "earlier release: paired/test.parquet" in publish(hub, low["folder"], "--dry-run", "--allow-older")

    for score in ("41.5", "77.5"):
        (space.folder / "scores.md").write_text(f"| m | {score} |")
        publish(hub, high["folder"], "--leaderboard", "scores.md")
    perfect = [
        row | {f"emotion_{s}": row[f"label_{s}"] for s in "ab"}
        for row in json.loads(Path(low["folder"], "chiaro_format.json").read_text())
    ]
    run("score", low["folder"], write_jsonl(space.folder / "mine.jsonl", perfect), "--markdown", "old.md")
    assert "are on version 1.9.0" in publish(hub, high["folder"], "--leaderboard", "old.md", expect=2)
    assert "no leaderboard" in publish(hub, low["folder"], "--dry-run", "--allow-older")
    head, tagged = hub.files("main"), hub.files("1.10.0")
    assert {name for name in head if head[name] != tagged[name]} == {"README.md", "manifest.json"}
    assert (b"77.5" in head["README.md"], b"41.5" in head["README.md"], list(hub.tags)) == (True, False, ["1.10.0"])
    with_hub(hub, "retract", "1.10.0", "--reason", "a takedown", "-p", space.project, "--yes")
    assert (list(hub.files("main")), hub.tags) == (["README.md"], {})

"""A published benchmark, over time."""

import json
import random
import re
import shutil
from pathlib import Path

import pyarrow.parquet

from chiaroscuro.data import EXAMPLE_SCENES

from balance import NEGATIVE, POSITIVE
from hub import publish, with_hub
from simulated_replies import synthetic_rows
from support import annotate, read_jsonl, release, rows_in, run, write_jsonl, written


def by_id(made):
    return {row["scene_id"]: row for row in rows_in(made["folder"])}


def differences(old, new):
    old, new = by_id(old), by_id(new)
    return {id for id in old.keys() | new.keys() if old.get(id) != new.get(id)}


def published_scenes(count):
    rng = random.Random(5)
    rows = [synthetic_rows(number, rng)[0] | {"split": "test"} for number in range(count)]
    for row in rows:
        for side in "ab":
            label = row[f"generation_emotion_{side}"]
            row |= {f"human_gold_{side}": label} | {f"annotator_{n}_{side.upper()}": label for n in (1, 2)}
    return rows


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
    assert {name: set(own.values()) for name, own in first["split_emotions"].items()} == {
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

    hub.commits[0] = own = {"LICENSE": b"mine", "eval.yaml": b"mine", "data/notes.txt": b"mine"}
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
    assert own.items() <= hub.files("main").items()

    space.run("drop", *[row["id"] for row in train if "joy" in row.values()][:3])
    third = release(space).json
    assert third["removed"] > 3
    assert third["changes"]["unchanged_splits"][-1] == "test"


def test_test_scenes_stay_when_that_costs_balance_and_never_leave_unnamed(space):
    space.run("import", write_jsonl(space.folder / "old.jsonl", published_scenes(25)))
    release(space)
    space.run("drop", "x0", "x5", "x10")
    result = release(space).json
    assert (result["changes"]["removed"], result["scenes"]) == (["x0", "x10", "x5"], 22)
    assert "not quite even" in result["warnings"][0]
    space.configure(release={"splits": {"test": 1}}, max_extra_share=0)
    space.build(30)
    annotate(space)
    assert release(space).json["splits"] == {"test": 30}
    space.run("review", "void", "annotator_1", "--reason", "careless")
    assert "8 test scenes of 1.2.0 would leave" in release(space, "--patch", expect=2).err


def public_records(folder):
    for path in Path(folder).rglob("*.*"):
        if path.suffix == ".parquet":
            yield from pyarrow.parquet.read_table(path).to_pylist()
        elif path.suffix == ".jsonl":
            yield from read_jsonl(path)
    yield from rows_in(folder)


def test_no_public_file_gives_a_hidden_label_away(space):
    space.configure(review={"annotators": ["ana", "ben", "cy"]})
    space.build(50)
    annotate(space)
    space.run("probe", "variants", "rows.jsonl", *space.model, "--out", "variants.jsonl")
    wrong = [{"id": row["id"], "emotion_a": "joy", "emotion_b": "joy"} for row in space.rows()]
    flags = ["--paired", "--variants", "variants.jsonl", "--hard", write_jsonl(space.folder / "weak.jsonl", wrong)]
    shutil.copytree(space.project, space.folder / "copy")
    made = release(space, "--hide-test-labels", *flags).json
    folder, key = Path(made["folder"]), json.loads(Path(made["key"]).read_text())
    hidden = {row["scene_id"] for row in key}
    assert (len(hidden), made["hard"], made["changes"]["public_before"]) == (5, 50, [])
    allowed = {
        "id",
        "scene_id",
        "split",
        "version",
        "sentence",
        "agent_a_role",
        "agent_b_role",
        "generator",
        "prompt_hash",
    }
    allowed |= {"canary", "options_a", "options_b", "options", "question"}
    records = [record for record in public_records(folder) if record["id"][:12] in hidden]
    assert len(records) == 5 * 6
    assert all({name for name, value in record.items() if value is not None} <= allowed for record in records)
    texts = [path.read_text() for path in folder.glob("*.*") if path.name not in ("chiaro_format.json", "changes.json")]
    assert not [row for row in key for text in texts if row["id"] in text or row["sentence"] in text]

    # With other test labels, every public byte is the same, so no search of them can find a label.
    other = [row | {"human_gold_a": next(e for e in row["options_a"].values() if e != row["label_a"])} for row in key]
    before = written(folder / "data") + written(folder / "harness") + (folder / "chiaro_format.json").read_bytes()
    space.run("edit", "--from", write_jsonl(space.folder / "other.jsonl", other), "--reason", "it is joy")
    again = release(space, "--patch").json
    patched = Path(again["folder"])
    assert (again["changed"], again["changes"]["scores_comparable"]) == (5, False)
    assert (
        before
        == written(patched / "data") + written(patched / "harness") + (patched / "chiaro_format.json").read_bytes()
    )
    assert b"it is joy" not in written(patched)

    right = write_jsonl(
        space.folder / "right.jsonl",
        [{"id": r["id"], "emotion_a": r["label_a"], "emotion_b": r["label_b"]} for r in key],
    )
    assert "--key" in run("score", folder, right, "--split", "test", expect=2).err
    assert run("score", folder, right, "--split", "test", "--key", made["key"], "--json").json["macro_f1"] == 100
    stale = write_jsonl(space.folder / "stale.jsonl", [row | {"release_version": "0.9.0"} for row in key])
    assert "not the key" in run("score", folder / "data", right, "--key", stale, expect=2).err
    assert space.run("eval", folder, *space.model, "--key", made["key"], "--json").json["rows"] == 50
    assert space.run("eval", folder, *space.model, "--json").json["rows"] == 45

    space.project = space.folder / "copy"
    release(space)
    assert set(release(space, "--hide-test-labels").json["changes"]["public_before"]) == hidden


def test_hard_scenes_are_those_that_people_agree_on_and_most_models_fail(space):
    rows = published_scenes(25)
    rows[0]["annotator_2_A"] = next(
        e for own in (POSITIVE, NEGATIVE) for e in own[::-1] if rows[0]["human_gold_a"] in own
    )
    space.run("import", write_jsonl(space.folder / "old.jsonl", rows))
    (space.folder / "models").mkdir()
    for name, failed in {"a": range(0), "b": range(4), "c": range(9)}.items():
        given = [
            {
                "id": r["id"],
                "emotion_a": r["human_gold_b" if n in failed else "human_gold_a"],
                "emotion_b": r["human_gold_b"],
            }
            for n, r in enumerate(rows)
        ]
        write_jsonl(space.folder / f"models/{name}.jsonl", given)
    folder = Path(release(space, "--hard", "models").json["folder"])
    assert pyarrow.parquet.read_table(folder / "hard/test.parquet")["scene_id"].to_pylist() == ["x1", "x2", "x3"]
    assert "no headroom" in (folder / "README.md").read_text()


def test_versions_follow_the_highest_and_the_hub_keeps_its_head(space, hub):
    space.run("import", EXAMPLE_SCENES)
    space.configure(release={"license": "cc-by-4"})
    assert "Did you mean 'cc-by-4.0'" in release(space, expect=2).err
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


def test_the_flow_warns_of_a_takedown_in_a_release_that_was_moved(space, hub):
    space.build(10)
    folder = Path(release(space, "--labels", "generation").json["folder"])
    space.run("drop", rows_in(folder)[0]["id"], "--post")
    elsewhere = shutil.move(folder, space.folder / "moved")
    assert "1 scene whose post was taken down" in publish(hub, elsewhere, "-p", space.project)

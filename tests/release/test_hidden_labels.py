"""A release whose test labels are only in its key."""

import json
import shutil
from pathlib import Path

import pyarrow.parquet
import pytest

from support import annotate, read_jsonl, release, rows_in, run, write_jsonl, written

pytestmark = pytest.mark.slow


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
    allowed |= {"canary", "options_a", "options_b", "options", "question", "text_hash"}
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
    shown = {row["scene_id"] for row in rows_in(release(space).json["folder"]) if row["split"] == "test"}
    assert len(shown) == 5
    assert set(release(space, "--hide-test-labels").json["changes"]["public_before"]) == shown

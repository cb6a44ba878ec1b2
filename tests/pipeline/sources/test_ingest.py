"""Naming a source and its columns."""

from post_files import EXPECTED, POSTS, ingest, stored, table
from support import run, write_jsonl


def test_a_missing_or_empty_source_gets_one_clear_line(space):
    (space.folder / "empty.csv").touch()
    for name, message in (("nowhere.csv", "no such file"), ("empty.csv", "no rows")):
        err = space.run("build", "--scenes", 1, "--source", name, *space.model, "--direct", expect=2).err
        assert name in err
        assert message in err
        assert err.count("\n") == 1
    assert "no chiaroscuro.yaml here" in run("status", expect=2).err


def test_a_hub_dataset_loads_through_datasets(space):
    (folder := space.folder / "dataset").mkdir()
    write_jsonl(folder / "train.jsonl", POSTS)
    space.run("ingest", f"hf:{folder}:train")
    assert stored(space) == EXPECTED
    assert "no split 'test'" in space.run("ingest", f"hf:{folder}:test", expect=2).err


def test_flags_override_the_choice_of_columns(space):
    ingest(space, table(header=["text", "other"]), "--body-column", "Other", "--title-column", "text")
    assert stored(space) == EXPECTED

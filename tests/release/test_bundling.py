"""`backup --whole`, and copies of a project that leave the original alone."""

import gc
import shutil
from pathlib import Path

import pytest

from chiaroscuro.taxonomy.emotions import TAXONOMY_FILE

from hub import publish, with_hub
from release_files import contents
from support import Workspace, release, rows_in

pytestmark = pytest.mark.slow
HIDDEN = ("--labels", "generation", "--hide-test-labels")


def test_an_unpacked_archive_patches_publishes_and_retracts_and_the_original_is_unchanged(space, hub):
    shutil.copy(TAXONOMY_FILE, space.folder / "outside.yaml")
    space.configure(files={"taxonomy": "../outside.yaml"}, topics="topics.txt")
    (space.project / "topics.txt").write_text("road works\na night shift\n")
    space.build(20)
    first = release(space, *HIDDEN).json
    space.run("backup", "--whole", "--out", "all.zip")
    gc.collect()  # This closes the earlier commands' connections, which would tidy the store's files later.
    original = contents(space.project)

    restored = Workspace(space.folder / "elsewhere", space.endpoint)
    shutil.unpack_archive("all.zip", restored.project)
    (space.folder / "outside.yaml").unlink()
    assert (restored.project / "releases/1.0.0.key.json").read_bytes() == Path(first["key"]).read_bytes()
    assert restored.run("build", "--scenes", 25, *space.model, "--direct", "--json").json["scenes"] == 25
    restored.run("drop", next(row["id"] for row in rows_in(first["folder"]) if row["split"] == "train"))
    patch = release(restored, "--patch").json
    assert (patch["version"], patch["removed"], patch["changed"]) == ("1.0.1", 1, 0)
    publish(hub, patch["folder"], "--direct")
    said = with_hub(hub, "retract", "1.0.0", "--reason", "a fault", "--yes", "-p", restored.project)
    assert "1.0.0.key.json, is kept" in said
    assert sorted(path.name for path in (restored.project / "releases").glob("1.0.0*")) == ["1.0.0.key.json"]
    assert contents(space.project) == original


@pytest.mark.parametrize("out", ["project/releases/1.0.0", "somewhere/else"])
def test_retracting_in_a_copy_deletes_nothing_of_the_original(space, out):
    space.build(20)
    made = release(space, *HIDDEN, "--out", space.folder / out).json
    files = contents(made["folder"])
    space.project = shutil.copytree(space.project, space.folder / "copy")
    space.run("retract", "1.0.0", "--reason", "a fault", "--yes")
    assert not (space.project / "releases/1.0.0").exists()
    assert contents(made["folder"]) == files
    assert Path(made["key"]).exists()


def test_a_copy_of_an_old_project_does_not_reach_the_original_either(space, format_2):
    original = space.project
    space.status()
    space.project = shutil.copytree(original, space.folder / "copy")
    space.run("retract", "1.0.0", "--reason", "a fault", "--yes")
    assert not (space.project / "releases/1.0.0").exists()
    assert (original / "releases/1.0.0/manifest.json").exists()

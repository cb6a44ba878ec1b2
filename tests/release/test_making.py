"""A release's folder: its files, its card and its bytes."""

import json
import os
import random
import shutil
import subprocess
import sys
from datetime import date
from pathlib import Path

import pytest

from balance import NEGATIVE, POSITIVE, pair_of, spread
from release_files import contents, load
from support import HUNDRED_SCENES, annotate, release, rows_in, start


def croissant_records(folder, split):
    """In a process of its own: mlcroissant's log handler closes pytest's stream when Prefect sets up logging."""
    code = "import sys, mlcroissant; print(len(list(mlcroissant.Dataset(sys.argv[1]).records(sys.argv[2]))))"
    return int(subprocess.check_output([sys.executable, "-c", code, folder / "croissant.json", split]))


@pytest.mark.slow
def test_a_reviewed_project_releases_balanced_gold_that_loads_and_validates(space):
    rng = random.Random(0)
    # Extra scenes for relabelling would be spares too, and could not be told from the ones that the release left out.
    space.configure(review={"annotators": ["Wilhelmina", "Bartholomew"]}, max_extra_share=0)
    # One at a time, so that the scenes' order, and with it the relabelling, is the same in every run.
    space.build(70, "--concurrency", 1)
    assert "--labels generation" in release(space, expect=2).err
    annotate(
        space,
        lambda labels: [
            rng.choice(POSITIVE if e in POSITIVE else NEGATIVE) if rng.random() < 0.2 else e for e in labels
        ],
    )
    result = release(space, "--paired").json
    folder, rows = Path(result["folder"]), rows_in(result["folder"])
    assert (result["version"], result["scenes"] + result["left_out"]["over_quota"]) == ("1.0.0", 70)
    assert len({row["scene_id"] for row in rows}) == len(rows) == result["scenes"]
    for side, names in enumerate((POSITIVE, NEGATIVE)):
        assert spread([pair_of(row, "human_gold")[side] for row in rows], names) <= 1
    for side in "ab":
        assert all(row[f"options_{side}"][row[f"correct_{side}"]] == row[f"human_gold_{side}"] for row in rows)
        assert spread([row[f"correct_{side}"] for row in rows], "ABCDE") <= 1
    loaded = load(folder)
    assert set(loaded) == {"train", "validation", "test"}
    first = loaded["test"][0]
    assert (
        loaded["test"].features["label_a"].int2str(first["label_a"])
        == next(r for r in rows if r["id"] == first["id"])["human_gold_a"]
    )
    assert sum(map(len, load(folder, "paired").values())) == 2 * len(rows)
    assert croissant_records(folder, "test") == len(loaded["test"])
    everything = b"".join(contents(folder).values())
    assert not [
        secret
        for secret in (b"Wilhelmina", b"AITA for", b"I said so", str(space.folder).encode())
        if secret in everything
    ]
    assert "Cohen's κ" in (folder / "README.md").read_text()
    assert 0 == space.build(result["size_with_all"]).json["spares"] < result["left_out"]["over_quota"]


@pytest.mark.slow
def test_the_same_store_seed_and_version_give_the_same_bytes(space):
    space.run("import", HUNDRED_SCENES)
    shutil.copytree(space.project, space.folder / "elsewhere")
    flags = ["--labels", "generation", "--size", 43, "--version", "2"]
    first = contents(release(space, *flags).json["folder"])
    assert b"model-labelled" in first[Path("README.md")]
    other = start(
        "release", "-p", "elsewhere", "--direct", "--out", "copy", *flags, env=os.environ | {"PYTHONHASHSEED": "9"}
    )
    assert (other.communicate()[1], contents("copy")) == ("", first)
    assert release(space, "--labels", "generation").json["version"] == "3"
    assert contents(release(space, *flags, "--out", "again").json["folder"]) == first
    assert "other content" in release(space, *flags, "--seed", 1, "--out", "third", expect=2).err
    assert "never overwritten" in release(space, "--labels", "generation", "--out", "again", expect=2).err
    assert not [path for path in space.folder.iterdir() if path.name.startswith((".release", "third"))]


def test_the_card_says_when_scenes_are_guided(space):
    space.build(5, "--style", "guided")
    space.run("release", "--labels", "generation", "--direct")
    card = (space.project / "releases/1.0.0/README.md").read_text()
    assert "5 scenes are *guided*" in card
    assert "In its physical versions, a prop may merely carry the news." in card


@pytest.mark.slow
def test_croissant_has_what_its_spec_asks_and_invents_nothing(space):
    space.configure(release={"repo": "me/scenes", "authors": ["The Lab"], "labels": "generation"})
    space.build(5)
    folder = Path(release(space).json["folder"])
    described = json.loads((folder / "croissant.json").read_text())
    assert described["url"] == "https://huggingface.co/datasets/me/scenes"
    assert described["distribution"][0]["contentUrl"] == f"{described['url']}/resolve/1.0.0/data/train.parquet"
    assert (described["license"], described["creator"][0]["name"]) == ("https://spdx.org/licenses/CC-BY-4.0", "The Lab")
    assert date.fromisoformat(described["datePublished"])
    assert described.keys() >= {"rai:dataLimitations", "rai:dataBiases", "rai:hasSyntheticData", "prov:wasGeneratedBy"}
    assert "rai:dataSocialImpact" not in described
    code = "import sys, mlcroissant; print(mlcroissant.Dataset(sys.argv[1]).metadata.issues.report())"
    assert subprocess.check_output([sys.executable, "-c", code, folder / "croissant.json"]).strip() == b""

import os
import random
import shutil
import subprocess
import sys
from collections import Counter
from itertools import product
from pathlib import Path

import datasets
from hypothesis import given, settings
from hypothesis import strategies as st

from chiaroscuro.data import EXAMPLE_SCENES
from chiaroscuro.pipeline.plan.quotas import shares
from chiaroscuro.release import splits
from chiaroscuro.release.balancing import Kind, balanced_counts

from balance import NEGATIVE, POSITIVE, pair_of, spread
from hub import publish
from simulated_replies import synthetic_rows
from support import annotate, release, rows_in, run, start, write_jsonl

SMALL = (shares(["a", "b", "c"], {}), shares(["x", "y"], {}))
KINDS = [Kind((p, n), "physical", True, True, None, old) for p in "abc" for n in "xy" for old in (False, True)]


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def load(folder, config="default"):
    return datasets.load_dataset(str(folder), config, cache_dir=f"{folder}-cache")


def croissant_records(folder, split):
    """In a process of its own: mlcroissant's log handler closes pytest's stream when Prefect sets up logging."""
    code = "import sys, mlcroissant; print(len(list(mlcroissant.Dataset(sys.argv[1]).records(sys.argv[2]))))"
    return int(subprocess.check_output([sys.executable, "-c", code, folder / "croissant.json", split]))


def is_balanced(kinds):
    return spread([k.pair[0] for k in kinds], "abc") <= 1 and spread([k.pair[1] for k in kinds], "xy") <= 1


@given(st.lists(st.sampled_from(KINDS), max_size=11), st.none() | st.integers(1, 8))
def test_selection_is_as_good_as_brute_force(scenes, size):
    have = Counter(scenes)
    subsets = [
        list(Counter(dict(zip(have, counts, strict=True))).elements())
        for counts in product(*(range(n + 1) for n in have.values()))
    ]

    def merit(kinds):
        return (
            len(kinds),
            sum(k.released_before for k in kinds),
            -sum(n * n for n in Counter(k.pair for k in kinds).values()),
        )

    best = max(
        (merit(kinds) for kinds in subsets if is_balanced(kinds) and size in (None, len(kinds))), default=(0, 0, 0)
    )
    chosen = balanced_counts(have, SMALL, size)
    assert chosen <= have
    assert is_balanced(list(chosen.elements()))
    assert merit(list(chosen.elements())) == best


@settings(max_examples=15)
@given(st.lists(st.integers(1, 60), min_size=2, max_size=4), st.integers(0, 99))
def test_splits_are_stable_and_follow_the_ratios_among_new_scenes(steps, seed):
    ratios, even = {"train": 0.8, "val": 0.1, "test": 0.1}, (shares(POSITIVE, {}), shares(NEGATIVE, {}))
    imported = {f"old{n}": "test" for n in range(50)}
    known, total = dict(imported), 0
    for step in steps:
        total += step
        kinds = {id: Kind(("joy", "fear"), None, True, None, None, False) for id in imported}
        kinds |= {
            str(n): Kind((POSITIVE[n % 5], NEGATIVE[(n + n // 5) % 5]), None, True, None, None, False)
            for n in range(total)
        }
        now = splits.assign(kinds, known, imported, [["0", "7"]] * (steps[0] > 20), ratios, even, seed)
        assert known.items() <= now.items()
        assert steps[0] <= 20 or now["0"] == now["7"]
        new, ours = Counter(now[id] for id in now.keys() - known.keys()), [id for id in now if id not in imported]
        assert all(abs(new[name] - share * step) < 1 for name, share in ratios.items())
        assert abs(sum(now[id] == "test" for id in ours) - total / 10) < 2
        for side, names in enumerate((POSITIVE, NEGATIVE)):
            assert spread([kinds[id].pair[side] for id in ours if now[id] == "test"], names) <= 1 + (min(steps) < 10)
        known = now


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


def test_the_same_store_seed_and_version_give_the_same_bytes(space):
    space.run("import", EXAMPLE_SCENES)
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


def test_an_imported_set_is_kept_extended_and_never_changes_split(space):
    rng = random.Random(3)
    rows = [synthetic_rows(n, rng, pair=("joy", rng.choice(NEGATIVE)))[0] | {"split": "test"} for n in range(5)]
    rows[0]["sentence"] = rows[0]["sentence"][:-1] + " happily."
    rows.append(rows[1] | {"id": "copy", "scene_id": "copy", "split": "train"})
    file = write_jsonl(space.folder / "old.jsonl", [*rows, {"id": "bare", "sentence": "It rains."}])
    result = space.run("import", file, "--json").json
    assert result == {"read": 7, "kept": 6, "dropped": {"no_roles": 1}, "scenes": 6, "flagged": 1}
    assert space.run("import", file, "--json").json["dropped"]["already_there"] == 6
    assert space.build(30).json["new_scenes"] == 24
    first = release(space, "--labels", "generation").json
    assert first["left_out"] == {"near_duplicate_in_another_split": 1}
    before = {row["id"]: row["split"] for row in rows_in(first["folder"])}
    assert [before[row["id"]] for row in rows[:5]] == ["test"] * 5
    space.build(80)
    second = release(space, "--labels", "generation", "--size", 60).json
    assert before.items() <= {row["id"]: row["split"] for row in rows_in(second["folder"])}.items()
    assert (second["previous"], second["added"], second["removed"]) == ("1.0.0", 31, 0)
    assert space.run("drop", rows[2]["id"], "--json").json["releases"] == ["1.0.0", "1.1.0"]
    only_ours = release(space, "--labels", "generation", "--generator", "simulated").json
    assert only_ours["left_out"]["other_generator"] == 5
    assert "the largest has" in release(space, "--labels", "generation", "--size", 500, expect=2).err


def test_two_releases_are_published_and_an_interrupted_one_is_repeated(space, hub):
    space.run("import", EXAMPLE_SCENES)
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

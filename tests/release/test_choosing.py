"""Which scenes a release takes, and the split that each one gets."""

import random
from collections import Counter
from itertools import product

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from chiaroscuro.pipeline.plan.quotas import shares
from chiaroscuro.pipeline.plan.set_quotas import SetQuotas
from chiaroscuro.pipeline.project import Project
from chiaroscuro.release.balancing import Kind, balanced_counts
from chiaroscuro.release.history import Past
from chiaroscuro.release.splits import Splitting

from balance import NEGATIVE, POSITIVE, spread
from simulated_replies import synthetic_rows
from support import annotate, published_scenes, release, rows_in, write_jsonl

NO_RELEASE = {"hidden": 0, "restored_release": None}
SMALL = SetQuotas.opposite((shares(["a", "b", "c"], {}), shares(["x", "y"], {})))
KINDS = [Kind((p, n), "physical", True, True, None, old) for p in "abc" for n in "xy" for old in (False, True)]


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


@pytest.mark.slow
def test_splits_are_stable_and_follow_the_ratios_among_new_scenes(space):
    space.run("import", write_jsonl(space.folder / "old.jsonl", published_scenes(50)))
    project = Project.open(space.project)
    ratios = {"train": 0.8, "val": 0.1, "test": 0.1}
    imported = {f"x{n}": "test" for n in range(50)}

    @settings(max_examples=15)
    @given(st.lists(st.integers(1, 60), min_size=2, max_size=4))
    def holds_for(steps):
        known, total = dict(imported), 0
        for step in steps:
            total += step
            kinds = {id: Kind(("joy", "fear"), None, True, None, None, False) for id in imported}
            kinds |= {
                str(n): Kind((POSITIVE[n % 5], NEGATIVE[(n + n // 5) % 5]), None, True, None, None, False)
                for n in range(total)
            }
            near_duplicates = [["0", "7"]] if steps[0] > 20 else []
            now = Splitting(project, Past(project, "1.0.0"), False, kinds, known).assign(near_duplicates)
            assert known.items() <= now.items()
            assert steps[0] <= 20 or now["0"] == now["7"]
            new = Counter(now[id] for id in now.keys() - known.keys())
            our_test_scenes = [id for id in now.keys() - imported if now[id] == "test"]
            assert all(abs(new[name] - share * step) < 1 for name, share in ratios.items())
            assert abs(len(our_test_scenes) - total / 10) < 2
            for side, names in enumerate((POSITIVE, NEGATIVE)):
                assert spread([kinds[id].pair[side] for id in our_test_scenes], names) <= 1 + (min(steps) < 10)
            known = now

    holds_for()


@pytest.mark.slow
def test_an_imported_set_is_kept_extended_and_never_changes_split(space):
    rng = random.Random(3)
    pairs = zip(POSITIVE, NEGATIVE, strict=True)
    rows = [synthetic_rows(n, rng, pair=pair)[0] | {"split": "test"} for n, pair in enumerate(pairs)]
    rows[0]["sentence"] = rows[0]["sentence"][:-1] + " happily."
    rows.append(rows[1] | {"id": "copy", "scene_id": "copy", "split": "train"})
    file = write_jsonl(space.folder / "old.jsonl", [*rows, {"id": "bare", "sentence": "It rains."}])
    result = space.run("import", file, "--json").json
    assert result == {"read": 7, "kept": 6, "dropped": {"no_roles": 1}, "scenes": 6, "flagged": 1} | NO_RELEASE
    assert space.run("import", file, "--json").json["dropped"]["already_there"] == 6
    assert space.build(30).json["new_scenes"] == 25
    first = release(space, "--labels", "generation").json
    assert first["left_out"] == {"near_duplicate_in_another_split": 1}
    before = {row["id"]: row["split"] for row in rows_in(first["folder"])}
    assert [before[row["id"]] for row in rows[:5]] == ["test"] * 5
    space.build(80)
    second = release(space, "--labels", "generation", "--size", 60).json
    assert before.items() <= {row["id"]: row["split"] for row in rows_in(second["folder"])}.items()
    assert (second["previous"], second["added"], second["removed"]) == ("1.0.0", 30, 0)
    assert space.run("drop", rows[2]["id"], "--json").json["releases"] == ["1.0.0", "1.1.0"]
    only_ours = release(space, "--labels", "generation", "--generator", "simulated").json
    assert only_ours["left_out"]["other_generator"] == 5
    assert "the largest has" in release(space, "--labels", "generation", "--size", 500, expect=2).err


@pytest.mark.slow
def test_test_scenes_stay_when_that_costs_balance_and_never_leave_unnamed(space):
    space.run("import", write_jsonl(space.folder / "old.jsonl", published_scenes(25)))
    release(space)
    space.run("drop", "x0", "x5", "x10")
    result = release(space).json
    assert (result["changes"]["removed"], result["scenes"]) == (["x0", "x10", "x5"], 22)
    assert "not quite even" in result["warnings"][0]
    space.configure(release={"splits": {"test": 1}}, max_extra_share=0)
    # Only ten of the imported scenes are even among themselves, and the new ones do not make up for the rest.
    assert space.build(30).json["new_scenes"] == 20
    annotate(space)
    assert release(space).json["splits"] == {"test": 34}
    space.run("review", "void", "annotator_1", "--reason", "careless")
    assert "12 test scenes of 1.2.0 would leave" in release(space, "--patch", expect=2).err

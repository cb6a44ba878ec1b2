"""A visitor who has every public file of every version, our source and our posts cannot tell a hidden label."""

import json
import shutil
from collections import Counter
from pathlib import Path

import pytest
from scipy.stats import binom

from hub import publish, with_hub
from simulated_replies import TRIGGERS
from support import Workspace, annotate, published_scenes, release, rows_in, run, write_jsonl

pytestmark = pytest.mark.slow
AS_ASKED = ("--labels", "generation")


def people_of(rows):
    return [(row, side) for row in rows for side in "ab"]


def planned_again(space, name, seed, sizes):
    """Return the rows that the visitor gets from the same commands and posts, in a project of their own."""
    (space.folder / name).mkdir()
    visitor = Workspace(space.folder / name, space.endpoint)
    for size in sizes:
        visitor.build(size, "--seed", seed, posts=400)
    return visitor.rows()


def by_replay(replayed, key_of):
    """Guess the label of whoever has the same key in the visitor's own build."""
    labels = {key_of(row, side): row[f"generation_emotion_{side}"] for row, side in people_of(replayed)}
    return lambda row, side: labels.get(key_of(row, side))


def by_the_row_before(rows):
    before = dict(zip((row["id"] for row in rows[1:]), rows, strict=False))

    def guess(row, side):
        neighbour = before.get(row["id"], {})
        labels = {neighbour.get("label_a"), neighbour.get("label_b")} & set(row[f"options_{side}"].values())
        return min(labels, default=None)

    return guess


def by_letter(rows):
    ((letter, _),) = Counter(row[f"correct_{side}"] for row, side in people_of(rows) if row["label_a"]).most_common(1)
    return lambda row, side: row[f"options_{side}"][letter]


def by_counts(versions):
    """Guess the emotion that the public rows lacked most, in the version that brought the scene."""
    lacking_when_added = {}
    seen = set()
    for rows in versions:
        added = [row for row in rows if row["id"] not in seen]
        counts = Counter(row[f"label_{side}"] for row, side in people_of(added))
        lacking_when_added |= dict.fromkeys((row["id"] for row in added), sorted(TRIGGERS, key=counts.__getitem__))
        seen |= {row["id"] for row in added}
    return lambda row, side: next(
        emotion for emotion in lacking_when_added[row["id"]] if emotion in row[f"options_{side}"].values()
    )


def by_margins(rows):
    """Guess the emotion whose public rows most lack this row's mode and position, which the plan keeps even."""

    def looks(row):
        return {row["version"], "positive is A" if "joy" in row["options_a"].values() else "positive is B"}

    public = Counter((row[f"label_{side}"], look) for row, side in people_of(rows) for look in looks(row))
    return lambda row, side: min(
        sorted(row[f"options_{side}"].values()), key=lambda emotion: sum(public[emotion, look] for look in looks(row))
    )


def right_guesses(guess, public_rows, key):
    labels = {row["id"]: row for row in key}
    hidden = people_of(row for row in public_rows if row["id"] in labels)
    return sum(1 for row, side in hidden if guess(row, side) == labels[row["id"]][f"label_{side}"])


@pytest.mark.parametrize("seed", [0, 7])
def test_a_visitor_does_no_better_than_guessing(space, monkeypatch, seed):
    sizes = (50, 56, 100)
    space.configure(release={"splits": {"train": 0.6, "test": 0.4}, "labels": "generation"})
    versions = []
    for size in sizes:
        space.build(size, "--seed", seed, posts=400)
        made = release(space, "--hide-test-labels").json
        versions.append(rows_in(made["folder"]))
    key = json.loads(Path(made["key"]).read_text())
    public = versions[-1]
    # The small step adds no hidden scene, and the last one catches up.
    assert [sum(1 for row in rows if row["split"] == "test") for rows in versions] == [20, 20, 40]
    assert (len(key), made["test"]["never_public"], made["test"]["exposed"]) == (40, 40, [])
    stated_seed = json.loads(Path(made["folder"], "manifest.json").read_text())["seed"]

    def name_of(row, side):
        return row[f"agent_{side}_role"]

    # With the secret, the attack works. So it is the secret that stops it, and not a flaw in the attack.
    insider = planned_again(space, "insider", stated_seed, sizes)
    assert right_guesses(by_replay(insider, name_of), public, key) > 50

    monkeypatch.setenv("CHIAROSCURO_SECRET", "the visitor's own")
    replayed = planned_again(space, "visitor", stated_seed, sizes)
    attacks = {
        "names": by_replay(replayed, name_of),
        "ids": by_replay(replayed, lambda row, side: (row["scene_id"], side)),
        "order": by_the_row_before(public),
        "letters": by_letter(public),
        "counts": by_counts(versions),
        "margins": by_margins(public),
    }
    by_luck = binom.ppf(0.995, 2 * len(key), 0.2)
    right = {name: right_guesses(guess, public, key) for name, guess in attacks.items()}
    assert max(right.values()) <= by_luck, right
    assert right["ids"] == 0
    # Each version's hidden scenes are as even as its new scenes allow, so counts tell next to nothing.
    assert abs(right["counts"] - 2 * len(key) / 5) <= 2


def test_a_release_warns_if_it_hides_too_few_to_keep_them_secret(space):
    space.build(50)
    assert "adds only 5 hidden scenes" in release(space, *AS_ASKED, "--hide-test-labels", "--dry-run").out
    assert "adds only" not in release(space, *AS_ASKED, "--hide-test-labels", "--test-scenes", 20).out


def test_each_project_makes_a_secret_of_its_own(space, monkeypatch):
    monkeypatch.delenv("CHIAROSCURO_SECRET")
    first, second = (planned_again(space, name, 0, [3]) for name in ("first", "second"))
    assert {row["id"] for row in first}.isdisjoint(row["id"] for row in second)


def test_labels_stay_hidden_after_a_release_candidate_and_under_an_older_setting(space):
    space.configure(release={"labels": "generation", "hide_test_labels": False})
    space.build(30)
    assert release(space).json["key"] is None
    assert release(space, "--hide-test-labels", "--version", "2.0.0-rc1").json["key"]
    assert release(space, "--version", "2.0.0").json["key"]
    assert release(space, "--show-test-labels").json["key"] is None


def test_hiding_again_after_an_open_release_candidate_holds(space):
    space.build(10)
    release(space, *AS_ASKED, "--hide-test-labels")
    release(space, *AS_ASKED, "--show-test-labels", "--version", "9.0.0-rc1")
    release(space, *AS_ASKED, "--hide-test-labels")
    assert release(space, *AS_ASKED).json["key"]


def test_a_repository_goes_public_only_if_its_history_is_fit_for_that(space, hub):
    space.build(30)
    publish(hub, release(space, *AS_ASKED).json["folder"], "--direct")
    hidden = release(space, *AS_ASKED, "--hide-test-labels").json["folder"]
    assert "version 1.0.0, with the labels of 3 hidden" in publish(hub, hidden, "--public", "--direct", expect=2)
    assert (hub.private, list(hub.tags)) == (True, ["1.0.0"])

    # A retracted version has no tag, but it is still in the history.
    space.run("drop", next(row["id"] for row in rows_in(hidden) if row["split"] == "train"), "--post")
    with_hub(hub, "retract", "1.0.0", "--reason", "a takedown", "--yes", "-p", space.project)
    patch = release(space, "--patch").json["folder"]
    assert "taken down" in publish(hub, patch, "--public", "--open-history", "--direct", expect=2)
    assert hub.private


def test_an_old_open_version_may_be_opened_by_saying_so(space, hub):
    space.build(30)
    publish(hub, release(space, *AS_ASKED).json["folder"], "--direct")
    hidden = release(space, *AS_ASKED, "--hide-test-labels").json["folder"]
    publish(hub, hidden, "--public", "--open-history", "--direct")
    assert hub.private is False


def test_importing_a_release_into_an_older_store_restores_splits_letters_and_secrecy(space):
    space.build(30)
    space.run("backup", "--out", space.folder / "old.sqlite")
    space.build(60)
    annotate(space)
    made = release(space, "--hide-test-labels", "--test-scenes", 20).json

    restored = space.folder / "restored"
    shutil.copytree(space.project / "releases", restored / "releases")
    shutil.copy(space.folder / "old.sqlite", restored / "store.sqlite")
    space.project = restored
    assert "`import` that folder" in release(space, *AS_ASKED, "--version", "1.1.0", expect=2).err
    key = (restored / "releases/1.0.0.key.json").rename(space.folder / "key.json")
    assert "--key" in space.run("import", restored / "releases/1.0.0", expect=2).err
    imported = space.run("import", restored / "releases/1.0.0", "--key", key, "--json").json
    assert (imported["scenes"], imported["hidden"], imported["restored_release"]) == (30, 20, "1.0.0")

    again = release(space, "--version", "1.1.0").json
    assert (again["added"], again["removed"], again["changed"], again["test"]["never_public"]) == (0, 0, 0, 20)
    kept = ("id", "split", "sentence", "options_a", "options_b", "label_a", "label_b")
    assert [[row[field] for field in kept] for row in rows_in(again["folder"])] == [
        [row[field] for field in kept] for row in rows_in(made["folder"])
    ]


def test_a_new_project_that_imports_a_hidden_release_goes_on_hiding_it(space):
    space.build(30)
    made = release(space, *AS_ASKED, "--hide-test-labels").json
    space.project = space.folder / "new"
    run("import", made["folder"], "-p", space.project)
    again = release(space, *AS_ASKED).json
    assert (again["splits"], again["changes"]["public_before"]) == (made["splits"], [])
    assert not any(row["label_a"] for row in rows_in(again["folder"]) if row["split"] == "test")


def test_the_release_of_another_project_that_began_with_the_same_set_is_not_ours(space):
    published = write_jsonl(space.folder / "published.jsonl", published_scenes(10))
    space.configure(release={"keep_imported": True})
    space.run("import", published)
    theirs = release(space).json["folder"]
    space.project = space.folder / "ours"
    space.run("import", published)
    assert space.run("import", theirs, "--json").json["restored_release"] is None

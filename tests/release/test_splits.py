"""A test split that is designed: beside an imported set, at a given size, and with the options of its time."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
import yaml

from chiaroscuro.evaluation.significance import effect
from chiaroscuro.release.judging import DISAGREEMENT, least_lead
from chiaroscuro.taxonomy.emotions import TAXONOMY_FILE

from release_files import load
from serving import call, join, serving
from simulated_replies import TRIGGERS, synthetic_rows
from support import annotate, read_jsonl, release, rows_in, run, write_jsonl

pytestmark = pytest.mark.slow
POSITIVE = list(TRIGGERS)[:5]
NEGATIVE = list(TRIGGERS)[5:]
AS_ASKED = ("--labels", "generation")


@pytest.fixture
def published(space):
    """Thirty test scenes with letters of their own. Half have relief, and the positive person is always A."""
    rng = random.Random(0)
    rows = []
    for number in range(30):
        pair = ("relief" if number % 2 else POSITIVE[number // 2 % 5], NEGATIVE[number % 5])
        row = synthetic_rows(number, rng, pair, a_is_positive=True, positive_first=True)[0] | {"split": "test"}
        for side, emotions in (("a", POSITIVE), ("b", NEGATIVE)):
            row[f"human_gold_{side}"] = row[f"generation_emotion_{side}"]
            row[f"options_{side}"] = dict(zip("ABCDE", rng.sample(emotions, 5), strict=True))
        rows.append(row)
    space.run("import", write_jsonl(space.folder / "published.jsonl", rows))
    return {row["id"]: row for row in rows}


def emotion_counts(rows):
    return Counter(row[f"label_{side}"] for row in rows for side in "ab")


def letters(row):
    return row["options_a"], row["options_b"]


def test_built_scenes_do_not_mirror_an_imported_sets_lean(space, published):
    space.build(65)
    made = release(space, *AS_ASKED).json
    rows = rows_in(made["folder"])
    built = [row for row in rows if row["id"] not in published]
    assert set(emotion_counts(built).values()) == {10}
    assert sum(1 for row in built if row["label_a"] in POSITIVE) == 25
    assert not [finding for finding in made["findings"] if finding.startswith("Built")]
    assert any(finding.startswith("Imported scenes, slot_valence") for finding in made["findings"])
    kept = {row["id"]: row for row in rows if row["id"] in published}
    assert made["imported_test_left_out"] == sorted(published[id]["scene_id"] for id in published.keys() - kept.keys())
    assert all(letters(row) == letters(published[id]) for id, row in kept.items())


def test_an_imported_set_is_kept_whole_beside_a_balanced_test_split_of_our_own(space, published):
    space.configure(release={"keep_imported": True, "test_scenes": 25, "labels": "generation"})
    assert space.build(20).json["outside_quotas"] == 30
    assert "`build --scenes 25`" in release(space, expect=2).err
    space.build(60)
    made = release(space).json
    rows = rows_in(made["folder"])
    assert {row["id"]: letters(row) for row in rows if row["id"] in published} == {
        id: letters(row) for id, row in published.items()
    }
    own_test = [row for row in rows if row["split"] == "test" and row["id"] not in published]
    assert set(emotion_counts(own_test).values()) == {5}
    assert (made["scenes"], made["test"]["scenes"], made["test"]["never_public"]) == (90, 55, 25)
    assert not [finding for finding in made["test"]["findings"] if finding.startswith("Built")]
    assert "must stay" in release(space, "--test-scenes", 20, expect=2).err


def test_the_maintainer_sees_what_a_hidden_test_split_gives_away_and_the_card_does_not_claim_to(space, published):
    space.configure(release={"keep_imported": True, "labels": "generation"})
    space.build(52)
    made = release(space, "--hide-test-labels").json
    assert any("position_shortcut" in finding for finding in made["test"]["findings"])
    card = Path(made["folder"], "README.md").read_text()
    assert "does not cover the test split" in card
    assert set(emotion_counts(row for row in rows_in(made["folder"]) if row["label_a"]).values()) == {10, 11}
    assert "each emotion occurs 10 to 11 times" in card
    assert "position_shortcut" not in card

    blind = run("audit", made["folder"], "--json").json
    assert "30 test scenes are hidden" in blind["verdict"]
    with_key = run("audit", made["folder"], "--key", made["key"], "--json").json
    assert "position_shortcut" in [finding["code"] for finding in with_key["test_split"]["findings"]]

    hidden_rows = load(made["folder"])["test"]
    assert [letters(row) for row in hidden_rows] == [
        letters(r) for r in rows_in(made["folder"]) if r["split"] == "test"
    ]
    assert set(hidden_rows["label_a"]) == {None}


def test_gold_keeps_the_options_that_it_was_chosen_from_until_it_is_labelled_again(space):
    settings = {"review": {"annotators": ["ana", "ben"]}, "max_extra_share": 0}
    space.configure(**settings)
    space.build(10)
    annotate(space)
    first = {row["id"]: row for row in rows_in(release(space).json["folder"])}
    space.build(15)
    annotate(space)

    taxonomy = yaml.safe_load(TAXONOMY_FILE.read_text())
    taxonomy["emotions"]["awe"] = {"valence": "positive", "trigger": "something vast is before the person"}
    (space.project / "taxonomy.yaml").write_text(yaml.safe_dump(taxonomy))
    space.configure(**settings, files={"taxonomy": "taxonomy.yaml"}, weights={"emotions": {"awe": 0}})
    edited = next(iter(first.values()))
    space.run("edit", edited["id"], "--sentence", edited["sentence"][:-1] + " again.", "--reason", "clearer")
    annotate(space)

    made = release(space).json
    rows = {row["id"]: row for row in rows_in(made["folder"])}
    assert [id for id, row in rows.items() if "awe" in json.dumps(letters(row))] == [edited["id"]]
    assert all(letters(rows[id]) == letters(row) for id, row in first.items() if row is not edited)
    assert "options" in made["changes"]["reasons"][edited["scene_id"]]
    questions = read_jsonl(Path(made["folder"], "harness/questions.jsonl"))
    assert [question["id"] for question in questions if "awe" in question["question"]] == [edited["id"]]


def test_a_crowds_practice_items_never_become_test_scenes(space):
    crowd = {"workers": 1, "consent": "consent.txt", "completion_code": "C", "practice": 4, "checks": 0}
    space.configure(review={"annotators": ["ana", "ben"]})
    space.build(10)
    annotate(space)
    space.build(11)
    (space.project / "consent.txt").write_text("I agree.")
    space.configure(review={"annotators": ["ana", "ben"], "crowd": crowd}, release={"splits": {"test": 1}})
    with serving(space) as links:
        worker = join(links, "w1")
        call(worker, "consent", {})
        practice = [item["id"] for item in call(worker, "queue")["items"] if item["practice"]]
        shown = {call(worker, f"items/{id}")["sentence"] for id in practice}
    rows = rows_in(release(space, "--hide-test-labels").json["folder"])
    assert len(shown) == 4
    assert {row["split"] for row in rows if row["sentence"] in shown} == {"train"}


def test_the_stated_lead_is_found_about_four_times_in_five():
    scenes = 100
    lead = least_lead(scenes) / 100
    generator = np.random.default_rng(0)
    chances = [(DISAGREEMENT + lead) / 2, (DISAGREEMENT - lead) / 2, 1 - DISAGREEMENT]
    found = 0
    for _ in range(100):
        gaps = generator.choice([1, -1, 0], size=(scenes, 2), p=chances).mean(axis=1)
        found += effect((str(scene), gap) for scene, gap in enumerate(gaps)).found
    assert 68 <= found <= 90


def test_no_lead_is_promised_that_is_larger_than_the_models_differ(space):
    space.build(60)

    def said(test_scenes):
        flags = ("--dry-run", "--direct", "--test-scenes", test_scenes, *AS_ASKED)
        result = run("release", "-p", space.project, *flags)
        return " ".join((result.out + result.err).split())

    assert "too small to reliably tell any lead" in said(10)
    assert "can tell a lead of about 18 points" in said(25)


def test_the_card_and_the_audit_speak_of_uneven_weights(space):
    space.build(30)
    assert "are balanced by design" in Path(release(space, *AS_ASKED).json["folder"], "README.md").read_text()

    space.configure(weights={"emotions": {"fear": 2}})
    findings = space.run("audit", "--json").json["findings"]
    (imbalance,) = [finding["message"] for finding in findings if finding["code"] == "emotion_imbalance"]
    assert imbalance.endswith("and 6 have fear. Their weights ask for 17% and 33%.")

    space.build(60)
    card = Path(release(space, *AS_ASKED).json["folder"], "README.md").read_text()
    assert "follow weights that the maintainer chose" in card
    assert "balanced by design" not in card

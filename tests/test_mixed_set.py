"""A project with all three contrasts goes through every command."""

import json
from collections import Counter
from pathlib import Path

import openpyxl
import pytest
import yaml
from playwright.sync_api import expect, sync_playwright

from chiaroscuro.data import EXAMPLE_CONTRASTS
from chiaroscuro.taxonomy.emotions import TAXONOMY_FILE

from crowds import work
from hub import publish
from serving import BROWSER, join, needs_browser, serving
from simulated_replies import knowing
from support import annotate, asked_labels, read_csv, read_jsonl, release, rows_in, run, write_jsonl

pytestmark = pytest.mark.slow
MIXED = {"contrasts": {"opposite": 2, "same": 1, "unaffected": 1}}


def test_from_a_plan_to_scores_by_contrast(space, hub, words_as_encoder):
    space.endpoint.invalid_rate = 0.2
    space.configure(weights=MIXED, review={"annotators": ["ana", "ben"]}, max_extra_share=0, model="simulated")
    for command in (["preview"], ["pilot", "--scenes", 4], ["build", "--scenes", 80, "--estimate"]):
        space.run(*command, *space.model, "--source", space.posts(180))
    built = space.build(80).json
    assert built["contrasts"] == {"opposite": 40, "same": 20, "unaffected": 20}
    assert Counter(built["emotions"].values()) == {14: 10, 20: 1}
    space.run("validate")
    audited = space.run("audit", "--json", "--html", "audit.html").json
    assert "position only, all contrasts" in [baseline["name"] for baseline in audited["baselines"]]
    assert audited["findings"] == []

    (sheet, _) = space.run("review", "export", "--format", "xlsx", "--out", "books", "--json").json["files"]
    assert {row[3].value.count("/") for row in list(openpyxl.load_workbook(sheet).active)[1:]} == {10}
    # Some unaffected people are read as relieved, and the refill makes up for them.
    annotate(space, lambda labels: ["relief" if "fear" in labels and name == "neutral" else name for name in labels])
    assert space.status()["contrasts"]["unaffected"] == 18
    assert space.build(80).json["new_scenes"] >= 2
    annotate(space)
    assert "all" in space.run("review", "agreement", "--json").json["valences"]

    made = release(space, "--hide-test-labels", "--size", 80, "--paired").json
    public = rows_in(made["folder"])
    hidden = json.loads(Path(made["key"]).read_text())
    assert {row["contrast"] for row in public if row["split"] == "test"} == {None}
    assert Counter(row["contrast"] for row in public + hidden if row["contrast"]) == built["contrasts"]
    assert {len(row[f"options_{side}"]) for row in public for side in "ab"} == {11}
    publish(hub, made["folder"], "--direct")
    run("validate", made["folder"])
    run("audit", made["folder"], "--key", made["key"])

    labelled = [row for row in public + hidden if row["label_a"]]
    swapped = [{"id": row["id"], "emotion_a": row["label_b"], "emotion_b": row["label_a"]} for row in labelled]
    scored = run("score", made["folder"], write_jsonl(Path("p.jsonl"), swapped), "--key", made["key"], "--json").json
    assert (scored["swapped"], scored["false_emotion"], scored["accuracy"]) == (100, 100, 0)
    assert list(scored["by"]["contrast"]) == ["opposite", "same", "unaffected"]
    space.endpoint.script = knowing(space.rows())
    elsewhere = run("eval", made["folder"], *space.model, "-p", "other", "--json").json
    assert elsewhere["by"]["contrast"]["same"]["macro_f1"] == 100
    for probe in ("appraisal", "reasoning", "variants", "overlap"):
        assert "works on opposite scenes" in space.run("probe", probe, made["folder"], *space.model, "--limit", 4).err

    assert "weights.contrasts" in run("import", made["folder"], "-p", "plain").err
    space.project = space.folder / "again"
    space.configure(weights=MIXED)
    assert space.run("import", made["folder"], "--json").json["scenes"] == 80


def test_gold_from_five_options_is_not_passed_off_as_chosen_from_eleven(space):
    settings = {"review": {"annotators": ["ana", "ben"]}, "max_extra_share": 0}
    space.configure(**settings)
    space.build(5)
    annotate(space)
    early = {row["id"] for row in space.rows() if row["human_gold_a"]}
    hashes = {row["prompt_hash"] for row in space.rows()}
    space.build(10)
    space.run("review", "export")

    space.configure(**settings, weights=MIXED)
    space.build(20)
    assert {row["prompt_hash"] for row in space.rows() if row["contrast"] == "opposite"} == hashes
    sheet, _ = space.run("review", "export", "--json").json["files"]
    assert {line["options_a"].count("/") for line in read_csv(sheet)} == {10}
    annotate(space)
    made = release(space).json
    assert {row["id"] for row in rows_in(made["folder"]) if len(row["options_a"]) == 5} == early
    assert "The labels of 5 scenes were chosen among" in Path(made["folder"], "README.md").read_text()


@needs_browser
def test_the_page_and_a_crowd_offer_every_emotion(space):
    crowd = {"workers": 2, "consent": "consent.txt", "completion_code": "C", "practice": 0, "checks": 0}
    space.configure(weights=MIXED, review={"annotators": ["ana", "ben"], "crowd": crowd})
    (space.project / "consent.txt").write_text("I agree.")
    space.build(8)
    asked = asked_labels(space)
    with serving(space) as links, sync_playwright() as playwright:
        page = playwright.chromium.launch(executable_path=BROWSER).new_page()
        page.goto(links["ana"])
        expect(page.locator("fieldset label")).to_have_count(22)
        page.keyboard.type("0-")
        assert [box.input_value() for box in page.locator("input:checked").all()] == ["embarrassment", "neutral"]
        for id in ("first", "second"):
            work(join(links, id), lambda shown: asked[shown["sentence"]])
    assert space.status()["with_gold"] == 7


def test_an_emotion_without_a_valence(space):
    taxonomy = yaml.safe_load(TAXONOMY_FILE.read_text())
    taxonomy["emotions"]["surprise"] = {"valence": "none", "trigger": "the person did not see it coming"}
    space.configure(files={"taxonomy": "taxonomy.yaml"})
    (space.project / "taxonomy.yaml").write_text(yaml.safe_dump(taxonomy))
    assert "surprise has no valence" in space.build(5, expect=2).err
    space.configure(files={"taxonomy": "taxonomy.yaml"}, weights=MIXED)
    emotions = space.build(44).json["emotions"]
    assert (emotions.pop("neutral"), set(emotions.values())) == (11, {7})
    assert release(space, "--labels", "generation").json["scenes"] == 44


def test_the_guided_style_writes_the_opposite_scenes_and_says_so(space):
    space.configure(weights=MIXED)
    built = space.build(8, "--style", "guided")
    assert "lacks 4 others" in built.err
    assert built.json["contrasts"] == {"opposite": 4, "same": 0, "unaffected": 0}


def test_the_example_scenes_of_the_other_contrasts_are_valid():
    run("validate", EXAMPLE_CONTRASTS)
    assert Counter(row["contrast"] for row in read_jsonl(EXAMPLE_CONTRASTS)) == {"same": 80, "unaffected": 40}

"""Prompts that leave no word habit, the pilot that compares them, and an audit that says what it sees."""

import json
import random
import re

import yaml

from chiaroscuro.prompts.loader import FOLDER as PROMPTS
from chiaroscuro.prompts.loader import FORMAT_1
from chiaroscuro.taxonomy.emotions import TAXONOMY_FILE

from balance import NEGATIVE, POSITIVE, assert_balanced, pair_of
from simulated_replies import answer, habitual, synthetic_rows
from support import FIXTURES, annotate, read_jsonl, run, write_jsonl


def audit_of(space, rows):
    report = run("audit", write_jsonl(space.folder / "rows.jsonl", rows), "--json").json
    return report, {finding["code"]: finding for finding in report["findings"]}


def plain_rows(scenes):
    rng = random.Random(3)
    return [row for number in range(scenes) for row in synthetic_rows(number, rng)]


def test_steering_ends_each_habit_and_costs_no_repair(space):
    space.endpoint.script, scores = habitual(), {}
    for steer in (False, True):
        space.project = space.folder / str(steer)
        space.configure(steer_vocabulary=steer)
        assert space.build(400, "--concurrency", 4).json["calls"] == 1200
        scores[steer] = space.run("audit", "--json").json["baselines"][-1]["emotion_accuracy"]
    assert scores[True] < scores[False] - 25


def test_an_attempt_keeps_its_list_across_a_stop(space):
    space.endpoint.script = habitual()
    for cap in (100, 50, 31):
        space.build(90, "--max-calls", cap, expect=3)
    space.build(90)
    assert space.endpoint.answered.total() == 270


def test_one_planted_word_for_each_emotion_leads_the_verdict(space):
    rows = plain_rows(100)
    for row in rows:
        row["sentence"] = row["sentence"][:-1] + f" near {' '.join(name[::-1] for name in pair_of(row))}."
    report, findings = audit_of(space, [*rows, rows[0] | {"id": "copy", "scene_id": "copy"}])
    assert list(findings)[:1] == ["word_shortcut"]
    assert findings["word_shortcut"]["message"] in report["verdict"]
    assert re.search(r"'(\w+)' for (\w+)", report["verdict"])[1][::-1] in POSITIVE + NEGATIVE
    assert all(finding["remedy"] for finding in findings.values())


def test_a_cue_for_a_single_emotion_is_named(space):
    rows = plain_rows(100)
    assert audit_of(space, rows)[1] == {}
    for row in (row for row in rows if "fear" in pair_of(row)):
        row["sentence"] = row["sentence"][:-1] + " and may owe more."
    assert "of the sentences for fear" in audit_of(space, rows)[1]["word_shortcut"]["message"]


def test_two_emotions_that_always_come_together_are_a_confound(space):
    rng = random.Random(0)
    pairs = [("joy", "fear")] * 18 + [(p, n) for p in POSITIVE[1:] for n in NEGATIVE if n != "fear"] * 4
    _, findings = audit_of(space, [synthetic_rows(n, rng, pair)[0] for n, pair in enumerate(pairs)])
    assert "18 of 18" in findings["pair_confound"]["message"]


def test_new_emotions_are_mixed_in_and_the_spares_are_said(space):
    space.build(90, posts=200)
    taxonomy = yaml.safe_load(TAXONOMY_FILE.read_text())
    taxonomy["emotions"] |= {
        "love": {"valence": "positive", "trigger": "someone dear is near"},
        "guilt": {"valence": "negative", "trigger": "the person did harm"},
    }
    (space.project / "mine.yaml").write_text(yaml.safe_dump(taxonomy))
    space.configure(files={"taxonomy": "mine.yaml"})
    result = space.build(108, posts=200)
    assert "become spares" in result.err
    assert (set(result.json["emotions"].values()), result.json["scenes"]) == ({18}, 108)
    report = space.run("audit", "--json").json
    assert "pair_confound" not in str(report["findings"])
    assert f"{result.json['spares']} spares included" in report["verdict"]


def test_the_audit_counts_gold_whichever_version_has_it(space):
    space.build(20)
    annotate(space, lambda labels: ["joy" if label in POSITIVE else label for label in labels])
    assert space.run("audit", "--json").json["balance"]["emotions"]["joy"] == 20


def two_generators(space):
    generators = [{"name": "new"}, {"name": "old", "prompts": str(FORMAT_1)}]
    price = {"input": 1, "output": 2}
    space.configure(model="simulated", base_url=space.endpoint.url, price=price, generators=generators)
    space.run("ingest", space.posts(60))

    def old_prompts_leak(request):
        is_new = "good writer had told it" in request["messages"][0]["content"]
        return answer(request, not is_new and len(request["messages"]) == 2)

    space.endpoint.script = old_prompts_leak


def test_a_pilot_compares_generators_and_a_build_reuses_its_replies(space):
    two_generators(space)
    result = space.run("pilot", "--scenes", 12, "--judge", "reader", "--html", "pilot.html", "--json").json
    new, old = result["generators"]["new"], result["generators"]["old"]
    assert (new["first_pass"], new["calls_per_scene"], old["first_pass"], old["calls_per_scene"]) == (1, 3, 0, 5)
    assert new["intervals"]["first_pass"][0] > old["intervals"]["first_pass"][1]
    assert 0 < new["cost_per_scene"] < old["cost_per_scene"]
    assert new["judge_agreement"] < 0.5
    assert result["calls"] == len(space.endpoint.requests)
    assert (space.status()["scenes"], space.status()["work"]["posts"]) == (0, {"fresh": 60})

    assert space.run("build", "--scenes", 12, "--direct", "--json").json["calls"] == 0
    assert all(row["sentence"] in (space.folder / "pilot.html").read_text() for row in space.rows())
    space.run("build", "--scenes", 30, "--direct")
    assert_balanced(space.rows(), 30)
    groups = space.run("status", "--by", "generator", "--json").json["groups"]
    assert {name: (own["scenes"], own["first_pass"]) for name, own in groups.items()} == {
        "new": (15, 1),
        "old": (15, 0),
    }
    assert space.run("audit", "--by", "prompt", "--json").json["groups"].keys() == {
        new["prompt_hash"],
        old["prompt_hash"],
    }
    texts = space.run("show", new["prompt_hash"], "--json").json["files"]
    assert texts["render"] == yaml.safe_load((PROMPTS / "render.yaml").read_text())


def test_a_pilot_holds_its_cap_and_reports_what_all_finished(space):
    two_generators(space)
    result = space.run("pilot", "--scenes", 10, "--max-calls", 30, "--json", expect=3).json
    assert result["calls"] == len(space.endpoint.requests) == 30
    assert len({own["attempts"] for own in result["generators"].values()}) <= 1


def test_a_forgotten_model_is_said_before_any_download(space, monkeypatch):
    monkeypatch.setenv("CHIAROSCURO_CACHE", str(space.folder / "cache"))
    space.build(3)
    result = space.run("build", "--scenes", 4, "--direct", "--max-calls", 0, expect=3)
    assert "built with simulated, but no model is named now" in result.err
    assert not (space.folder / "cache").exists()


def test_the_card_says_when_scenes_are_guided(space):
    space.build(5, "--style", "guided")
    space.run("release", "--labels", "generation", "--direct")
    assert "5 scenes are *guided*" in (space.project / "releases/1.0.0/README.md").read_text()


def test_a_strong_models_real_replies_become_scenes(space):
    """The fixture holds the first replies behind the example scenes, which a model wrote for seed 31."""
    recorded = read_jsonl(FIXTURES / "model_replies.jsonl")

    def replay(request):
        brief = request["messages"][1]["content"]
        kind = request["response_format"]["json_schema"]["name"]
        fitting = (own for own in recorded if own["kind"] == kind and all(line in brief for line in own["asked"]))
        return next((json.dumps(own["reply"]) for own in fitting), None)

    space.endpoint.script = replay
    summary = space.run("build", "--scenes", 50, "--seed", 31, *space.model, "--direct", "--json").json
    assert summary["repairs"] == 0
    sentences = {own["reply"]["sentence"] for own in recorded if own["kind"] == "render"}
    assert len(sentences) == 8
    assert sentences <= {row["sentence"] for row in space.rows()}

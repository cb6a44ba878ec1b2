import importlib.util
import json
import random
import re
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import f1_score

from chiaroscuro.data import EXAMPLE_SCENES
from chiaroscuro.evaluation.benchmark.answers import read_choices

from balance import NEGATIVE, POSITIVE
from interface import save_tiny_encoder
from simulated_replies import knowing
from support import read_jsonl, run, write_csv, write_jsonl

ROWS = read_jsonl(EXAMPLE_SCENES)
OPTIONS = [dict(zip("ABCDE", POSITIVE, strict=True)), dict(zip("ABCDE", NEGATIVE, strict=True))]
has_torch = pytest.mark.skipif(not importlib.util.find_spec("transformers"), reason="needs the train extra")


def predictions(accuracy, seed=0, rows=ROWS):
    rng = random.Random(seed)

    def guess(label):
        return label if rng.random() < accuracy else rng.choice(POSITIVE if label in POSITIVE else NEGATIVE)

    return [{"id": r["id"]} | {f"emotion_{s}": guess(r[f"generation_emotion_{s}"]) for s in "ab"} for r in rows]


def score(folder, *flags, **files):
    paths = [write_jsonl(folder / f"{name}.jsonl", rows) for name, rows in files.items()]
    return run("score", EXAMPLE_SCENES, *paths, "--json", *flags).json


@pytest.mark.parametrize(
    "reply",
    [
        "AGENT A: B\nAGENT B: D",
        "**AGENT A:** B\n\n**AGENT B:** D.",
        "agent a: (b), agent b: (d)",
        "Sure!\nAgent A (Maya): B) {a}\nAgent B (the cook): D) {b}\nI hope that helps.",
        '```json\n{{"AGENT A": "B", "AGENT B": "D"}}\n```',
        "<think>Agent A: A? Agent B: A?</think>AGENT_A = B; AGENT_B = D",
        "AGENT B: {b}\nAGENT A: {a}",
        "Agent A feels a sense of {a}.\nAgent B:\nD",
        "A: B\nB: D",
    ],
)
def test_harmless_decoration_is_forgiven(reply):
    wanted = [OPTIONS[0]["B"], OPTIONS[1]["D"]]
    assert read_choices(reply.format(a=wanted[0], b=wanted[1]), OPTIONS) == wanted


@pytest.mark.parametrize("answer", ["", "F", "A or B", "<letter>", f"A) {POSITIVE[1]}", "joy or pride", "I cannot say"])
def test_an_unclear_answer_is_not_guessed_at(answer):
    assert read_choices(f"AGENT A: {answer}\nAGENT B: A", OPTIONS) == [None, NEGATIVE[0]]


@given(st.text())
def test_any_reply_gives_an_offered_emotion_or_none(text):
    a, b = read_choices(f"AGENT A{text}", OPTIONS)
    assert a in (None, *POSITIVE) and b in (None, *NEGATIVE)


def test_the_score_agrees_with_scikit_learn(tmp_path):
    given = predictions(0.5)
    result = score(tmp_path, mine=given)
    gold = [row[f"generation_emotion_{side}"] for row in ROWS for side in "ab"]
    guesses = [row[f"emotion_{side}"] for row in given for side in "ab"]
    assert result["macro_f1"] == pytest.approx(100 * f1_score(gold, guesses, average="macro"))
    assert result["interval"][0] < result["macro_f1"] < result["interval"][1]
    assert result["both_right"] == pytest.approx(sum(a == b for a, b in zip(given, predictions(1), strict=True)) / 2)
    assert result["chance"] == pytest.approx(20)
    assert sum(part["rows"] for part in result["by"]["mode"].values()) == 200
    assert sum(result["confusion"]["joy"].values()) == result["emotions"]["joy"]["labels"] == gold.count("joy")
    assert set(result["baselines"]) == {"role only", "position only", "bag of words"}


def test_a_leaderboard_finds_a_real_lead_and_no_other(tmp_path):
    page, card = tmp_path / "page.html", tmp_path / "card.md"
    strong = [row | {"model": "<b>strong</b>"} for row in predictions(0.9)]
    board = score(
        tmp_path, "--html", page, "--markdown", card, weak=predictions(0.4, 1), twin=predictions(0.4, 2), best=strong
    )
    assert [comparison["p"] < 0.05 for comparison in board["comparisons"]] == [True, True, False]
    assert "&lt;b&gt;strong" in page.read_text() and "<b>" not in page.read_text()
    assert r"| \<b\>strong" in card.read_text()


def test_wrong_ids_and_labels_are_reported(tmp_path):
    perfect = predictions(1)
    faulty = [perfect[1] | {"emotion_a": "happy"}, *perfect[2:], perfect[2], perfect[0] | {"id": "stranger"}]
    result, (first, second, third) = score(tmp_path, faulty=faulty), (row["id"] for row in ROWS[:3])
    listed = {kind: ids for kind, ids in result["problems"].items() if ids}
    assert listed == {"missing": [first], "doubled": [third], "unknown": ["stranger"], "unparsed": [second]}
    swapped = [row | {"emotion_a": row["emotion_b"], "emotion_b": row["emotion_a"]} for row in perfect]
    assert len(score(tmp_path, swapped=swapped)["problems"]["wrong_valence"]) == 200
    letters = write_jsonl(tmp_path / "letters.jsonl", [row | {"emotion_a": "A", "emotion_b": "B"} for row in perfect])
    assert "none of its labels is an emotion's name" in run("score", EXAMPLE_SCENES, letters, expect=2).err
    assert (result["labels"], result["accuracy"]) == (400, 100 * 397 / 400)
    assert score(tmp_path, "--skip-unparsed", faulty=faulty)["labels"] == 399
    assert "1 missing id," in run("score", EXAMPLE_SCENES, tmp_path / "faulty.jsonl").out
    shouting = [{"ID": r["id"], "Emotion A": r["emotion_a"].upper(), "Emotion B": r["emotion_b"]} for r in perfect]
    sheet = write_csv(tmp_path / "sheet.csv", shouting, delimiter=";")
    assert run("score", EXAMPLE_SCENES, sheet, "--json").json["macro_f1"] == 100
    strangers = write_jsonl(tmp_path / "other.jsonl", faulty[-1:])
    assert "none of its 1 ids" in run("score", EXAMPLE_SCENES, strangers, expect=2).err


def test_annotators_are_scored_against_gold(tmp_path):
    rows = [dict(row) for row in ROWS]
    for row, other in zip(rows, predictions(0.5), strict=True):
        for side in "ab":
            row[f"human_gold_{side}"] = row[f"annotator_1_{side}"] = row[f"generation_emotion_{side}"]
            row[f"annotator_2_{side}"] = other[f"emotion_{side}"]
    gold, mine = write_jsonl(tmp_path / "gold.jsonl", rows), write_jsonl(tmp_path / "mine.jsonl", predictions(0.5))
    result = run("score", gold, mine, "--json").json
    assert result["annotators"] == {"annotator 1": 100, "annotator 2": result["macro_f1"]}


def test_eval_holds_its_caps_resumes_and_never_pays_twice(space):
    space.endpoint.script = knowing(ROWS, lambda model: model == "simulated")
    command = ["eval", EXAMPLE_SCENES, *space.model, "--model", "guesser", "--limit", 30, "--json"]
    assert "cap of 70 calls" in space.run(*command, "--max-calls", 70, expect=3).err
    result = space.run(*command).json
    assert (result["calls"], len(space.endpoint.requests)) == (50, 120)
    assert [(one["name"], one["macro_f1"] > 50) for one in result["scores"]] == [
        ("simulated", True),
        ("guesser", False),
    ]
    assert result["macro_f1"] == 100 and len(read_jsonl(result["files"][0])) == 60
    assert space.run(*command).json["calls"] == 0
    assert not any("evidence" in request["messages"][0]["content"] for request in space.endpoint.requests)
    assert "needs a price" in space.run(*command, "--max-cost", 1, expect=2).err


def test_the_harder_setting_offers_every_emotion_and_unparsed_replies_are_wrong(space):
    oracle = knowing(ROWS)
    space.endpoint.script = lambda request: "No idea." if ROWS[0]["sentence"] in str(request) else oracle(request)
    result = space.run("eval", EXAMPLE_SCENES, *space.model, "--all-emotions", "--json").json
    assert (result["accuracy"], result["problems"]["unparsed"]) == (99.5, [ROWS[0]["id"]])
    assert result["chance"] == pytest.approx(10)
    assert len(re.findall(r"(?m)^[A-J]\) ", space.endpoint.requests[0]["messages"][0]["content"])) == 20
    again = space.run("eval", EXAMPLE_SCENES, *space.model, "--all-emotions", "--skip-unparsed", "--json").json
    assert (again["macro_f1"], again["calls"]) == (100, 0)


def test_cut_off_replies_are_asked_for_again_only_under_another_limit(space):
    space.endpoint.fault_rate, space.endpoint.faults = 0.5, ("truncated",)
    command = ["eval", EXAMPLE_SCENES, *space.model, "--limit", 20, "--json"]
    assert [space.run(*command).json["calls"] for _ in range(2)] == [40, 0]
    space.configure(max_tokens=9000)
    assert 5 < space.run(*command).json["calls"] < 35


def test_no_output_replaces_an_input_and_a_bad_one_costs_no_call(space):
    gold = write_jsonl(space.folder / "gold.jsonl", ROWS)
    assert "would overwrite" in space.run("eval", gold, *space.model, "--out", gold, expect=2).err
    assert "would overwrite" in run("audit", gold, "--html", "gold.jsonl", expect=2).err
    assert "End it in" in space.run("probe", "appraisal", gold, *space.model, "--out", "r.txt", expect=2).err
    assert (read_jsonl(gold), space.endpoint.requests) == (ROWS, [])


def test_a_release_carries_the_questions_that_eval_asks(space):
    space.run("import", EXAMPLE_SCENES)
    folder = space.folder / "release"
    space.run("release", "--labels", "generation", "--out", folder, "--direct")
    space.run("eval", folder, *space.model, "--split", "test")
    questions = [one for one in read_jsonl(folder / "harness/questions.jsonl") if one["split"] == "test"]
    assert {one["question"] for one in questions} == {r["messages"][0]["content"] for r in space.endpoint.requests}
    rows = {row["id"]: row for row in json.loads((folder / "chiaro_format.json").read_text())}
    assert all(one["options"][0][rows[one["id"]]["correct_a"]] == one["labels"][0] for one in questions)
    for parquet in ("data/test.parquet", "data"):
        assert (
            run(
                "score", folder / parquet, space.project / "predictions/release-test", "--split", "test", "--json"
            ).json["labels"]
            == 20
        )
    assert space.run("ingest", space.posts(3).rename(space.project / "posts.jsonl").parent, "--json").json["read"] == 3
    # The copied parser must stand alone.
    subprocess.run([sys.executable, "-I", "-S", folder / "harness/answers.py"], check=True)
    compile((folder / "harness/task.py").read_text(), "task.py", "exec")


def test_without_the_extra_train_says_how_to_install_it(tmp_path):
    code = "import sys; sys.modules['transformers'] = None; from chiaroscuro.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "train", EXAMPLE_SCENES], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert 'pip install ".[train]"' in done.stderr


@pytest.fixture
def tiny_encoder(tmp_path):
    return save_tiny_encoder(tmp_path / "bert", ["ana", "bo", *POSITIVE, *NEGATIVE])


@has_torch
def test_three_arms_learn_a_planted_cue_and_their_checkpoints_can_be_evaluated(space, tiny_encoder):
    pairs = [(POSITIVE[n % 5], NEGATIVE[n // 5 % 5]) for n in range(100)]
    rows = [
        {"sentence": "Ana Bo", "agent_a_role": a, "agent_b_role": b, "human_gold_a": a, "human_gold_b": b}
        for a, b in pairs
    ]
    scenes = write_jsonl(space.folder / "scenes.jsonl", rows)
    numbers = {"joy": 17, "pride": 21, "anger": 2, "fear": 14, "neutral": 27}
    lines = [f"{name} {n}\t{id}\tid{n}\n" for n in range(60) for name, id in numbers.items()]
    (space.folder / "go.tsv").write_text("".join([*lines, "both joy and fear at once\t17,14\tx\n"]))
    write_csv(space.folder / "own.csv", [{"Story": "joy", "Feeling": "Happy"}, {"Story": "?", "Feeling": "guilt"}])
    own = {"source": "../own.csv", "text": "Story", "label": "Feeling", "mapping": {"happy": "joy"}}
    space.configure(train={"outside": {"own": own}, "learning_rate": 0.005, "epochs": 20})
    command = ["train", scenes, "--encoder", tiny_encoder, "--goemotions", "go.tsv", "--outside", "goemotions=go.tsv"]
    result = space.run(*command, "--json").json
    assert {name: arm["examples"] for name, arm in result["arms"].items()} == {
        "release": 160,
        "goemotions": 160,
        "both": 320,
    }
    assert result["sets"]["goemotions"]["left_out"] == {"other_label": 60, "several_emotions": 1}
    assert (result["sets"]["goemotions"]["items"], result["sets"]["own"]["items"]) == (240, 1)
    assert result["arms"]["release"]["tests"]["test split"]["within_valence"] > 80
    assert result["sets"]["goemotions"]["majority"] == 50
    assert result["arms"]["goemotions"]["validation_by_epoch"][-1] > 90
    assert result["arms"]["both"]["tests"]["test split"]["within_valence"] > 80
    assert space.run("eval", scenes, "--classifier", space.project / "models/release", "--json").json["macro_f1"] > 80
    small = ["train", scenes, "--encoder", tiny_encoder, "--goemotions", "go.tsv", "--epochs", 1, "--seeds", 2]
    twice = space.run(*small, "--out", "twice", "--json").json
    assert len(twice["arms"]["both"]["tests"]["test split"]["by_seed"]) == 2
    assert [one["test"] for one in twice["comparisons"]] == ["test split"] * 3 + ["own"] * 3
    leads = {(one["test"], one["worse"]): one["lead"] for one in result["comparisons"]}
    assert leads["test split", "goemotions"]["p"] < 0.05
    assert all(lead["too_few"] for (test, _), lead in leads.items() if test == "own")
    assert "is there already" in space.run(*command, expect=2).err
    assert "has no label for joy" in space.run("eval", scenes, "--classifier", tiny_encoder, expect=2).err

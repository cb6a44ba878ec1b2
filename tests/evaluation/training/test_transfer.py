"""`train`, on a tiny encoder."""

import importlib.util
import subprocess
import sys

import pytest

from balance import NEGATIVE, POSITIVE
from interface import save_tiny_encoder
from support import HUNDRED_SCENES, write_csv, write_jsonl

pytestmark = pytest.mark.slow

has_torch = pytest.mark.skipif(not importlib.util.find_spec("transformers"), reason="needs the train extra")


@pytest.fixture
def tiny_encoder(tmp_path):
    return save_tiny_encoder(tmp_path / "bert", ["ana", "bo", *POSITIVE, *NEGATIVE])


def test_without_the_extra_train_says_how_to_install_it(tmp_path):
    code = "import sys; sys.modules['transformers'] = None; from chiaroscuro.cli.main import main; main()"
    done = subprocess.run([sys.executable, "-c", code, "train", HUNDRED_SCENES], capture_output=True, text=True)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert 'pip install ".[train]"' in done.stderr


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
    layout = {"source": "../own.csv", "text": "Story", "label": "Feeling", "mapping": {"happy": "joy"}}
    space.configure(train={"outside": {"own": layout}, "learning_rate": 0.005, "epochs": 20})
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
    assert [comparison["test"] for comparison in twice["comparisons"]] == ["test split"] * 3 + ["own"] * 3
    leads = {(comparison["test"], comparison["worse"]): comparison["lead"] for comparison in result["comparisons"]}
    assert leads["test split", "goemotions"]["p"] < 0.05
    assert all(lead["too_few"] for (test, _), lead in leads.items() if test == "own")
    assert "is there already" in space.run(*command, expect=2).err
    assert "has no label for joy" in space.run("eval", scenes, "--classifier", tiny_encoder, expect=2).err

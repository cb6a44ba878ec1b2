"""The questions that a release carries for other evaluation tools."""

import json
import subprocess
import sys

import pytest

from chiaroscuro.data import EXAMPLE_SCENES

from support import read_jsonl, run

pytestmark = pytest.mark.slow


def test_a_release_carries_the_questions_that_eval_asks(space):
    space.run("import", EXAMPLE_SCENES)
    folder = space.folder / "release"
    space.run("release", "--labels", "generation", "--out", folder, "--direct")
    space.run("eval", folder, *space.model, "--split", "test")
    questions = [question for question in read_jsonl(folder / "harness/questions.jsonl") if question["split"] == "test"]
    assert {question["question"] for question in questions} == {
        r["messages"][0]["content"] for r in space.endpoint.requests
    }
    rows = {row["id"]: row for row in json.loads((folder / "chiaro_format.json").read_text())}
    assert all(
        question["options"][0][rows[question["id"]]["correct_a"]] == question["labels"][0] for question in questions
    )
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

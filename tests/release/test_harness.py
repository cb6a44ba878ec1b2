"""The questions that a release carries for other evaluation tools."""

import json
import os
import re
import shlex
import subprocess
import sys
import zlib
from pathlib import Path

import pytest

from endpoint import cut_off
from hub import environment_for, publish
from simulated_replies import knowing
from support import HUNDRED_SCENES, REPOSITORY, read_jsonl, release, run

pytestmark = pytest.mark.slow
HARNESSES = Path(os.environ.get("HARNESSES", REPOSITORY / ".harnesses"))


def test_a_release_carries_the_questions_that_eval_asks(space):
    space.run("import", HUNDRED_SCENES)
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


def in_harness(space, hub, command):
    """Run a shell command with the harnesses' own Python, as the card tells a reader to."""
    assert space.endpoint.url.startswith("http://127.0.0.1:")
    settings = {"OPENAI_BASE_URL": space.endpoint.url, "OPENAI_API_KEY": "simulated", "HOME": str(space.folder)}
    settings["PATH"] = f"{HARNESSES / 'bin'}{os.pathsep}{os.environ['PATH']}"
    environment = {name: value for name, value in environment_for(hub).items() if name != "PYTHONPATH"} | settings
    return subprocess.run(["bash", "-c", command], env=environment, capture_output=True, text=True)


@pytest.mark.skipif(not HARNESSES.exists() and not os.environ.get("CI"), reason="needs `make harnesses`")
def test_a_download_runs_in_both_harnesses_and_scores_as_eval_does(space, hub):
    # A mixed set, which asks the most of a harness.
    space.configure(
        release={"repo": "me/scenes", "labels": "generation", "splits": {"test": 1}, "hide_test_labels": True},
        weights={"contrasts": {"opposite": 2, "same": 1, "unaffected": 1}},
    )
    space.build(25)
    made = release(space).json
    publish(hub, made["folder"], "--direct")
    right = knowing(space.rows())

    def of_every_kind(request):
        kind = zlib.crc32(request["messages"][-1]["content"].encode()) % 5
        if kind == 0:
            return cut_off(space.endpoint, request, f"A first guess:\n{right(request)}\nBut on second")
        wrong = "AGENT A: A\nAGENT B: A"
        return [wrong, f"[THINK]{wrong}[/THINK]{right(request)}", "AGENT A: A or B", right(request)][kind - 1]

    space.endpoint.script = of_every_kind
    part = ["--split", "test", "--key", made["key"], "--json"]
    ours = space.run("eval", made["folder"], *space.model, *part).json
    assert ours["problems"]["unanswered"] and ours["problems"]["unparsed"] and 20 < ours["macro_f1"] < 90

    card = Path(made["folder"], "README.md").read_text().replace("\\\n", "")
    download, inspect, lm_eval = (
        re.search(r"```sh\n(.*?)\n```", card, re.S)[1].replace("MODEL", "simulated").split("\n")
    )
    inspect = inspect.replace("openai/", "openai-api/openai/") + " -T split=test"
    without_key = in_harness(space, hub, f"{download} && {inspect}")
    assert "The test labels are hidden" in without_key.stderr and "Traceback" not in without_key.stderr

    relative_key = f'"$(realpath --relative-to=. {made["key"]})"'
    done = in_harness(
        space, hub, f"{download} && test -L harness/task.py && {inspect} -T key={relative_key} --epochs 2"
    )
    (log,) = (space.folder / "logs").glob("*.eval")
    header = json.loads(in_harness(space, hub, f"inspect log dump --header-only {log}").stdout)
    assert header["status"] == "success", done.stderr
    metrics = {
        name: metric["value"] for score in header["results"]["scores"] for name, metric in score["metrics"].items()
    }
    assert metrics["macro_f1"] == pytest.approx(ours["macro_f1"])
    assert run("score", made["folder"], log, *part).json["macro_f1"] == pytest.approx(ours["macro_f1"])

    lm_eval = lm_eval.replace("model=", f"base_url={space.endpoint.url}/chat/completions,model=")
    metadata = shlex.quote(json.dumps({"split": "test", "key": made["key"]}))
    done = in_harness(space, hub, f"{download} && {lm_eval} --metadata {metadata} --output_path ~/results")
    assert done.returncode == 0, done.stderr
    (results,) = (space.folder / "results").rglob("results*.json")
    theirs = json.loads(results.read_text())["results"]["chiaroscuro"]
    assert theirs["macro_f1,none"] == pytest.approx(ours["macro_f1"])
    assert theirs["left_out,none"] == len(ours["problems"]["unanswered"])

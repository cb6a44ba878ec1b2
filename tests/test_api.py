"""The public Python API."""

import subprocess
import sys

import nbclient
import nbformat
import pandas
import pytest

import chiaroscuro

from balance import TYPES, spread
from release_files import load
from simulated_replies import synthetic_post
from support import REPOSITORY, write_csv


def test_the_python_api_builds_reads_and_validates(space):
    summary = chiaroscuro.build(
        space.project, 6, sources=[space.posts(9)], model="simulated", base_url=space.endpoint.url, direct=True
    )
    scenes = chiaroscuro.scenes(space.project)
    assert summary.scenes == len(scenes) == 6
    assert spread([scene.provenance.scenario_type for scene in scenes], TYPES) == 0
    assert not chiaroscuro.validate(scenes[0].versions[0]).violations
    assert [violation.code for violation in chiaroscuro.validate("She is thrilled.").violations] == ["affect_word"]
    with pytest.raises(chiaroscuro.Stopped, match="Out of posts"):
        chiaroscuro.build(space.project, 20, model="simulated", base_url=space.endpoint.url, direct=True)


@pytest.mark.slow
def test_the_python_api_leaves_the_environment_alone():
    code = "import os, chiaroscuro; old = {**os.environ}; chiaroscuro.validate('It rains.'); assert old == os.environ"
    assert subprocess.run([sys.executable, "-c", code], env={}).returncode == 0


@pytest.mark.slow
def test_every_kind_of_data_gives_the_same_rows_and_scores(space):
    space.build(10)
    made = chiaroscuro.make_release(space.project, labels="generation", version="2.0.0", direct=True)
    loaded = load(made.folder)
    rows = chiaroscuro.rows(made.folder)
    assert not chiaroscuro.validate(loaded["train"][0]).violations
    assert len(chiaroscuro.rows(space.project)) == 20
    assert len(chiaroscuro.rows(made.folder, split="train")) == 8

    right = [{"id": row["id"], "emotion_a": row["label_a"], "emotion_b": row["label_b"]} for row in rows]
    numbered = [row for part in loaded.values() for row in part]
    for data in (made.folder, loaded, rows, rows.to_pandas(), numbered, pandas.DataFrame(numbered)):
        assert sorted(chiaroscuro.rows(data)["label_a"]) == sorted(rows["label_a"])
        assert chiaroscuro.score(data, right).macro_f1 == 100
    board = chiaroscuro.score(rows, {"<b>all": right, "half": pandas.DataFrame(right[:5])})
    assert [(score.name, score.accuracy) for score in board.scores] == [("<b>all", 100), ("half", 50)]
    assert "&lt;b&gt;all" in board._repr_html_()
    with pytest.raises(chiaroscuro.InputError, match=r"^the rows, row 2: no sentence"):
        chiaroscuro.audit([{"sentence": "It rains."}, {"text": "It pours."}])


@pytest.mark.slow
def test_results_have_the_fields_of_their_commands(space):
    posts = pandas.DataFrame(map(synthetic_post, range(9)))
    chiaroscuro.build(space.project, 3, sources=posts, model="simulated", base_url=space.endpoint.url, direct=True)
    for name in ("status", "audit"):
        result = getattr(chiaroscuro, name)(space.project)
        assert result.model_dump(mode="json") == space.run(name, "--json").json
        assert "<table>" in result._repr_html_()

    def first_option(question):
        return "A", "A"

    evaluated = chiaroscuro.evaluate(space.project, first_option)
    assert (evaluated.name, evaluated.labels, evaluated.problems.unparsed) == ("first_option", 12, [])


@pytest.mark.slow
def test_the_notebook_runs_from_a_data_frame_to_a_leaderboard(space, monkeypatch):
    assert space.endpoint.url.startswith("http://127.0.0.1:")
    monkeypatch.setenv("OPENAI_BASE_URL", space.endpoint.url)
    monkeypatch.setenv("OPENAI_API_KEY", "simulated")
    write_csv(space.folder / "posts.csv", [synthetic_post(number) for number in range(60)])
    notebook = nbformat.read(REPOSITORY / "docs/notebook.ipynb", as_version=4)
    nbclient.NotebookClient(notebook, timeout=300).execute()
    leaderboard = notebook.cells[-1].outputs[-1].data["text/html"]
    assert "<table>" in leaderboard and "always_a" in leaderboard

import json
import os
import random
import shutil
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from encoders import word_vectors
from endpoint import Endpoint
from hub import Hub
from simulated_replies import synthetic_rows
from support import FIXTURES, Workspace, asked_labels, filled_in, write_jsonl

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, max_examples=40, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session", autouse=True)
def isolated_environment(tmp_path_factory):
    """No test may see the developer's keys, Prefect server or Prefect home."""
    for name in list(os.environ):
        if name.startswith(("OPENAI_", "PREFECT_API_", "PREFECT_PROFILE", "REDDIT_")) or name == "HF_TOKEN":
            del os.environ[name]
    os.environ |= {"DO_NOT_TRACK": "1", "PREFECT_SERVER_ANALYTICS_ENABLED": "false"}
    # Every project gets the same secret, so that a test plans the same scenes each time.
    os.environ["CHIAROSCURO_SECRET"] = "for the tests"
    os.environ["PREFECT_HOME"] = str(tmp_path_factory.mktemp("prefect"))


@pytest.fixture
def endpoint():
    with Endpoint() as server:
        yield server


@pytest.fixture
def space(tmp_path, endpoint, monkeypatch):
    monkeypatch.chdir(tmp_path)
    return Workspace(tmp_path, endpoint)


@pytest.fixture
def hub():
    with Hub() as server:
        yield server
        server.shutdown()


@pytest.fixture
def words_as_encoder(monkeypatch):
    monkeypatch.setattr("chiaroscuro.evaluation.probes.embedding.is_available", lambda: True)
    monkeypatch.setattr("chiaroscuro.evaluation.probes.embedding.load_encoder", lambda *_: word_vectors)


@pytest.fixture
def sheets(space):
    """Ana's and Ben's sheets, filled in with the emotions that were asked for."""
    space.build(8)
    asked = asked_labels(space)
    files = space.run("review", "export", "--annotators", "ana,ben", "--json").json["files"]
    return {Path(file).stem: sorted(filled_in(file, asked), key=lambda line: line["id"]) for file in files}


@pytest.fixture
def format_1(space):
    """Unpack the project that commit 826f9bc stored, and return what that commit said about it."""
    shutil.unpack_archive(FIXTURES / "format_1.zip", space.folder)
    return json.loads((space.folder / "expected.json").read_text())


@pytest.fixture
def format_2(space):
    """Unpack the project that commit 58ebce3 stored, and return what that commit said about it."""
    shutil.unpack_archive(FIXTURES / "format_2.zip", space.folder)
    return json.loads((space.folder / "expected.json").read_text())


@pytest.fixture
def imported(space):
    rng = random.Random(0)
    rows = [synthetic_rows(number, rng)[0] for number in range(4)]
    for row in rows:
        row |= {f"human_gold_{side}": row[f"generation_emotion_{side}"] for side in "ab"}
    rows[0]["sentence"] = rows[0]["sentence"][:-1] + " happily."
    rows[1]["agent_a_role"] += " with a"
    space.run("import", write_jsonl(space.folder / "old.jsonl", rows))
    return rows

"""The retrieval probe finds a planted effect, and none where there is none."""

import importlib.util
import random

import pytest

from chiaroscuro.evaluation.people import Person
from chiaroscuro.evaluation.probes import retrieval
from chiaroscuro.pipeline.project import Project

from encoders import word_vectors
from probing import EMOTIONS, ROWS, planted_or_not
from support import HUNDRED_SCENES, run, write_jsonl

pytestmark = pytest.mark.slow

has_extra = pytest.mark.skipif(not importlib.util.find_spec("sentence_transformers"), reason="needs the probe extra")


@has_extra
@planted_or_not
def test_retrieval_statistics(planted):
    rng, people = random.Random(0), []
    for number in range(1000):
        emotion = EMOTIONS[number % 10]
        cue = number % 10 if planted else rng.randrange(10)
        text = f"cue{cue} w{rng.randrange(99)} x{rng.randrange(99)}" + " furious" * (rng.random() < 0.3)
        people.append(Person(text, "the speaker", emotion, str(number), str(number), str(number)))
    probed = retrieval.probe(people, word_vectors, Project.open_or_default(None).rules, 0)
    figures = probed.parts["retrieval"].figures
    assert figures["gain"].found == (figures["precision_at_10"]["probe"] > 30) == planted
    assert figures["precision_at_10"]["untrained"] < 30 and figures["precision_at_10"]["chance"] == pytest.approx(10)
    assert 40 < figures["events"]["explicit"] < 80 and figures["events"]["all"] == 200


@has_extra
def test_retrieval_with_the_real_encoder(space):
    found = run("probe", "retrieval", HUNDRED_SCENES, "--json").json
    assert set(found["emotions"]["all"]["probe"]["joy"]) == {"3", "10", "50"}
    assert found["retrieval"]["events"] == {"all": 80, "implicit": 80, "explicit": 0}
    # Both versions of a scene are found, and they are one event.
    assert found["emotions"]["all"]["probe"]["joy"]["50"]["diversity"] < 100
    few = write_jsonl(space.folder / "few.jsonl", ROWS[:5])
    assert "too few" in run("probe", "retrieval", few, "--json").json["finding"]

"""The probes take other people's sets, which have one person to a text."""

import pytest

from support import write_csv, write_jsonl

pytestmark = pytest.mark.slow


def test_texts_about_one_person_go_through_the_probes(space, words_as_encoder):
    labels = ["guilt", "joy", "No-Emotion"]
    rows = [{"text_id": n, "Emotion": labels[n % 3], "Text": f"I moved crate {n} to the yard."} for n in range(6)]
    texts = write_csv(space.folder / "texts.csv", rows, delimiter=";")

    def probe(name, *flags):
        return space.run("probe", name, texts, *flags, "--base-url", space.endpoint.url, "--json").json

    assert set(probe("appraisal", "--model", "m")["means"]) == {"guilt", "joy", "no_emotion"}
    assert probe("reasoning", "--model", "m")["swaps"]["swaps"] == 6
    assert probe("variants", "--model", "m")["explicit"]["rows"] == 6
    found = probe("overlap", "--generator", "g", "--model", "m", "--samples", 2)
    assert (found["models"]["g"]["top_10"], found["correlation"]) == (100, None)
    assert "too few" in found["finding"]
    unlabelled = write_jsonl(space.folder / "bare.jsonl", [{"text": "Hello."}])
    assert "bare.jsonl: no label" in space.run("probe", "reasoning", unlabelled, expect=2).err

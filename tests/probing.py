"""The rows and the scripts that the tests of the probes share."""

import re

import pytest

from chiaroscuro.evaluation.probes.dimensions import load_dimensions

from balance import NEGATIVE, POSITIVE
from support import HUNDRED_SCENES, read_jsonl

ROWS = read_jsonl(HUNDRED_SCENES)[::2]
CAREBENCH = load_dimensions("carebench")
EMOTIONS = [*POSITIVE, *NEGATIVE]
planted_or_not = pytest.mark.parametrize("planted", [True, False])


def label_of(request):
    """The label of the person whom a rating or reasoning prompt is about."""
    text = request["messages"][-1]["content"]
    row = next(row for row in ROWS if row["sentence"] in text)
    side = "a" if re.search(rf"(You are|you think) {row['agent_a_role']}\b", text) else "b"
    return row[f"generation_emotion_{side}"]

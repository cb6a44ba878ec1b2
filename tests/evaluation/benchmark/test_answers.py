"""Reading a model's reply as an answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chiaroscuro.evaluation.benchmark.answers import read_choices

from balance import NEGATIVE, POSITIVE

OPTIONS = [dict(zip("ABCDE", POSITIVE, strict=True)), dict(zip("ABCDE", NEGATIVE, strict=True))]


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


@pytest.mark.slow
@given(st.text())
def test_any_reply_gives_an_offered_emotion_or_none(text):
    a, b = read_choices(f"AGENT A{text}", OPTIONS)
    assert a in (None, *POSITIVE) and b in (None, *NEGATIVE)

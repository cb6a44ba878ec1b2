"""Reading a model's reply as an answer."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chiaroscuro.pipeline.support.replies import read_choices, seems_cut_off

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


@pytest.mark.parametrize(
    ("reply", "letters"),
    [
        ("For AGENT A, option (B) is a poor fit, so the answer is (D).\nFor AGENT B, the answer is (E).", "DE"),
        ("AGENT A: The answer is (D).\nAGENT B: My final answer: E", "DE"),
        ("AGENT A: $\\boxed{D}$\nAGENT B: \\boxed{\\text{E}}", "DE"),
        ("[THINK]AGENT A: B\nAGENT B: C[/THINK]AGENT A: D\nAGENT B: E", "DE"),
        ("AGENT A: B\nAGENT B: C\nOn reflection, no.\nAGENT A: D\nAGENT B: E", "DE"),
        ("AGENT A: D\nAGENT B: E\nAgent A might have felt joy. Agent B: the cook was seen by all.", "DE"),
        ("AGENT A: D, because she did not lose\nAGENT B: E) embarrassment, not fear", "DE"),
        ("AGENT A: Option (B) does not fit.\nAGENT B: not fear", "--"),
        ("AGENT A: B? No, D\nAGENT B: (C) isn't right", "--"),
        ("AGENT A: B\nAGENT B: C\nOr rather:\nAGENT A: D or B\nAGENT B: E", "-E"),
        ("Agent A may feel joy. Agent A may feel pride. Agent B feels fear.", "-C"),
        ("[THINK]AGENT A: B\nAGENT B: C", "--"),
    ],
)
def test_a_reply_is_read_rightly_or_not_at_all(reply, letters):
    assert read_choices(reply, OPTIONS) == [
        options.get(letter) for options, letter in zip(OPTIONS, letters, strict=True)
    ]


def test_a_reply_that_breaks_off_after_a_guess_is_known_by_its_text():
    assert seems_cut_off("A first guess:\nAGENT A: D\nAGENT B: E\nBut on second")
    assert not seems_cut_off("AGENT A: D\nAGENT B: the answer is E")
    assert not seems_cut_off("AGENT A: D\nAGENT B: E\nI hope that helps.")

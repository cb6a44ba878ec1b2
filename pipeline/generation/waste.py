"""Notice when attempts keep failing, and say why."""

from collections import Counter
from textwrap import shorten
from typing import NamedTuple

from chiaroscuro.pipeline.calls.request import NO_ROOM
from chiaroscuro.pipeline.records import Outcome
from chiaroscuro.taxonomy.records import Violation

# An attempt that fails at its draft costs one call, but also a post.
LEAST_CALLS = 4
_CUT_OFF = "Raise max_tokens in chiaroscuro.yaml."


def is_no_fault_of_the_post(outcome: Outcome) -> bool:
    return (outcome.reason or "").endswith(("rejected", "failed", "truncated", "no_room"))


class Waste:
    """The attempts that have failed since the last one that gave a scene."""

    def __init__(self, limit: int) -> None:
        self.limit = limit
        self.calls = 0
        self.failed: dict[str, Outcome] = {}

    def add(self, attempt_id: str, outcome: Outcome) -> None:
        if outcome.reason:
            self.failed[attempt_id] = outcome
            self.calls += max(1 + len(outcome.steps), LEAST_CALLS)
        elif not self.is_too_much:
            self.failed = {}
            self.calls = 0

    @property
    def is_too_much(self) -> bool:
        return self.calls >= self.limit


class Cause(NamedTuple):
    # The latest attempt that failed in this way.
    attempt_id: str
    summary: str
    # It may quote that attempt.
    advice: str


def commonest_cause(failed: dict[str, Outcome], is_guided: bool) -> Cause:
    """Why most of these attempts failed, with an example and what to do."""
    codes = {attempt_id: _code_of(outcome) for attempt_id, outcome in failed.items()}
    ((code, count),) = Counter(codes.values()).most_common(1)
    attempt_id = next(attempt_id for attempt_id in reversed(codes) if codes[attempt_id] == code)
    summary = f"The commonest cause is {code} ({count} of {len(failed)}; see `chiaroscuro show {attempt_id}`)."
    return Cause(attempt_id, summary, _advice(code, failed[attempt_id], is_guided))


def _first_fault(outcome: Outcome) -> Violation | None:
    for step in outcome.final_steps():
        if step.violations:
            return step.violations[0]
    return None


def _code_of(outcome: Outcome) -> str:
    if fault := _first_fault(outcome):
        return f"{fault.validator}/{fault.code}"
    return outcome.reason or ""


def _advice(code: str, outcome: Outcome, is_guided: bool) -> str:
    if code.endswith("no_room"):
        return NO_ROOM
    if code.endswith("truncated"):
        return _CUT_OFF
    fault = _first_fault(outcome)
    example = shorten(fault.message if fault else outcome.detail, 300, placeholder=" …")
    if is_no_fault_of_the_post(outcome):
        return f'For example: "{example}" Check the endpoint.'
    alternative = "a larger model" if is_guided else "--style guided"
    return f'For example: "{example}" Check the model and the prompts, or try {alternative}.'

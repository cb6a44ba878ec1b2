"""Notice when attempts keep failing, and say why."""

from collections import Counter
from textwrap import shorten

from chiaroscuro.pipeline.calls.request import NO_ROOM
from chiaroscuro.pipeline.records import Outcome

# An attempt that fails at its draft costs one call, but also a post.
LEAST_CALLS = 4
_CUT_OFF = "Raise max_tokens in chiaroscuro.yaml."


def is_no_fault_of_the_post(outcome: Outcome) -> bool:
    return (outcome.reason or "").endswith(("rejected", "failed", "truncated", "no_room"))


class Waste:
    """The attempts that have failed since the last one that gave a scene."""

    def __init__(self, limit: int) -> None:
        self.limit, self.calls = limit, 0
        self.failed: dict[str, Outcome] = {}

    def add(self, attempt_id: str, outcome: Outcome) -> None:
        if outcome.reason:
            self.failed[attempt_id] = outcome
            self.calls += max(1 + len(outcome.steps), LEAST_CALLS)
        elif not self.is_too_much:
            self.failed, self.calls = {}, 0

    @property
    def is_too_much(self) -> bool:
        return self.calls >= self.limit


def commonest_cause(failed: dict[str, Outcome], is_guided: bool) -> str:
    """With an example, and what to do."""
    causes = {
        id: next((f"{v.validator}/{v.code}" for s in own.final_steps() for v in s.violations), own.reason or "")
        for id, own in failed.items()
    }
    ((cause, count),) = Counter(causes.values()).most_common(1)
    id = next(id for id in reversed(causes) if causes[id] == cause)
    if cause.endswith(("no_room", "truncated")):
        remedy = NO_ROOM if cause.endswith("no_room") else _CUT_OFF
    else:
        faults = (v.message for step in failed[id].final_steps() for v in step.violations)
        remedy = f'For example: "{shorten(next(faults, failed[id].detail), 300, placeholder=" …")}" '
        if is_no_fault_of_the_post(failed[id]):
            remedy += "Check the endpoint."
        else:
            remedy += f"Check the model and the prompts, or try {'a larger model' if is_guided else '--style guided'}."
    return f"The commonest cause is {cause} ({count} of {len(failed)}; see `chiaroscuro show {id}`). {remedy}"

"""The story of an attempt: a slot with a post, and all that came of it."""

from typing import Literal

from chiaroscuro.pipeline.plan.slot import Slot
from chiaroscuro.pipeline.sources.post import Post
from chiaroscuro.taxonomy.records import MODES, Mode, Pair, Record, Version, Violation


class Attempt(Record):
    id: str
    slot: Slot
    post: Post


class Draft(Record):
    setting: str
    # The positive person, then the negative one.
    roles: Pair
    story: str = ""


class Step(Record):
    """One render or repair. `version` is None when the reply could not be read."""

    mode: Mode
    version: Version | None = None
    fixes: tuple[str, ...] = ()
    violations: tuple[Violation, ...] = ()
    # The blind judge agreed, flagged it, or was used as a filter that it passed.
    judge: Literal["agreed", "flagged", "filtered"] | None = None
    doubts: tuple[Violation, ...] = ()


class Outcome(Record):
    prompt_hash: str
    draft: Draft | None = None
    steps: tuple[Step, ...] = ()
    # Why the attempt was discarded, as a stable code and in words.
    reason: str | None = None
    detail: str = ""

    def steps_of(self, mode: Mode) -> list[Step]:
        return [step for step in self.steps if step.mode == mode]

    def final_steps(self) -> list[Step]:
        return [steps[-1] for mode in MODES if (steps := self.steps_of(mode))]

    @property
    def repairs(self) -> int:
        return len(self.steps) - len(self.final_steps())

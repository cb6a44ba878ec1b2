"""What a prompt style must do: word the two stages, and read their replies."""

from collections.abc import Sequence
from typing import NamedTuple, Protocol

from chiaroscuro.pipeline.calls.request import Schema
from chiaroscuro.pipeline.records import Attempt, Draft, Render, Reply, Slot
from chiaroscuro.prompts.loader import Message
from chiaroscuro.taxonomy.records import Agent, Mode, Version, Violation


class Wording(NamedTuple):
    messages: list[Message]
    schema: Schema
    temperature: float
    local_tokens: int | None = None


class Style(Protocol):
    """The `read_` methods raise BadReply."""

    name: str
    hash: str
    # The parts of each prompt file.
    texts: dict[str, dict[str, str]]

    def draft(self, attempt: Attempt) -> Wording: ...

    def read_draft(self, attempt: Attempt, reply: Reply) -> Draft: ...

    def render(self, attempt: Attempt, draft: Draft, mode: Mode, earlier: Sequence[Render]) -> Wording:
        """The first render, or a repair of the last of the earlier steps."""

    def read_version(
        self, attempt: Attempt, draft: Draft, mode: Mode, earlier: Sequence[Render], reply: Reply
    ) -> Version: ...

    def check(self, version: Version, repairs: int) -> list[Violation]:
        """The faults that only this style can have."""


def in_slot_order(slot: Slot, positive: Agent, negative: Agent) -> tuple[Agent, Agent]:
    """The two people as A and B. No model ever learns who is A, so nothing that it writes can depend on that."""
    return (positive, negative) if slot.a_is_positive else (negative, positive)


def by_valence(slot: Slot, version: Version) -> tuple[Agent, Agent]:
    """The positive person, then the negative one."""
    return in_slot_order(slot, *version.agents)

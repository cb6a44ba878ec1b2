"""Fix the advice that a new attempt gets."""

from collections.abc import Sequence

from chiaroscuro.pipeline.generation.vocabulary import Vocabulary
from chiaroscuro.pipeline.generation.ways import WayMemory
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Attempt, Post, Slot
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Version


def attempt_id_for(project: Project, slot: Slot, post: Post) -> str:
    """The id becomes the scene's, and is public. Without the secret, it could be traced to its slot or its post."""
    return f"s{digest(project.secret_seed, slot.id, post.id, length=11)}"


class Briefing:
    """What a set has learnt of its own habits, in words and in ways. Without `learns`, the store is not read."""

    def __init__(self, project: Project, learns: bool = True) -> None:
        self._vocabulary = Vocabulary(project, learns)
        self._ways = WayMemory(project, learns)

    def new_attempt(self, attempt_id: str, slot: Slot, post: Post) -> Attempt:
        avoid = self._vocabulary.advice(attempt_id, slot.pair)
        ways = self._ways.for_attempt(attempt_id, slot.pair)
        return Attempt(id=attempt_id, slot=slot, post=post, avoid=avoid, ways=ways)

    def resumed(self, attempt: Attempt) -> None:
        self._ways.began(attempt.id, attempt.slot.pair)

    def ended(self, attempt: Attempt, versions: Sequence[Version]) -> None:
        """Learn from the attempt's versions. It has none if it was discarded."""
        self._ways.ended(attempt.id, attempt.slot.pair)
        if versions:
            self._vocabulary.add(versions)
            self._ways.add(versions)

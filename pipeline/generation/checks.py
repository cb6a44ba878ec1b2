"""What a version must satisfy beyond the validators: its slot, its post and the scene's other version."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from chiaroscuro.pipeline.generation.style import by_valence
from chiaroscuro.pipeline.records import Attempt, Draft
from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.mentions import first_mentioned, head_phrase
from chiaroscuro.validators.named_people import named_people
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import shared_run, words

LIFTED_WORDS = 8
SAME_VERSIONS = 90


def against_slot(version: Version, attempt: Attempt, draft: Draft, rules: Rules) -> Iterator[Violation]:
    slot = attempt.slot
    for agent, emotion, role in zip(by_valence(slot, version), slot.pair, draft.roles, strict=True):
        if agent.emotion != emotion:
            yield _of_slot("wrong_emotion", f"{role} must have {emotion}, not {agent.emotion}.")
        if slot.names and (agent.role != role or role not in version.sentence):
            yield _of_slot(
                "wrong_name", f"The person with {emotion} must be called {role}, in the role and the sentence."
            )
        elif head_phrase(agent.role or "", rules)[-1:] != head_phrase(role, rules)[-1:]:
            yield _of_slot("wrong_role", f"The person with {emotion} must be {role}.")
    if not slot.names and named_people(version.sentence, [], rules):
        yield _of_slot("unwanted_name", "This scene uses role nouns. Name nobody.")
    first = first_mentioned(version, rules)
    wanted_first = 0 if slot.a_is_positive == slot.positive_first else 1
    if first is not None and first != wanted_first:
        earlier, later = draft.roles if slot.positive_first else reversed(draft.roles)
        yield _of_slot("wrong_order", f"Mention {earlier} before {later}.")


def against_post(version: Version, attempt: Attempt) -> Iterator[Violation]:
    if attempt.post.is_topic:
        return
    # The run is not quoted, because violations outlive a post that is taken down.
    if shared_run(f"{version.sentence} {version.cause_effect_relation}", attempt.post.excerpt(), LIFTED_WORDS):
        message = f"This takes {LIFTED_WORDS} or more words in a row from the source. Reword all of it."
        yield Violation(validator="originality", code="lifted_from_post", message=message)


def against_other_version(version: Version, other_version: Version) -> Iterator[Violation]:
    same_cause = words(version.cause_span or "") == words(other_version.cause_span or "")
    if same_cause or fuzz.token_sort_ratio(version.sentence, other_version.sentence) >= SAME_VERSIONS:
        message = (
            f"This is practically the {other_version.mode} version. "
            f"Give it an event of its own, of the {version.mode} kind."
        )
        yield Violation(validator="originality", code="same_as_twin", message=message)


def _of_slot(code: str, message: str) -> Violation:
    return Violation(validator="slot", code=code, message=message)

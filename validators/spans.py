"""The cause and both pieces of evidence are parts of the sentence."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import words


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    a, b = (agent.evidence for agent in version.agents)
    spans = [("The cause span", version.cause_span)]
    spans += [
        (f"The evidence for {x.role or label}", x.evidence) for label, x in zip("AB", version.agents, strict=True)
    ]
    for name, span in spans:
        if span is None:
            continue
        if span not in version.sentence:
            yield _violation("not_exact", f"{name}, '{span}', is not in the sentence. Copy it exactly.")
        elif profile == "strict" and not words(span):
            yield _violation("empty", f"{name} is empty. Copy the words from the sentence.")
        elif profile == "strict" and words(span) == words(version.sentence):
            yield _violation("whole_sentence", f"{name} is the whole sentence. Copy only the part that shows it.")
    if profile == "strict" and a and b and (f" {a} " in f" {b} " or f" {b} " in f" {a} " or fuzz.ratio(a, b) >= 95):
        yield _violation("same_evidence", "The two pieces of evidence overlap. Give each person their own.")


def _violation(code: str, message: str) -> Violation:
    return Violation(validator="spans", code=code, message=message)

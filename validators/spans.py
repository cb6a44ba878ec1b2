"""The cause and both pieces of evidence are parts of the sentence."""

import re
from collections.abc import Iterator
from itertools import pairwise

from rapidfuzz import fuzz

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.grammar import has_verb, opens_clause, verb_after
from chiaroscuro.validators.mentions import mentions
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import tokenize, words

_WHERE_AND_WHEN = {"on", "in", "at", "during", "outside", "inside", "near", "before", "last", "every"}
_OTHERS = frozenset({"her", "him", "his", "them", "their", "she", "he"})
_EVENT_NOUN = re.compile(
    r"\w+(tion|sion|ment|ing|sal|val|out|down|quake|pour|ure)s?|storm|gust|fire|flood|crash|leak|spill|fall|cut|win|loss"
    r"|news|call|vote|verdict|result|results|delay|change|offer|ban|strike|sale|rain|collapse|mistake|remark|toast|draw"
    r"|push|shove|blast|sweep|kick|jolt|bump|swerve|stop|tug|burst|break|slip|throw|swap|mix|up|joke|speech|test|survey"
)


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
    if profile == "strict":
        yield from _crossed(version, rules)
        if version.cause_span and version.cause_span in version.sentence and _is_no_event(version.cause_span, rules):
            message = (
                f"The cause span, '{version.cause_span}', has no event in it. Copy the words that tell what happens."
            )
            yield _violation("no_event", message)


def _is_no_event(span: str, rules: Rules) -> bool:
    tokens = tokenize(span)
    if not words(span) or has_verb(tokens, rules):
        return False
    # "The blackout" is an event, but "during the blackout" only says when.
    if tokens[0].word in _WHERE_AND_WHEN:
        return True
    head = next((before for before, token in pairwise(tokens) if token.word in rules.people.prepositions), tokens[-1])
    opens_with_verb = tokens[0].word not in rules.function_words and not tokens[0].capitalised and len(tokens) > 2
    return not (opens_with_verb or _EVENT_NOUN.fullmatch(head.word))


def _crossed(version: Version, rules: Rules) -> Iterator[Violation]:
    """Evidence under the wrong person inverts the labels."""
    owners = [_told_of(agent.evidence, version, rules) for agent in version.agents]
    for index, (agent, other) in enumerate((version.agents, version.agents[::-1])):
        # In "Ben covers her shift", the other person acts, but the outcome is hers.
        points_back = not _OTHERS.isdisjoint(words(agent.evidence or "")) and owners != [1, 0]
        if owners[index] == 1 - index and not points_back:
            message = f"The evidence for {agent.role} tells what happens to {other.role}. Give each their own outcome."
            yield _violation("other_person", message)


def _told_of(evidence: str | None, version: Version, rules: Rules) -> int | None:
    """The person who is the subject of the evidence, if that is plain."""
    start, tokens = version.sentence.find(evidence) if evidence else -1, tokenize(version.sentence)
    inside = [i for i, token in enumerate(tokens) if start <= token.start < start + len(evidence or "")]
    if start < 0 or not inside:
        return None
    named = mentions(version, rules)
    if within := [mention for mention in named if mention.end > inside[0] and mention.start <= inside[-1]]:
        return within[0].person if len({m.person for m in within}) == 1 and within[0].start <= inside[0] + 1 else None
    subjects = (mention for mention in named if opens_clause(tokens, mention.start, rules))
    return next((m.person for m in subjects if m.end <= inside[0] <= verb_after(tokens, m.end) + 1), None)


def _violation(code: str, message: str) -> Violation:
    return Violation(validator="spans", code=code, message=message)

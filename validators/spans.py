"""The cause and both pieces of evidence are parts of the sentence."""

import re
from collections.abc import Iterator, Sequence
from itertools import pairwise

from rapidfuzz import fuzz

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.grammar import could_be_verb, has_verb, opens_clause, verb_after
from chiaroscuro.validators.mentions import mentions
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import Token, tokenize, tokens_in, words

_WITNESSES = {"sees", "see", "hears", "hear", "overhears", "overhear", "watches", "watch"}
_WHERE_AND_WHEN = {"on", "in", "at", "during", "outside", "inside", "near", "before", "last", "every"}
# How alike, out of 100, two pieces of evidence must be to count as one.
_NEARLY_THE_SAME = 95
_PRONOUNS = frozenset({"her", "him", "his", "them", "their", "she", "he"})
_EVENT_NOUN = re.compile(
    r"\w+(tion|sion|ment|ing|sal|val|out|down|quake|pour|ure)s?|storm|gust|fire|flood|crash|leak|spill|fall|cut|win|loss"
    r"|news|call|vote|verdict|result|results|delay|change|offer|ban|strike|sale|rain|collapse|mistake|remark|toast|draw"
    r"|push|shove|blast|sweep|kick|jolt|bump|swerve|stop|tug|burst|break|slip|throw|swap|mix|up|joke|speech|test|survey"
)


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    yield from _check_span("The cause span", version.cause_span, version.sentence, profile)
    for letter, agent in zip("AB", version.agents, strict=True):
        yield from _check_span(f"The evidence for {agent.role or letter}", agent.evidence, version.sentence, profile)
    if profile != "strict":
        return
    if _evidence_overlaps(version):
        yield _violation("same_evidence", "The two pieces of evidence overlap. Give each person their own.")
    yield from _crossed(version, rules)
    cause = version.cause_span
    if cause and cause in version.sentence and _is_no_event(cause, rules) and not _is_witnessed(cause, version):
        message = f"The cause span, '{cause}', has no event in it. Copy the words that tell what happens."
        yield _violation("no_event", message)


def _check_span(name: str, span: str | None, sentence: str, profile: Profile) -> Iterator[Violation]:
    if span is None:
        return
    if span not in sentence:
        yield _violation("not_exact", f"{name}, '{span}', is not in the sentence. Copy it exactly.")
    elif profile == "strict" and not words(span):
        yield _violation("empty", f"{name} is empty. Copy the words from the sentence.")
    elif profile == "strict" and words(span) == words(sentence):
        yield _violation("whole_sentence", f"{name} is the whole sentence. Copy only the part that shows it.")


def _evidence_overlaps(version: Version) -> bool:
    first, second = (agent.evidence for agent in version.agents)
    if not first or not second:
        return False
    if f" {first} " in f" {second} " or f" {second} " in f" {first} ":
        return True
    return fuzz.ratio(first, second) >= _NEARLY_THE_SAME


def _is_witnessed(span: str, version: Version) -> bool:
    """Tell whether a span follows a verb such as "hears", after which its own verb has no ending."""
    before = words(version.sentence.partition(span)[0])
    return bool(before) and before[-1] in _WITNESSES and any(map(could_be_verb, words(span)[1:]))


def _is_no_event(span: str, rules: Rules) -> bool:
    """Tell whether a span has neither a verb nor a noun for something that happens."""
    tokens = tokenize(span)
    if not words(span) or has_verb(tokens, rules):
        return False
    first = tokens[0]
    # "The blackout" is an event, but "during the blackout" only says when.
    if first.word in _WHERE_AND_WHEN:
        return True
    may_open_with_verb = first.word not in rules.function_words and not first.capitalised and len(tokens) > 2
    if may_open_with_verb:
        return False
    return not _EVENT_NOUN.fullmatch(_head_noun(tokens, rules))


def _head_noun(tokens: Sequence[Token], rules: Rules) -> str:
    """Return the word before the first preposition, or else the last word."""
    for before, token in pairwise(tokens):
        if token.word in rules.people.prepositions:
            return before.word
    return tokens[-1].word


def _crossed(version: Version, rules: Rules) -> Iterator[Violation]:
    """Yield a violation for evidence that tells of the other person, since that inverts the labels."""
    subjects = [_subject_of(agent.evidence, version, rules) for agent in version.agents]
    are_swapped = subjects == [1, 0]
    for person, agent in enumerate(version.agents):
        other_person = 1 - person
        if subjects[person] != other_person:
            continue
        # In "Ben covers her shift", the other person acts, but the outcome is hers.
        if not are_swapped and not _PRONOUNS.isdisjoint(words(agent.evidence or "")):
            continue
        other_role = version.agents[other_person].role
        message = f"The evidence for {agent.role} tells what happens to {other_role}. Give each their own outcome."
        yield _violation("other_person", message)


def _subject_of(evidence: str | None, version: Version, rules: Rules) -> int | None:
    """Return 0 if the evidence is plainly about A, 1 if it is about B, and None otherwise."""
    inside = tokens_in(evidence or "", version.sentence)
    if not inside:
        return None
    start = inside[0]
    named = mentions(version, rules)
    within = [mention for mention in named if mention.end > start and mention.start <= inside[-1]]
    if within:
        names_one_person = len({mention.person for mention in within}) == 1
        opens_evidence = within[0].start <= start + 1
        return within[0].person if names_one_person and opens_evidence else None
    # The evidence names nobody, so it may be the rest of a clause whose subject comes just before it.
    tokens = tokenize(version.sentence)
    for mention in named:
        if opens_clause(tokens, mention.start, rules) and mention.end <= start <= verb_after(tokens, mention.end) + 1:
            return mention.person
    return None


def _violation(code: str, message: str) -> Violation:
    return Violation(validator="spans", code=code, message=message)

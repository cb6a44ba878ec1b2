"""Two people drive the action, and both are in the sentence."""

import re
from collections.abc import Iterator, Sequence

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.mentions import head_phrase, locate
from chiaroscuro.validators.named_people import Name, named_people
from chiaroscuro.validators.pronouns import ambiguous_pronouns
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import Token, tokenize, union, words

_PLACEHOLDER = re.compile(r"\b(?i:agent|person|character)[ _-]?[AB12]\b|\b(?i:agent[ _-]?b|agent_a)\b")
# Bystanders may act: one may bring the event about, and another may help or wrong someone.
MAX_BYSTANDERS = 2


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    sentence = version.sentence
    names = named_people(sentence, version.roles, rules)
    strangers = [name for name in names if not _is_in_a_role(name, version.roles)]
    if profile == "paper":
        named_roles = len(names) - len(strangers)
        yield from _third_people(sentence, strangers, allowed=max(2 - named_roles, 0))
        return

    missing = [role for role in version.roles if locate(role, sentence, rules) is None]
    # A role that is not given, or not in the sentence, may be one of its people under another description.
    unplaced_roles = 2 - len(version.roles) + len(missing)
    yield from _third_people(sentence, strangers, allowed=unplaced_roles)
    for match in _PLACEHOLDER.finditer(sentence):
        message = f"'{match[0]}' is a placeholder. Use the person's name or role."
        yield Violation(validator="references", code="placeholder", message=message, span=match.span())
    for role in missing:
        message = f"The sentence never mentions '{role}'. Both people must be in it."
        yield Violation(validator="references", code="missing_person", message=message)
    yield from ambiguous_pronouns(version, rules)
    bystanders = _acting_bystanders(version, rules)
    if len(bystanders) > MAX_BYSTANDERS + max(unplaced_roles - len(strangers), 0):
        message = f"Too many people act: {', '.join(sorted(bystanders))}. Keep the action to the two who matter."
        yield Violation(validator="references", code="crowded", message=message)


def _is_in_a_role(name: Name, roles: Sequence[str]) -> bool:
    name_words = {token.word for token in name}
    return any(not name_words.isdisjoint(words(role)) for role in roles)


def _third_people(sentence: str, strangers: Sequence[Name], allowed: int) -> Iterator[Violation]:
    for name in strangers[allowed:]:
        start = name[0].start
        end = name[-1].end
        message = f"'{sentence[start:end]}' is a third named person. Drop them, or call them by a role noun."
        yield Violation(validator="references", code="third_person", message=message, span=(start, end))


def _acting_bystanders(version: Version, rules: Rules) -> set[str]:
    """Return the role nouns that act in the sentence, other than those of the two people."""
    tokens = tokenize(version.sentence)
    acting = set()
    for index in range(1, len(tokens) - 1):
        if tokens[index].word in rules.people.role_nouns and _acts(tokens, index, rules):
            acting.add(tokens[index].word)
    for role in version.roles:
        acting.difference_update(head_phrase(role, rules))
    return acting


def _acts(tokens: Sequence[Token], index: int, rules: Rules) -> bool:
    """Tell whether a noun opens a clause and is followed by a verb, as in "and her brother takes"."""
    people = rules.people
    if tokens[index - 1].word not in union(people.articles, people.determiners):
        return False
    if index > 1:
        opener = tokens[index - 2].word
        if opener not in people.connectives and opener not in (",", ";", ":", "as", "after"):
            return False
    verb = tokens[index + 1].word
    return verb in people.auxiliaries or (verb.endswith(("s", "ed")) and verb.isalpha())

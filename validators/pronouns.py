"""No pronoun could mean either of the two people."""

from collections.abc import Iterator, Sequence

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.grammar import opens_clause
from chiaroscuro.validators.mentions import Mention, head_phrase, mentions
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import Token, tokenize, words

PRONOUNS = {"she": "she", "her": "she", "he": "he", "him": "he", "his": "he"}
_NEW_CLAUSE = frozenset({"and", "but", "while", "whereas", "yet", "so", ";"})
_REPORTING = frozenset({"tells", "informs", "reminds", "warns", "assures", "shows", "texts", "asks", "promises"})


def ambiguous_pronouns(version: Version, rules: Rules) -> Iterator[Violation]:
    """Yield a violation for the first pronoun that could mean either person."""
    if len(version.roles) < 2:
        return
    for index, token in enumerate(tokenize(version.sentence)):
        if token.word in PRONOUNS and _is_ambiguous(index, version, rules):
            message = f"'{token.text}' could mean {' or '.join(version.roles)}. Say which, or reword."
            yield Violation(validator="references", code="ambiguous_pronoun", message=message, span=token.span)
            return


def _is_ambiguous(index: int, version: Version, rules: Rules) -> bool:
    tokens = tokenize(version.sentence)
    word = tokens[index].word
    earlier = [mention for mention in mentions(version, rules) if mention.end <= index]
    if len({mention.person for mention in earlier}) < 2:
        return False
    # None stands for a person whose pronoun is not known.
    their_pronouns = {_pronoun_of(role, rules) for role in version.roles}
    if not their_pronouns <= {None, PRONOUNS[word]}:
        return False
    opens_both_outcomes = all(words(agent.evidence or "")[:1] == (word,) for agent in version.agents)
    if opens_both_outcomes and opens_clause(tokens, index, rules):
        return True
    return _stand_level(tokens, index, earlier, rules, both_fit=None not in their_pronouns)


def _stand_level(tokens: Sequence[Token], index: int, earlier: Sequence[Mention], rules: Rules, both_fit: bool) -> bool:
    """Tell whether the two people have an equal claim to a pronoun. Otherwise it means its own clause's subject."""
    nearer = earlier[-1]
    farther = next(mention for mention in reversed(earlier) if mention.person != nearer.person)
    between = [token.word for token in tokens[farther.end : nearer.start]]
    since = [token.word for token in tokens[nearer.end : index]]
    # "Ana and Mia wait, and she…"
    if between in (["and"], ["or"]):
        return rules.people.role_nouns.isdisjoint(since)
    if not both_fit:
        return False
    # "Ana tells Mia that she…"
    if len(between) == 1 and between[0] in _REPORTING and since in ([], ["that"]):
        return True
    # "Ana hands Mia the key, and she…"
    in_one_clause = _NEW_CLAUSE.isdisjoint(between) and not opens_clause(tokens, nearer.start, rules)
    if not in_one_clause or not since or since[0] == "'s" or "who" in since:
        return False
    return since[-1] in _NEW_CLAUSE | {","} and tokens[index].word != "him"


def _pronoun_of(role: str, rules: Rules) -> str | None:
    """Return the pronoun that a name from the pool or a noun such as "sister" takes, or None if it is not known."""
    if role in rules.names:
        return rules.names[role]
    head = head_phrase(role, rules)
    telling = set(head[-1:])
    # The first word counts in "Mrs Lee", but not in "mother's friend".
    if "'s" not in head:
        telling.update(head[:1])
    if telling & rules.people.female:
        return "she"
    if telling & rules.people.male:
        return "he"
    return None

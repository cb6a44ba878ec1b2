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
    tokens = tokenize(version.sentence)
    found = [index for index, token in enumerate(tokens) if token.word in PRONOUNS]
    if not found or len(version.roles) < 2:
        return
    known, named = [_pronoun_of(role, rules) for role in version.roles], mentions(version, rules)
    openings = {words(agent.evidence or "")[:1] for agent in version.agents}
    for index in found:
        token, before = tokens[index], [mention for mention in named if mention.end <= index]
        if len({mention.person for mention in before}) < 2 or {*known} - {None, PRONOUNS[token.word]}:
            continue
        for_both = openings == {(token.word,)} and opens_clause(tokens, index, rules)
        if for_both or _is_loose(tokens, index, before, None not in known, rules):
            message = f"'{token.text}' could mean {' or '.join(version.roles)}. Say which, or reword."
            yield Violation(validator="references", code="ambiguous_pronoun", message=message, span=token[2:])
            return


def _is_loose(tokens: Sequence[Token], index: int, before: Sequence[Mention], both_fit: bool, rules: Rules) -> bool:
    """A pronoun is taken for the subject of its own clause. It is loose where the two people stand level."""
    last = before[-1]
    other = next(mention for mention in reversed(before) if mention.person != last.person)
    between = [token.word for token in tokens[other.end : last.start]]
    since = [token.word for token in tokens[last.end : index]]
    if between in (["and"], ["or"]):
        return not any(word in rules.people.role_nouns for word in since)
    if not both_fit:
        return False
    if len(between) == 1 and between[0] in _REPORTING and since in ([], ["that"]):
        return True
    # "Ana hands Mia the key, and she…"
    in_one_clause = _NEW_CLAUSE.isdisjoint(between) and not opens_clause(tokens, last.start, rules)
    heads_a_clause = bool(since) and since[-1] in _NEW_CLAUSE | {","} and tokens[index].word != "him"
    return in_one_clause and heads_a_clause and since[0] != "'s" and "who" not in since


def _pronoun_of(role: str, rules: Rules) -> str | None:
    head, people = head_phrase(role, rules), rules.people
    own = {*head[-1:], *(() if "'s" in head else head[:1])}
    listed = "she" if own & people.female else "he" if own & people.male else None
    return rules.names.get(role, listed)

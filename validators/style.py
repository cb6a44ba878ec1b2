"""The scene is told in the present tense, and quotes nobody."""

import re
from collections.abc import Iterator, Sequence

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.grammar import opens_clause, tense_of, verb_after
from chiaroscuro.validators.mentions import mentions
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import STRAIGHT_QUOTES, Token, tokenize, union

_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]+"|«[^»]+»|'[^\s'](?:[^']|(?<=\w)'(?=\w))*'(?!\w))""")
_SAYS = re.compile(r"(?i)\b(say|said|shout|yell|whisper|read|repl[iy]|answer|text|writ|wrote|ask|call|mutter)\w*\W*$")


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    if profile == "paper":
        return
    sentence = version.sentence.translate(STRAIGHT_QUOTES)
    for quoted in _QUOTED.finditer(sentence):
        # One word in quotes, or a title, is no speech unless someone says it.
        inner = quoted[0][1:-1].split()
        is_title = all(word[0].isupper() or word in rules.function_words for word in inner)
        if (len(inner) > 1 and not is_title) or _SAYS.search(sentence[max(quoted.start() - 20, 0) : quoted.start()]):
            message = "The sentence quotes speech or writing. Tell what is said, without quotation marks."
            yield Violation(validator="style", code="quoted_speech", message=message, span=quoted.span())
    if span := _past_verb(version, rules):
        message = "The scene is told in the past tense. Tell it in the present."
        yield Violation(validator="style", code="past_tense", message=message, span=span)


def _past_verb(version: Version, rules: Rules) -> tuple[int, int] | None:
    """Background may be past. The scene is, when two clauses are and no person acts in the present."""
    tokens, people = tokenize(version.sentence), rules.people
    if sum(tense_of(token.word, rules) == "past" for token in tokens) < 2:
        return None
    subjects = {start: end for _, start, end in mentions(version, rules)}
    past = []
    for index, token in enumerate(tokens):
        opens = opens_clause(tokens, index, rules)
        if index in subjects or token.word in ("he", "she") or (opens and not version.roles and _is_name(token, rules)):
            end = subjects.get(index, index + 1)
            # In "Ana's cake won", the verb is a word or two further on.
            owns = end < len(tokens) and tokens[end].word == "'s"
            places = range(end + 2, end + 4) if owns else range(first := verb_after(tokens, end), first + 1)
        elif opens and token.word in union(people.articles, people.determiners):
            places = range(index + 2, index + 4)
        else:
            continue
        verb = next((tokens[i] for i in places if i < len(tokens) and tense_of(tokens[i].word, rules)), None)
        is_certain = len(places) == 1 or (verb is not None and verb.word in people.auxiliaries)
        if verb and tense_of(verb.word, rules) == "past":
            past += [verb] * opens
        elif verb and (is_certain or not _before_past(verb, tokens, rules)):
            return None
    return (past[0].start, past[0].end) if len(set(past)) > 1 else None


def _is_name(token: Token, rules: Rules) -> bool:
    return token.capitalised and token.word not in rules.function_words and token.word != "as"


def _before_past(word: Token, tokens: Sequence[Token], rules: Rules) -> bool:
    """In "the exam results came out", what looks like a verb is a plural."""
    return any(tense_of(token.word, rules) == "past" for token in tokens[tokens.index(word) + 1 :][:1])

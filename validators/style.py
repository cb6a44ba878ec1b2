"""The scene is told in the present tense, and quotes nobody."""

import re
from collections.abc import Iterator, Sequence

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.grammar import opens_clause, tense_of, verb_after
from chiaroscuro.validators.mentions import mentions
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import STRAIGHT_QUOTES, Token, tokenize, union, word_at

_QUOTED = re.compile(r"""(?<!\w)(?:"[^"]+"|«[^»]+»|'[^\s'](?:[^']|(?<=\w)'(?=\w))*'(?!\w))""")
_SAYS = re.compile(r"(?i)\b(say|said|shout|yell|whisper|read|repl[iy]|answer|text|writ|wrote|ask|call|mutter)\w*\W*$")


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    if profile == "paper":
        return
    sentence = version.sentence.translate(STRAIGHT_QUOTES)
    for quoted in _QUOTED.finditer(sentence):
        if _is_speech(quoted, sentence, rules):
            message = "The sentence quotes speech or writing. Tell what is said, without quotation marks."
            yield Violation(validator="style", code="quoted_speech", message=message, span=quoted.span())
    if verb := _first_past_verb(version, rules):
        message = "The scene is told in the past tense. Tell it in the present."
        yield Violation(validator="style", code="past_tense", message=message, span=verb.span)


def _is_speech(quoted: re.Match[str], sentence: str, rules: Rules) -> bool:
    """One word in quotes, or a title, is no speech unless someone says it."""
    just_before = sentence[max(quoted.start() - 20, 0) : quoted.start()]
    if _SAYS.search(just_before):
        return True
    quoted_words = quoted[0][1:-1].split()
    is_title = all(word[0].isupper() or word in rules.function_words for word in quoted_words)
    return len(quoted_words) > 1 and not is_title


def _first_past_verb(version: Version, rules: Rules) -> Token | None:
    """Return the first past verb of a scene that is told in the past, or None.

    Background may be past. The scene is, when two clauses are and no person acts in the present.
    """
    tokens = tokenize(version.sentence)
    if sum(1 for token in tokens if tense_of(token.word, rules) == "past") < 2:
        return None
    past_verbs = []
    for index in range(len(tokens)):
        places = _verb_places(index, version, rules)
        if places is None:
            continue
        verb = _first_verb(tokens[places.start : places.stop], rules)
        if verb is None:
            continue
        if tense_of(verb.word, rules) == "past":
            if opens_clause(tokens, index, rules):
                past_verbs.append(verb)
            continue
        is_certain = len(places) == 1 or verb.word in rules.people.auxiliaries
        # In "the exam results came out", what looks like a present verb is a plural.
        next_word = word_at(tokens, tokens.index(verb) + 1)
        if is_certain or tense_of(next_word, rules) != "past":
            return None
    return past_verbs[0] if len(set(past_verbs)) > 1 else None


def _verb_places(index: int, version: Version, rules: Rules) -> range | None:
    """Return where the verb may stand if a subject starts at this token, or None if none does."""
    tokens = tokenize(version.sentence)
    end = _end_of_person(index, version, rules)
    if end is not None:
        # In "Ana's cake won", the verb is a word or two further on.
        if word_at(tokens, end) == "'s":
            return range(end + 2, end + 4)
        place = verb_after(tokens, end)
        return range(place, place + 1)
    opens_noun_phrase = tokens[index].word in union(rules.people.articles, rules.people.determiners)
    if opens_noun_phrase and opens_clause(tokens, index, rules):
        return range(index + 2, index + 4)
    return None


def _end_of_person(index: int, version: Version, rules: Rules) -> int | None:
    """Return where the words for a person end, if they start at this token."""
    for mention in reversed(mentions(version, rules)):
        if mention.start == index:
            return mention.end
    tokens = tokenize(version.sentence)
    if tokens[index].word in ("he", "she"):
        return index + 1
    if not version.roles and opens_clause(tokens, index, rules) and _is_name(tokens[index], rules):
        return index + 1
    return None


def _first_verb(tokens: Sequence[Token], rules: Rules) -> Token | None:
    return next((token for token in tokens if tense_of(token.word, rules)), None)


def _is_name(token: Token, rules: Rules) -> bool:
    return token.capitalised and token.word not in rules.function_words and token.word != "as"

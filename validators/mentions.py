"""Find a role's person in a sentence."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from chiaroscuro.taxonomy.records import Version
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import Token, tokenize, union, word_at

_FIRST_PERSON = ("i", "me", "my")
_SAME_PERSON = [
    {"mom", "mum", "mother"},
    {"dad", "father"},
    {"grandma", "grandmother"},
    {"grandpa", "grandfather"},
    {"neighbor", "neighbour"},
]
# The words by which a sentence may refer to a role.
_Form = tuple[str, ...]


class Mention(NamedTuple):
    """The tokens from `start` up to `end` name person A (0) or person B (1)."""

    person: int
    start: int
    end: int


@lru_cache(maxsize=512)
def head_phrase(role: str, rules: Rules) -> tuple[str, ...]:
    """Return the words of a role that say who it is: "the older sister at the table" gives older, sister."""
    tokens = tokenize(role)
    openers = union(rules.people.articles, rules.people.determiners)
    head: list[str] = []
    for token in tokens:
        if not head and token.word in openers and len(tokens) > 1:
            continue
        if head and not _is_hyphenated(token, role) and _ends_head(token.word, head[-1], rules):
            break
        head.append(token.word)
    return tuple(head)


def _is_hyphenated(token: Token, text: str) -> bool:
    return text[: token.start].endswith("-") or text[token.end :].startswith("-")


def _ends_head(word: str, before: str, rules: Rules) -> bool:
    """Tell whether this word begins what a role says about its person, as "at" or "waiting" does."""
    if word in rules.people.role_nouns:
        return False
    if word in rules.function_words or not word[-1].isalnum():
        return True
    return before in rules.people.role_nouns and word.endswith(("ing", "ed"))


def locate(role: str, sentence: str, rules: Rules) -> tuple[int, int] | None:
    """Return the characters at which the sentence first refers to this role, by the fullest form of it that occurs."""
    tokens = tokenize(sentence)
    form, starts = _fullest_form(role, tokens, rules)
    if not starts:
        return None
    # In "Maya's mother tells Maya", the second one is Maya.
    direct = [start for start in starts if not _leads_to_another(tokens, start + len(form), rules)]
    start = direct[0] if direct else starts[0]
    return tokens[start].start, tokens[start + len(form) - 1].end


def mentions(version: Version, rules: Rules) -> list[Mention]:
    """Return every place where the sentence names one of the two people, in order and with its article."""
    return _mentions(version.sentence, tuple(agent.role or "" for agent in version.agents), rules)


@lru_cache(maxsize=64)
def _mentions(sentence: str, roles: tuple[str, ...], rules: Rules) -> list[Mention]:
    tokens = tokenize(sentence)
    named = []
    for person, role in enumerate(roles):
        form, starts = _fullest_form(role, tokens, rules)
        for start in starts:
            end = start + len(form)
            if _leads_to_another(tokens, end, rules):
                continue
            has_article = word_at(tokens, start - 1) in rules.people.articles
            named.append(Mention(person, start - 1 if has_article else start, end))
    return sorted(named, key=lambda mention: mention.start)


def first_mentioned(version: Version, rules: Rules) -> int | None:
    """Return 0 if A comes first in the sentence, 1 if B does, and None if that cannot be told."""
    place_a, place_b = (locate(agent.role or "", version.sentence, rules) for agent in version.agents)
    if place_a is None or place_b is None:
        return None
    start_a, _ = place_a
    start_b, _ = place_b
    if start_a == start_b:
        return None
    return 0 if start_a < start_b else 1


def _fullest_form(role: str, tokens: Sequence[Token], rules: Rules) -> tuple[_Form, list[int]]:
    """Return the fullest form of a role that occurs, and where it starts each time. Both are empty if none does."""
    for form in _forms(role, rules):
        if starts := _occurrences(form, tokens):
            return form, starts
    return (), []


def _forms(role: str, rules: Rules) -> Iterator[_Form]:
    """Yield the ways to refer to a role, the fullest first."""
    tokens = tokenize(role)
    if not tokens:
        return
    yield tuple(token.word for token in tokens)
    head = head_phrase(role, rules)
    for index, word in enumerate(head):
        if word != "'s":
            yield head[index:]
    for word in _stand_ins(tokens, head, rules):
        yield (word,)


def _stand_ins(role: Sequence[Token], head: _Form, rules: Rules) -> list[str]:
    """Return the single words that can stand for a role: a name in it, a synonym, or "I" for the narrator."""
    stand_ins = []
    # "Maya" does not stand for "Maya's mother".
    if "'s" not in head:
        no_names = union(rules.function_words, rules.people.titles)
        stand_ins += [token.word for token in role if token.capitalised and token.word not in no_names]
    for synonyms in _SAME_PERSON:
        if head and head[-1] in synonyms:
            stand_ins += sorted(synonyms)
    if head in (("i",), ("me",), ("narrator",), ("speaker",)):
        stand_ins += _FIRST_PERSON
    return stand_ins


def _occurrences(form: _Form, tokens: Sequence[Token]) -> list[int]:
    starts = [index for index, token in enumerate(tokens) if token.word == form[0]]
    return [start for start in starts if _words_of(tokens[start : start + len(form)]) == form]


def _words_of(tokens: Sequence[Token]) -> _Form:
    return tuple(token.word for token in tokens)


def _leads_to_another(tokens: Sequence[Token], end: int, rules: Rules) -> bool:
    """Tell whether the words that end here only introduce someone else, as in "Maya's mother"."""
    return word_at(tokens, end) == "'s" and word_at(tokens, end + 1) in rules.people.role_nouns

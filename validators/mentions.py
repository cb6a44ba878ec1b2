"""Find a role's person in a sentence."""

from collections.abc import Iterator, Sequence
from functools import lru_cache
from typing import NamedTuple

from chiaroscuro.taxonomy.records import Version
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import Token, tokenize, union

_FIRST_PERSON = ("i", "me", "my")
_SAME_PERSON = [
    {"mom", "mum", "mother"},
    {"dad", "father"},
    {"grandma", "grandmother"},
    {"grandpa", "grandfather"},
    {"neighbor", "neighbour"},
]


@lru_cache(maxsize=512)
def head_phrase(role: str, rules: Rules) -> tuple[str, ...]:
    """The words that say who it is: "the older sister at the table" gives older, sister."""
    people, tokens = rules.people, tokenize(role)
    head: list[str] = []
    for index, token in enumerate(tokens):
        word = token.word
        hyphenated = role[token.end : token.end + 1] == "-" or (index > 0 and role[token.start - 1] == "-")
        if not head and word in union(people.articles, people.determiners) and len(tokens) > 1:
            continue
        ends = word in rules.function_words or not word[-1].isalnum()
        participle = bool(head) and head[-1] in people.role_nouns and word.endswith(("ing", "ed"))
        if head and not hyphenated and (ends or participle) and word not in people.role_nouns:
            break
        head.append(word)
    return tuple(head)


def locate(role: str, sentence: str, rules: Rules) -> tuple[int, int] | None:
    """Where the sentence first refers to this role, by the fullest form of it that occurs."""
    tokens = tokenize(sentence)
    for form in _forms(role, rules):
        found = _occurrences(form, tokens)
        if found:
            # In "Maya's mother tells Maya", the second one is Maya.
            start = next((i for i in found if not _leads_to_another(tokens, i + len(form), rules)), found[0])
            return tokens[start].start, tokens[start + len(form) - 1].end
    return None


class Mention(NamedTuple):
    """Person 0 or 1, from one token up to another."""

    person: int
    start: int
    end: int


def mentions(version: Version, rules: Rules) -> list[Mention]:
    """Every place where the sentence names one of the two, in order."""
    return _mentions(version.sentence, tuple(agent.role or "" for agent in version.agents), rules)


@lru_cache(maxsize=64)
def _mentions(sentence: str, roles: tuple[str, ...], rules: Rules) -> list[Mention]:
    tokens, found = tokenize(sentence), []
    for person, role in enumerate(roles):
        form = next((form for form in _forms(role, rules) if _occurrences(form, tokens)), None)
        for start in _occurrences(form, tokens) if form else ():
            end = start + len(form or ())
            if not _leads_to_another(tokens, end, rules):
                has_article = start and tokens[start - 1].word in rules.people.articles
                found.append(Mention(person, start - bool(has_article), end))
    return sorted(found, key=lambda mention: mention.start)


def first_mentioned(version: Version, rules: Rules) -> int | None:
    """0 if A comes first in the sentence, 1 if B does, and None if that cannot be told."""
    a, b = (locate(agent.role or "", version.sentence, rules) for agent in version.agents)
    return None if a is None or b is None or a[0] == b[0] else int(b[0] < a[0])


def _forms(role: str, rules: Rules) -> Iterator[tuple[str, ...]]:
    tokens = tokenize(role)
    if not tokens:
        return
    yield tuple(token.word for token in tokens)
    head = head_phrase(role, rules)
    yield from (head[i:] for i in range(len(head)) if head[i] != "'s")
    if "'s" not in head:
        names = (t for t in tokens if t.capitalised and t.word not in union(rules.function_words, rules.people.titles))
        yield from ((name.word,) for name in names)
    for same in _SAME_PERSON:
        if head and head[-1] in same:
            yield from ((word,) for word in sorted(same))
    if head in (("i",), ("me",), ("narrator",), ("speaker",)):
        yield from ((word,) for word in _FIRST_PERSON)


def _occurrences(form: tuple[str, ...], tokens: Sequence[Token]) -> list[int]:
    starts = [i for i, token in enumerate(tokens) if token.word == form[0]]
    return [i for i in starts if tuple(token.word for token in tokens[i : i + len(form)]) == form]


def _leads_to_another(tokens: Sequence[Token], index: int, rules: Rules) -> bool:
    following = [token.word for token in tokens[index : index + 2]]
    return len(following) == 2 and following[0] == "'s" and following[1] in rules.people.role_nouns

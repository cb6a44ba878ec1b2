"""Just enough grammar to find verbs and clauses, with no trained model."""

from collections.abc import Sequence
from functools import lru_cache
from typing import Literal

from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import Token, dictionary, union, word_at

Tense = Literal["past", "present"]

_PRESENT = frozenset({"is", "are", "has", "have", "does", "can", "cannot", "can't", "will", "won't", "may", "must"})
_CLAUSE_OPENERS = frozenset({",", ";", ":", "—", "–", "as", "after", "before", "until", "then"})
_RELATIVES = frozenset({"who", "whom", "whose", "which", "where"})
_PLURAL_SUBJECTS = frozenset({"they", "people", "children", "police", "staff", "crew"})


@lru_cache(maxsize=50_000)
def could_be_verb(word: str) -> bool:
    """Tell whether the dictionary has an -ing form of this word, or of the word without its ending."""
    stems = {word.removesuffix(ending) for ending in ("", "s", "es", "ed", "ing")}
    if word.endswith(("ies", "ied")):
        stems.add(word[:-3] + "y")
    for stem in stems - {""}:
        spellings = (stem, stem.removesuffix("e"), stem + stem[-1])
        if any(f"{spelling}ing" in dictionary() for spelling in spellings):
            return True
    return False


def tense_of(word: str, rules: Rules) -> Tense | None:
    """Return the tense of a word that stands right after its subject, or None if it does not look like a verb."""
    if word in rules.people.past_forms:
        return "past"
    if word.endswith("ed") and not word.endswith("eed") and len(word) > 4:
        return "past"
    if word in _PRESENT:
        return "present"
    if not word.endswith("s") or word.endswith("ss"):
        return None
    if word in rules.function_words or word in ("'s", "always"):
        return None
    return "present"


def has_verb(tokens: Sequence[Token], rules: Rules) -> bool:
    return any(_is_verb(token.word, word_at(tokens, index - 1), rules) for index, token in enumerate(tokens))


def _is_verb(word: str, before: str, rules: Rules) -> bool:
    """Judge a word by its form and by the word before it, which is empty at the start."""
    if word in rules.people.auxiliaries or word in _PRESENT:
        return True
    if word.endswith("ing") and before in ("", "by", "after", "from"):
        return True
    if word in rules.function_words:
        return False
    if before == "to" and could_be_verb(word):
        return True
    if _announces_noun(before, rules):
        return False
    is_inflected = tense_of(word, rules) is not None or word.endswith("ing")
    if is_inflected and before:
        return True
    return (is_inflected or _may_take_bare_verb(before, rules)) and could_be_verb(word)


def _announces_noun(word: str, rules: Rules) -> bool:
    if word == "'s":
        return True
    if word in ("that", "one"):
        return False
    people = rules.people
    return word in union(people.articles, people.determiners, people.prepositions, people.attributive)


def _may_take_bare_verb(subject: str, rules: Rules) -> bool:
    """A verb without an ending follows a plural ("they leave"), or a person after a verb ("sees the baker leave")."""
    is_plural = subject.endswith(("s", "men")) or subject in _PLURAL_SUBJECTS
    is_person = subject in rules.people.role_nouns or subject.endswith(("er", "or", "ist"))
    return is_plural or is_person


def opens_clause(tokens: Sequence[Token], index: int, rules: Rules) -> bool:
    """Tell whether a clause, other than a relative one, may start at this token."""
    if index == 0:
        return True
    before = tokens[index - 1].word
    return before in union(rules.people.connectives, _CLAUSE_OPENERS) and before not in _RELATIVES


def verb_after(tokens: Sequence[Token], index: int) -> int:
    """Return where the verb of a subject that ends here would stand: past an aside in commas, and past adverbs."""
    if word_at(tokens, index) == ",":
        index += 1
        while index < len(tokens) and tokens[index].word != ",":
            index += 1
        index = min(index + 1, len(tokens))
    while _is_adverb(word_at(tokens, index)):
        index += 1
    return index


def _is_adverb(word: str) -> bool:
    return word.endswith("ly") or word in ("now", "still", "never")

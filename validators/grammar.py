"""Just enough grammar to find verbs and clauses, with no trained model."""

from collections.abc import Sequence
from functools import lru_cache

from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import Token, dictionary, union

_PRESENT = frozenset({"is", "are", "has", "have", "does", "can", "cannot", "can't", "will", "won't", "may", "must"})
_CLAUSE_OPENERS = frozenset({",", ";", ":", "—", "–", "as", "after", "before", "until", "then"})
_RELATIVES = frozenset({"who", "whom", "whose", "which", "where"})


@lru_cache(maxsize=50_000)
def could_be_verb(word: str) -> bool:
    """Whether the dictionary has an -ing form of it, with or without an ending."""
    stems = {word, word.removesuffix("s"), word.removesuffix("es"), word.removesuffix("ed"), word.removesuffix("ing")}
    stems |= {word[:-3] + "y"} if word.endswith(("ies", "ied")) else set()
    forms = (form for stem in stems if stem for form in (stem, stem.removesuffix("e"), stem + stem[-1]))
    return any(f"{form}ing" in dictionary() for form in forms)


def tense_of(word: str, rules: Rules) -> str | None:
    """Of a word that stands right after its subject."""
    if word in rules.people.past_forms or (word.endswith("ed") and not word.endswith("eed") and len(word) > 4):
        return "past"
    third_person = (
        word.endswith("s")
        and not word.endswith("ss")
        and word not in rules.function_words
        and word not in ("'s", "always")
    )
    return "present" if word in _PRESENT or third_person else None


def has_verb(tokens: Sequence[Token], rules: Rules) -> bool:
    """A word that follows an article or a preposition is a noun, unless it ends in -ing."""
    people = rules.people
    before_nouns = union(people.articles, people.determiners, people.prepositions, people.attributive)
    helpers = union(people.auxiliaries, _PRESENT)
    for before, token in zip(["", *(token.word for token in tokens)], tokens, strict=False):
        word = token.word
        if word in helpers or (word.endswith("ing") and before in ("", "by", "after", "from")):
            return True
        if before == "to" and word not in rules.function_words and could_be_verb(word):
            return True
        if before == "'s" or (before in before_nouns and before not in ("that", "one")) or word in rules.function_words:
            continue
        inflected = tense_of(word, rules) or word.endswith("ing")
        # A bare form needs a plural subject, or a verb such as "sees" before its subject.
        plural = before.endswith(("s", "men")) or before in ("they", "people", "children", "police", "staff", "crew")
        may_be_bare = plural or before in people.role_nouns or before.endswith(("er", "or", "ist"))
        if (inflected and (before or could_be_verb(word))) or (may_be_bare and could_be_verb(word)):
            return True
    return False


def opens_clause(tokens: Sequence[Token], index: int, rules: Rules) -> bool:
    """Whether a clause that is no relative one may start here."""
    before = tokens[index - 1].word if index else ","
    return before in union(rules.people.connectives, _CLAUSE_OPENERS) and before not in _RELATIVES


def verb_after(tokens: Sequence[Token], index: int) -> int:
    """Where the verb of a subject that ends here would stand: past an aside in commas, and past adverbs."""
    if index < len(tokens) and tokens[index].word == ",":
        index = next((i + 1 for i in range(index + 1, len(tokens)) if tokens[i].word == ","), len(tokens))
    while index < len(tokens) and (
        tokens[index].word.endswith("ly") or tokens[index].word in ("now", "still", "never")
    ):
        index += 1
    return index

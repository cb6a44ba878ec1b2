"""Find the words of a text that give a feeling away."""

import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from functools import lru_cache
from typing import NamedTuple

from rapidfuzz import process
from rapidfuzz.distance import OSA

from chiaroscuro.taxonomy.lexicon import Lexicon
from chiaroscuro.validators.patterns import PatternSet, all_forms, expand
from chiaroscuro.validators.text import STRAIGHT_QUOTES, Token, american_spellings, dictionary, tokenize, word_at

# Shorter words have too many real neighbours for a slip to be told from another word.
SHORTEST_MISSPELT = 5


class Hit(NamedTuple):
    """A fault's code, and its place in characters."""

    code: str
    start: int
    end: int


class _Candidate(NamedTuple):
    """A match that may yet be innocent, and its place in tokens."""

    code: str
    start: int
    end: int


class AffectFinder:
    def __init__(self, lexicon: Lexicon, add: Iterable[str] = (), allow: Iterable[str] = ()) -> None:
        feelings = all_forms(lexicon.feelings, lexicon)
        behaviour = all_forms(lexicon.behaviour, lexicon)
        self.words = feelings | behaviour | {term.lower() for term in add}
        self._patterns = {
            "affect_word": PatternSet(["|".join(feelings), *map(_user_pattern, add)], lexicon),
            "idiom": PatternSet(lexicon.idioms, lexicon),
            "bodily_cue": PatternSet(["|".join(behaviour), *lexicon.body], lexicon),
        }
        self._innocent = PatternSet([*lexicon.innocent, *map(_user_pattern, allow)], lexicon)
        self._names = lexicon.names
        self._feeling_before = expand(lexicon.feeling_before, lexicon)
        self._feeling_after = expand(lexicon.feeling_after, lexicon)
        self._by_initial: dict[str, list[str]] = defaultdict(list)
        for word in sorted(feelings):
            if len(word) >= SHORTEST_MISSPELT:
                self._by_initial[word[0]].append(word)
        self._misspelt = lru_cache(maxsize=50_000)(self._is_misspelt)

    def find(self, text: str, roles: Sequence[str] = ()) -> list[Hit]:
        """Return what gives a feeling away, from left to right. Of matches that overlap, the first and longest wins."""
        tokens = tokenize(text)
        candidates = self._candidates(tokens)
        if not candidates:
            return []
        innocent = list(self._innocent.find(tokens))
        hits: list[Hit] = []
        for code, start, end in sorted(candidates, key=lambda candidate: (candidate.start, -candidate.end)):
            if any(first <= start and end <= last for first, last in innocent):
                continue
            if end - start == 1 and self._is_name(tokens, start, roles):
                continue
            if hits and tokens[start].start < hits[-1].end:
                continue
            hits.append(Hit(code, tokens[start].start, tokens[end - 1].end))
        return hits

    def _candidates(self, tokens: Sequence[Token]) -> list[_Candidate]:
        candidates = []
        for code, patterns in self._patterns.items():
            for start, end in patterns.find(tokens):
                candidates.append(_Candidate(code, start, end))
        for index, token in enumerate(tokens):
            if self._misspelt(token.word) and not token.text.istitle():
                candidates.append(_Candidate("misspelt", index, index + 1))
        return candidates

    def _is_name(self, tokens: Sequence[Token], index: int, roles: Sequence[str]) -> bool:
        """Tell whether a word such as "Joy" is a person's name here, and not a feeling."""
        name = tokens[index].text
        if name not in self._names:
            return False
        if any(name in role.split() for role in roles):
            return True
        if word_at(tokens, index - 1) in self._feeling_before or word_at(tokens, index + 1) in self._feeling_after:
            return False
        every_word_capitalised = len(tokens) > 4 and not any(token.text[0].islower() for token in tokens)
        return not every_word_capitalised

    def _is_misspelt(self, word: str) -> bool:
        """Tell whether this is no English word, but a slip or two away from one for a feeling."""
        if len(word) < SHORTEST_MISSPELT - 1 or word in self.words or not word.isalpha():
            return False
        most_slips = 2 if len(word) >= 8 else 1
        near = process.extract(word, self._by_initial.get(word[0], []), scorer=OSA.distance, score_cutoff=most_slips)
        if not near or word in dictionary():
            return False
        spellings = american_spellings(word)
        if spellings and self.words.isdisjoint(spellings):
            return False  # "prise" is a word of its own, but "demoralised" names a feeling.
        return any(term in dictionary() for term, _, _ in near)


def _user_pattern(term: str) -> str:
    """Return a user's term as a pattern. A single word stands for its inflections too."""
    term = term.translate(STRAIGHT_QUOTES).lower().replace("-", " ")
    term = re.sub(r"(?<=\w)'s\b", " 's", term)
    return f"{term}~|{term}ly" if term.isalpha() else term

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
from chiaroscuro.validators.text import STRAIGHT_QUOTES, Token, dictionary, tokenize

# Shorter words have too many real neighbours for a slip to be told from another word.
SHORTEST_MISSPELT = 5


class Hit(NamedTuple):
    code: str
    start: int
    end: int


class AffectFinder:
    def __init__(self, lexicon: Lexicon, add: Iterable[str] = (), allow: Iterable[str] = ()) -> None:
        feelings, behaviour = all_forms(lexicon.feelings, lexicon), all_forms(lexicon.behaviour, lexicon)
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
        tokens = tokenize(text)
        ranges = [(code, *found) for code, patterns in self._patterns.items() for found in patterns.find(tokens)]
        ranges += [
            ("misspelt", i, i + 1)
            for i, token in enumerate(tokens)
            if self._misspelt(token.word) and not token.text.istitle()
        ]
        if not ranges:
            return []
        innocent = list(self._innocent.find(tokens))
        hits: list[Hit] = []
        for code, start, end in sorted(ranges, key=lambda found: (found[1], -found[2])):
            excused = any(first <= start and end <= last for first, last in innocent)
            if excused or (end - start == 1 and self._is_name(tokens, start, roles)):
                continue
            if not hits or tokens[start].start >= hits[-1].end:
                hits.append(Hit(code, tokens[start].start, tokens[end - 1].end))
        return hits

    def _is_name(self, tokens: Sequence[Token], index: int, roles: Sequence[str]) -> bool:
        name = tokens[index].text
        if name not in self._names:
            return False
        if any(name in role.split() for role in roles):
            return True
        before = tokens[index - 1].word if index else ""
        after = tokens[index + 1].word if index + 1 < len(tokens) else ""
        every_word_capitalised = len(tokens) > 4 and not any(token.text[0].islower() for token in tokens)
        return not (before in self._feeling_before or after in self._feeling_after or every_word_capitalised)

    def _is_misspelt(self, word: str) -> bool:
        if len(word) < SHORTEST_MISSPELT - 1 or word in self.words or not word.isalpha():
            return False
        near = process.extract(
            word, self._by_initial.get(word[0], []), scorer=OSA.distance, score_cutoff=2 if len(word) >= 8 else 1
        )
        return bool(near) and word not in dictionary() and any(term in dictionary() for term, _, _ in near)


def _user_pattern(term: str) -> str:
    """A user's single word stands for its inflections too; a phrase is a pattern."""
    term = re.sub(r"(?<=\w)'s\b", " 's", term.translate(STRAIGHT_QUOTES).lower().replace("-", " "))
    return f"{term}~|{term}ly" if term.isalpha() else term

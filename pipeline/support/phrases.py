"""Find which groups of phrases occur in a text, quickly enough for whole dumps."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

_WORD = re.compile(r"\w+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


def _spaced(words: Sequence[str]) -> str:
    """Join words with a space on both sides of each, so that a search matches only whole words."""
    return f" {' '.join(words)} "


class _IndexedPhrase(NamedTuple):
    group: str
    words: set[str]
    spaced: str


class Phrases:
    def __init__(self, groups: Mapping[str, Iterable[str]]) -> None:
        self._groups = list(groups)
        # A phrase is looked for only in a text that holds its longest word.
        self._by_longest_word: dict[str, list[_IndexedPhrase]] = defaultdict(list)
        for group, phrases in groups.items():
            for phrase in phrases:
                words = words_of(phrase)
                if words:
                    longest = max(words, key=len)
                    self._by_longest_word[longest].append(_IndexedPhrase(group, set(words), _spaced(words)))

    def groups_in(self, words: Sequence[str]) -> list[str]:
        """Return the names of the groups that have a phrase in these words, in the order that they were given."""
        present = set(words)
        text = _spaced(words)
        matched = set()
        for word in present.intersection(self._by_longest_word):
            for phrase in self._by_longest_word[word]:
                if phrase.words <= present and phrase.spaced in text:
                    matched.add(phrase.group)
        return [group for group in self._groups if group in matched]

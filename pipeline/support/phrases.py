"""Find which groups of phrases occur in a text, quickly enough for whole dumps."""

import re
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

_WORD = re.compile(r"\w+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


class Phrases:
    def __init__(self, groups: Mapping[str, Iterable[str]]) -> None:
        # A phrase is looked for only in a text that holds its longest word.
        self._names, self._by_word = list(groups), defaultdict[str, list[tuple[str, set[str], str]]](list)
        for name, phrases in groups.items():
            for words in filter(None, map(words_of, phrases)):
                self._by_word[max(words, key=len)].append((name, set(words), f" {' '.join(words)} "))

    def groups_in(self, words: Sequence[str]) -> list[str]:
        present, text = set(words), f" {' '.join(words)} "
        candidates = (one for word in present.intersection(self._by_word) for one in self._by_word[word])
        found = {name for name, needed, phrase in candidates if needed <= present and phrase in text}
        return [name for name in self._names if name in found]

"""Find which groups of phrases occur in a text, quickly enough for whole dumps."""

import re
from collections.abc import Iterable, Mapping, Sequence

_WORD = re.compile(r"\w+")


def words_of(text: str) -> list[str]:
    return _WORD.findall(text.lower())


class Phrases:
    def __init__(self, groups: Mapping[str, Iterable[str]]) -> None:
        self._groups = {
            name: [(set(words), f" {' '.join(words)} ") for phrase in phrases if (words := words_of(phrase))]
            for name, phrases in groups.items()
        }

    def groups_in(self, words: Sequence[str]) -> list[str]:
        present, text = set(words), f" {' '.join(words)} "
        return [name for name, own in self._groups.items() if any(w <= present and p in text for w, p in own)]

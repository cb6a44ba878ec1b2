"""The lexicon's pattern notation, compiled for spaCy's matcher."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import cache, cached_property
from typing import TYPE_CHECKING, Any

from chiaroscuro.taxonomy.lexicon import Lexicon, Terms
from chiaroscuro.validators.text import Token

if TYPE_CHECKING:
    from spacy.matcher import Matcher
    from spacy.vocab import Vocab

GAP = "..."
_GAP_TOKEN = {"ORTH": {"NOT_IN": [*",.;:!?", "and", "but", "while", "when"]}, "OP": "{,3}"}


def plural(word: str) -> str:
    if re.search(r"[^aeiou]y$", word):
        return word[:-1] + "ies"
    return word + ("es" if re.search(r"(s|x|z|ch|sh|o)$", word) else "s")


def _suffixed(word: str, suffix: str) -> set[str]:
    if word.endswith("e"):
        return {"dying" if (word, suffix) == ("die", "ing") else word[:-1] + suffix}
    if re.search(r"[^aeiou]y$", word) and suffix != "ing":
        return {word[:-1] + "i" + suffix}
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", word):
        return {word + word[-1] + suffix}
    # Stress decides whether a longer word doubles its last letter, and spelling does not show stress.
    return {word + suffix, word + word[-1] + suffix} if re.search(r"[^aeiou][aeiou][lrt]$", word) else {word + suffix}


def _adverb(word: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "i", re.sub(r"ic$", "ical", re.sub(r"(?<=b)le$", "", word))) + "ly"


def verb_forms(verb: str, lexicon: Lexicon) -> set[str]:
    return {verb, plural(verb), *_suffixed(verb, "ed"), *_suffixed(verb, "ing"), *lexicon.irregular.get(verb, ())}


def all_forms(terms: Terms, lexicon: Lexicon) -> frozenset[str]:
    forms = {*terms.exact, *terms.nouns, *map(plural, terms.nouns)}
    for verb in terms.verbs:
        inflected = verb_forms(verb, lexicon)
        forms |= inflected | {form + "ly" for form in inflected if form.endswith(("ed", "ing"))}
    for adjective in terms.adjectives:
        noun = re.sub(r"(?<=[^aeiou])y$", "i", adjective) + "ness"
        forms |= {adjective, noun, _adverb(adjective), *_suffixed(adjective, "er"), *_suffixed(adjective, "est")}
    return frozenset(forms)


def expand(choices: Iterable[str], lexicon: Lexicon) -> frozenset[str]:
    found: set[str] = set()
    for choice in choices:
        if choice.startswith("$"):
            found |= expand(lexicon.classes.get(choice[1:], ()), lexicon)
        else:
            found |= verb_forms(choice[:-1], lexicon) if choice.endswith("~") else {choice}
    return frozenset(found)


class Pattern:
    def __init__(self, notation: str, lexicon: Lexicon) -> None:
        self.required: list[frozenset[str]] = []
        self._tokens: list[dict[str, Any]] = []
        for part in notation.split():
            if part == GAP:
                self._tokens.append(_GAP_TOKEN)
                continue
            choices = expand(part.replace("?", "").split("|"), lexicon)
            self._tokens.append({"ORTH": {"IN": list(choices)}} | ({"OP": "?"} if "?" in part else {}))
            if "?" not in part:
                self.required.append(choices)

    @cached_property
    def matcher(self) -> "Matcher":
        from spacy.matcher import Matcher

        matcher = Matcher(_vocab(), validate=False)
        matcher.add("match", [self._tokens])
        return matcher


class PatternSet:
    """Many patterns. spaCy's matcher is slow with hundreds, so each runs only where all its words occur."""

    def __init__(self, notations: Iterable[str], lexicon: Lexicon) -> None:
        self._by_word: dict[str, list[Pattern]] = defaultdict(list)
        for notation in notations:
            pattern = Pattern(notation, lexicon)
            # The part whose shortest word is longest is likely the rarest.
            for word in max(pattern.required, key=lambda part: min(map(len, part), default=0), default=()):
                self._by_word[word].append(pattern)

    def find(self, tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
        """The ranges of tokens that match."""
        present = {token.word for token in tokens}
        possible = {pattern for word in present & self._by_word.keys() for pattern in self._by_word[word]}
        candidates = [p for p in possible if not any(part.isdisjoint(present) for part in p.required)]
        if not candidates:
            return
        from spacy.tokens import Doc

        doc = Doc(_vocab(), words=[token.word for token in tokens])
        for pattern in candidates:
            yield from ((start, end) for _, start, end in pattern.matcher(doc))


@cache
def _vocab() -> "Vocab":
    from spacy.vocab import Vocab

    return Vocab()

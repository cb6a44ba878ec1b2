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
    """Return the ways in which a word may be spelt with an ending such as -ed or -ing."""
    if word == "die" and suffix == "ing":
        return {"dying"}
    if word.endswith("e"):
        return {word[:-1] + suffix}
    if re.search(r"[^aeiou]y$", word) and suffix != "ing":
        return {word[:-1] + "i" + suffix}
    if re.fullmatch(r"[^aeiou]*[aeiou][^aeiouwxy]", word):
        return {word + word[-1] + suffix}
    # Stress decides whether a longer word doubles its last letter, and spelling does not show stress.
    if re.search(r"[^aeiou][aeiou][lrt]$", word):
        return {word + suffix, word + word[-1] + suffix}
    return {word + suffix}


def _y_to_i(word: str) -> str:
    return re.sub(r"(?<=[^aeiou])y$", "i", word)


def _adverb(adjective: str) -> str:
    stem = re.sub(r"(?<=b)le$", "", adjective)  # miserably
    stem = re.sub(r"ic$", "ical", stem)  # frantically
    return _y_to_i(stem) + "ly"


def verb_forms(verb: str, lexicon: Lexicon) -> set[str]:
    return {verb, plural(verb), *_suffixed(verb, "ed"), *_suffixed(verb, "ing"), *lexicon.irregular.get(verb, ())}


def all_forms(terms: Terms, lexicon: Lexicon) -> frozenset[str]:
    forms = {*terms.exact, *terms.nouns, *map(plural, terms.nouns)}
    for verb in terms.verbs:
        inflected = verb_forms(verb, lexicon)
        forms |= inflected | {form + "ly" for form in inflected if form.endswith(("ed", "ing"))}
    for adjective in terms.adjectives:
        noun = _y_to_i(adjective) + "ness"
        forms |= {adjective, noun, _adverb(adjective), *_suffixed(adjective, "er"), *_suffixed(adjective, "est")}
    return frozenset(forms)


def expand(choices: Iterable[str], lexicon: Lexicon) -> frozenset[str]:
    """Return the words that these choices stand for. `$name` is a class of words, and `verb~` is all its forms."""
    expanded: set[str] = set()
    for choice in choices:
        if choice.startswith("$"):
            expanded |= expand(lexicon.classes.get(choice[1:], ()), lexicon)
        elif choice.endswith("~"):
            expanded |= verb_forms(choice[:-1], lexicon)
        else:
            expanded.add(choice)
    return frozenset(expanded)


class Pattern:
    """A row of parts. In each, `|` parts the choices and `?` makes it optional. `...` is up to three words."""

    def __init__(self, notation: str, lexicon: Lexicon) -> None:
        self.required: list[frozenset[str]] = []
        self._tokens: list[dict[str, Any]] = []
        for part in notation.split():
            if part == GAP:
                self._tokens.append(_GAP_TOKEN)
                continue
            choices = expand(part.replace("?", "").split("|"), lexicon)
            token: dict[str, Any] = {"ORTH": {"IN": list(choices)}}
            if "?" in part:
                token["OP"] = "?"
            else:
                self.required.append(choices)
            self._tokens.append(token)

    @property
    def rarest_part(self) -> frozenset[str]:
        """The required part whose shortest word is longest, which is likely the rarest."""
        return max(self.required, key=lambda part: min(map(len, part), default=0), default=frozenset())

    def could_match(self, present: set[str]) -> bool:
        return not any(part.isdisjoint(present) for part in self.required)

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
            for word in pattern.rarest_part:
                self._by_word[word].append(pattern)

    def find(self, tokens: Sequence[Token]) -> Iterator[tuple[int, int]]:
        """Yield the start and the end of each range of tokens that matches."""
        present = {token.word for token in tokens}
        possible: set[Pattern] = set()
        for word in present & self._by_word.keys():
            possible.update(self._by_word[word])
        candidates = [pattern for pattern in possible if pattern.could_match(present)]
        if not candidates:
            return
        from spacy.tokens import Doc

        doc = Doc(_vocab(), words=[token.word for token in tokens])
        for pattern in candidates:
            for _, start, end in pattern.matcher(doc):
                yield start, end


@cache
def _vocab() -> "Vocab":
    from spacy.vocab import Vocab

    return Vocab()

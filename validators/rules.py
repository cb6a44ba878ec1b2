"""All that the validators need to know besides the version."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.lexicon import Lexicon, People
from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.affect import AffectFinder

# `paper` is the CHIARO paper's rules and no more. `strict` is ours.
Profile = Literal["paper", "strict"]
CustomValidator = Callable[[Version], Iterable[Violation]]


@dataclass(frozen=True, eq=False)
class Rules:
    taxonomy: Taxonomy
    lexicon: Lexicon
    people: People
    # Each given name in the pool, with its pronoun.
    names: dict[str, str]
    add_terms: tuple[str, ...] = ()
    allow_terms: tuple[str, ...] = ()
    # Whether a word from the NRC lexicon is a violation, and not only advice.
    nrc_gate: bool = False
    custom: tuple[CustomValidator, ...] = ()

    @cached_property
    def affect(self) -> AffectFinder:
        # A taxonomy's own labels give themselves away, whether or not the lexicon knows them.
        labels = []
        for name, emotion in self.taxonomy.emotions.items():
            labels += [word.replace("_", " ") for word in (name, *emotion.forms)]
        return AffectFinder(self.lexicon, (*self.add_terms, *labels), self.allow_terms)

    @cached_property
    def function_words(self) -> frozenset[str]:
        people = self.people
        return people.articles | people.determiners | people.prepositions | people.connectives | people.auxiliaries

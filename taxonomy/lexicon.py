"""Word lists: what gives a feeling away, and what marks a person."""

from pathlib import Path
from typing import Annotated, Self

from pydantic import BeforeValidator, RootModel, model_validator

from chiaroscuro.taxonomy.records import Record
from chiaroscuro.taxonomy.yaml_file import load_yaml

LEXICON_FILE = Path(__file__).with_name("lexicon.yaml")
PEOPLE_FILE = Path(__file__).with_name("people.yaml")


def _split_if_text(value: object) -> object:
    return value.split() if isinstance(value, str) else value


# A YAML list, or a block of words with spaces between them.
Words = Annotated[frozenset[str], BeforeValidator(_split_if_text)]


class PaperTerms(Record):
    terms: tuple[str, ...] = ()
    by_emotion: dict[str, tuple[str, ...]] = {}


class Terms(Record):
    verbs: Words = frozenset()
    adjectives: Words = frozenset()
    nouns: Words = frozenset()
    exact: Words = frozenset()


class Lexicon(Record):
    paper: PaperTerms = PaperTerms()
    feelings: Terms
    behaviour: Terms = Terms()
    irregular: dict[str, Words] = {}
    classes: dict[str, Words] = {}
    idioms: tuple[str, ...] = ()
    body: tuple[str, ...] = ()
    innocent: tuple[str, ...] = ()
    names: Words = frozenset()
    feeling_before: Words = frozenset()
    feeling_after: Words = frozenset()

    @model_validator(mode="after")
    def _classes_exist(self) -> Self:
        for pattern in (*self.idioms, *self.body, *self.innocent):
            for word in pattern.replace("|", " ").replace("?", "").split():
                if word.startswith("$") and word[1:] not in self.classes:
                    raise ValueError(f"the pattern '{pattern}' uses {word}, which is not under 'classes'. Define it")
        return self


class People(Record):
    role_nouns: Words
    everyday_roles: Words
    common_names: Words
    titles: Words
    place_words: Words
    not_people: Words
    travel_words: Words
    articles: Words
    determiners: Words
    prepositions: Words
    connectives: Words
    auxiliaries: Words
    attributive: Words
    female: Words = frozenset()
    male: Words = frozenset()
    past_forms: Words = frozenset()


def load_habits() -> dict[str, tuple[str, ...]]:
    return load_yaml(Path(__file__).with_name("habits.yaml"), RootModel[dict[str, tuple[str, ...]]]).root


def load_ways(path: Path | None = None) -> dict[str, tuple[str, ...]]:
    """For each emotion, the ways that may be dealt."""
    return load_yaml(path or Path(__file__).with_name("ways.yaml"), RootModel[dict[str, tuple[str, ...]]]).root

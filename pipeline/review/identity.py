"""One person is one person, however their name is written."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import combinations

from rapidfuzz.distance import OSA

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.records import WORKER
from chiaroscuro.pipeline.store import assignments, decisions, review
from chiaroscuro.pipeline.store.database import Store

# Pairs of alike names that were once on the team together, and so are two people.
_DIFFERENT = "different_people"


def known(store: Store) -> list[str]:
    names = [*store.get("annotators", ()), *review.people(store), *assignments.loads(store)]
    return [name for name in dict.fromkeys(names) if not name.startswith(WORKER)]


def spelt_as_before(name: str, people: Sequence[str]) -> str:
    return name if name in people else next((own for own in people if _folded(own) == _folded(name)), name)


def refuse_if_doubtful(name: str, others: Sequence[str], place: str) -> None:
    if other := next((own for own in others if _alike(name, own)), None):
        raise InputError(
            f"{place}: '{name}' is new here, and much like '{other}'. If they are one person, write '{other}'. "
            "If they are two, name both once in --annotators."
        )


def note_as_different(store: Store, names: Sequence[str]) -> None:
    if pairs := {(a, b) for a, b in combinations(sorted(names), 2) if _alike(a, b)}:
        store.set(_DIFFERENT, sorted(pairs | {(a, b) for a, b in store.get(_DIFFERENT, ())}))


def twins(store: Store) -> list[str]:
    """A warning for each two names that may be one person, who could then make gold alone."""
    people = sorted(
        name for name in {*review.people(store)} - {*decisions.voided(store)} if not name.startswith(WORKER)
    )
    team, different = set(store.get("annotators", ())), store.get(_DIFFERENT, ())
    pairs = [(a, b) for a, b in combinations(people, 2) if _alike(a, b) and not ({a, b} <= team or [a, b] in different)]
    if numbered := [name for name in people if name.startswith("label-studio-")]:
        items = review.latest_of_all(store).values()
        for number, name in ((number, name) for number in numbered for name in people if name not in numbered):
            same = [own[number].labels == own[name].labels for own in items if {number, name} <= own.keys()]
            pairs += [(name, number)] * (bool(same) and all(same))
    return [
        f"'{a}' and '{b}' may be one person, who then made gold alone. If so, withdraw one with `review void`."
        for a, b in pairs
    ]


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _alike(a: str, b: str) -> bool:
    """The same but for accents, marks or one letter, or the one is a part of the other. Other numbers differ."""
    parts = [
        re.findall(r"[^\W_]+", re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", _folded(n)))) for n in (a, b)
    ]
    x, y = sorted(map("".join, parts), key=len)
    numbers = [re.sub(r"\D", "", own) for own in (x, y)]
    if all(numbers) and numbers[0] != numbers[1]:
        return False
    shorter, longer = sorted(parts, key=len)
    is_part = len(shorter) < len(longer) and longer[: len(shorter)] == shorter
    return x == y or is_part or (len(x) > 2 and OSA.distance(x, y) <= 1)

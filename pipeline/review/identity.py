"""One person is one person, however their name is written."""

import re
import unicodedata
from collections.abc import Sequence
from itertools import combinations, product

from rapidfuzz.distance import OSA

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.records import WORKER
from chiaroscuro.pipeline.store import assignments, decisions, remembered, review, workers
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.yaml_file import suggestion


def known(store: Store) -> list[str]:
    """Return everyone who is on the team, has answered or has been given an item, crowd workers aside."""
    names = [*remembered.ANNOTATORS.get(store), *review.people(store), *assignments.loads(store)]
    return [name for name in dict.fromkeys(names) if not name.startswith(WORKER)]


def spelt_as_before(name: str, people: Sequence[str]) -> str:
    """Return the name as it is among `people`, if it is there but for its case or spacing."""
    if name in people:
        return name
    for person in people:
        if _folded(person) == _folded(name):
            return person
    return name


def refuse_if_doubtful(name: str, people: Sequence[str], place: str) -> None:
    """Refuse a new name that may be another spelling of a known one."""
    similar = next((person for person in people if _alike(name, person)), None)
    if similar:
        raise InputError(
            f"{place}: '{name}' is new here, and much like '{similar}'. If they are one person, write '{similar}'. "
            "If they are two, name both once in --annotators."
        )


def note_as_different(store: Store, names: Sequence[str]) -> None:
    """Remember that alike names which are on the team together are two people."""
    pairs = {(a, b) for a, b in combinations(sorted(names), 2) if _alike(a, b)}
    if pairs:
        pairs.update(remembered.DIFFERENT_PEOPLE.get(store))
        remembered.DIFFERENT_PEOPLE.set(store, sorted(pairs))


def same_person_warnings(store: Store) -> list[str]:
    """Return a warning for each two names that may be one person, who could then make gold alone."""
    voided = decisions.voided(store)
    people = sorted(name for name in review.people(store) if name not in voided and not name.startswith(WORKER))
    return [
        f"'{a}' and '{b}' may be one person, who then made gold alone. If so, withdraw one with `review void`."
        for a, b in _pairs_with_alike_names(store, people) + _pairs_with_same_answers(store, people)
    ]


def _pairs_with_alike_names(store: Store, people: Sequence[str]) -> list[tuple[str, str]]:
    team = remembered.ANNOTATORS.get(store)
    different = remembered.DIFFERENT_PEOPLE.get(store)
    pairs = []
    for a, b in combinations(people, 2):
        known_to_differ = (a in team and b in team) or (a, b) in different
        if _alike(a, b) and not known_to_differ:
            pairs.append((a, b))
    return pairs


def _pairs_with_same_answers(store: Store, people: Sequence[str]) -> list[tuple[str, str]]:
    """Pair each nameless Label Studio user with anyone who gave the same answer to every item that they share."""
    nameless = [name for name in people if name.startswith("label-studio-")]
    if not nameless:
        return []
    named = [name for name in people if name not in nameless]
    items = review.latest_of_all(store).values()
    pairs = []
    for user, name in product(nameless, named):
        shared = [answers for answers in items if user in answers and name in answers]
        if shared and all(answers[user].labels == answers[name].labels for answers in shared):
            pairs.append((name, user))
    return pairs


def _folded(name: str) -> str:
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())


def _alike(a: str, b: str) -> bool:
    """Tell whether two names are the same but for accents, marks or one letter, or one begins with all of the other.

    Names with different numbers in them, such as rater1 and rater2, are never alike.
    """
    words_a = _plain_words(a)
    words_b = _plain_words(b)
    shorter, longer = sorted(["".join(words_a), "".join(words_b)], key=len)
    digits_in_shorter = re.sub(r"\D", "", shorter)
    digits_in_longer = re.sub(r"\D", "", longer)
    if digits_in_shorter and digits_in_longer and digits_in_shorter != digits_in_longer:
        return False
    if shorter == longer:
        return True
    fewer_words, more_words = sorted([words_a, words_b], key=len)
    if more_words[: len(fewer_words)] == fewer_words:
        return True
    return len(shorter) > 2 and OSA.distance(shorter, longer) <= 1


def _plain_words(name: str) -> list[str]:
    without_accents = re.sub("[\u0300-\u036f]", "", unicodedata.normalize("NFKD", _folded(name)))
    return re.findall(r"[^\W_]+", without_accents)


def stored_name(store: Store, name: str) -> str:
    """Return the name under which an annotator's answers are stored, or a worker's, given their id."""
    people = [*known(store), *(worker.name for worker in workers.everyone(store))]
    name = spelt_as_before(name, people)
    if name in people:
        return name
    if worker_name := workers.name_of(store, name):
        return worker_name
    remedy = suggestion(name, people[:30]) if people else "Nobody has reviewed yet."
    raise InputError(f"'{name}' is no annotator of this project. {remedy}")

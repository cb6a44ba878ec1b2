"""Find the words that have come to mark an emotion or a mode, so that later attempts can do without them."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from itertools import pairwise

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.lexicon import load_habits
from chiaroscuro.taxonomy.records import MODES, Mode, Pair, Version
from chiaroscuro.validators.text import words

# Only the latest scenes are remembered, and only so many terms are named, which keeps the cost linear.
WINDOW = 2000
MOST_NAMED = 40
MIN_SCENES = 3
# How unlikely a term's lean must be by chance, as a negative logarithm. Three scenes of three in one of five emotions
# just pass. A term must also be this many times as frequent there as elsewhere.
MIN_SURPRISE = 4.8
MIN_RATIO = 3
# Some attempts are not given the packaged list, or the substitutes for its words would become the habit at once.
UNLISTED_SHARE = 0.2
_PLAIN = frozenset({"the", "a", "an", "and", "of", "he", "she", "they", "his", "her", "their", "him", "them", "'s"})


def terms_of(version: Version) -> set[str]:
    """The words and word pairs of a sentence, less its people."""
    people = {word for role in version.roles for word in words(role)} - _PLAIN
    own = ["" if word in people or word in _PLAIN else word for word in words(version.sentence)]
    return {*own, *(f"{a} {b}" for a, b in pairwise(own) if a and b)} - {""}


class Habits:
    """How often each term occurs in each of some rival groups, such as the emotions of one valence."""

    def __init__(self) -> None:
        self._sizes, self._everywhere = Counter[str](), Counter[str]()
        self._within: dict[str, Counter[str]] = defaultdict(Counter)
        self._scores: dict[str, dict[str, float]] = defaultdict(dict)

    def add(self, group: str, terms: Sequence[str]) -> None:
        own, everywhere, scores = self._within[group], self._everywhere, self._scores[group]
        self._sizes[group] += 1
        own.update(terms)
        everywhere.update(terms)
        # Only a term that has just been used can have become a habit.
        share = self._sizes[group] / self._sizes.total()
        least = MIN_RATIO * share / (MIN_RATIO * share + 1 - share)
        for term in terms:
            if own[term] >= max(MIN_SCENES, least * everywhere[term]):
                scores[term] = _surprise(own[term], everywhere[term], share)
            elif term in scores:
                del scores[term]

    def remove(self, group: str, terms: Sequence[str]) -> None:
        self._sizes[group] -= 1
        for term in terms:
            for counts in (self._within[group], self._everywhere):
                counts[term] -= 1
                if not counts[term]:
                    del counts[term]
            if self._within[group][term] < MIN_SCENES:
                self._scores[group].pop(term, None)

    def marks(self, group: str) -> list[str]:
        """The strongest first. A pair is left out if one of its words is there."""
        found = {term: score for term, score in self._scores[group].items() if score >= MIN_SURPRISE}
        own = [term for term in found if " " not in term or found.keys().isdisjoint(term.split())]
        return sorted(own, key=lambda term: (-found[term], term))[:MOST_NAMED]

    def share(self, group: str, term: str) -> float:
        return self._within[group][term] / self._sizes[group]


def _surprise(hits: int, total: int, share: float) -> float:
    """The log-likelihood ratio of `hits` in `total` against a rate of `share`."""
    parts = ((hits, share), (total - hits, 1 - share))
    return sum(count * math.log(count / (total * rate)) for count, rate in parts if count and rate)


class Vocabulary:
    def __init__(self, project: Project, learns: bool = True) -> None:
        self._taxonomy, self._is_on = project.taxonomy, project.config.steer_vocabulary
        self._packaged = load_habits()
        self._habits: dict[str | None, Habits] = defaultdict(Habits)
        self._window: deque[list[tuple[str, tuple[str, ...]]]] = deque()
        for scene in scenes.latest(project.store, WINDOW) if self._is_on and learns else ():
            self.add(scene.versions)

    def add(self, versions: Sequence[Version]) -> None:
        """Two versions share most of their content, so for an emotion they count once."""
        if not self._is_on:
            return
        terms = [(version.mode, terms_of(version)) for version in versions]
        both = tuple(set[str]().union(*(own for _, own in terms)))
        labels = next((version.gold for version in versions if version.gold), versions[0].asked) or ()
        groups = [(label, both) for label in labels if label in self._taxonomy.emotions]
        self._window.append([*groups, *((mode, tuple(own)) for mode, own in terms if mode)])
        for group, own in self._window[-1]:
            self._among_rivals(group).add(group, own)
        for group, own in self._window.popleft() if len(self._window) > WINDOW else ():
            self._among_rivals(group).remove(group, own)

    def advice(self, attempt_id: str, pair: Pair) -> dict[Mode, tuple[str, ...]]:
        """What each version of a new attempt is asked to do without."""
        if not self._is_on:
            return {}
        listed = self._packaged if rng(attempt_id, "habits").random() >= UNLISTED_SHARE else {}
        marks = {group: [*listed.get(group, ()), *self._among_rivals(group).marks(group)] for group in (*pair, *MODES)}
        return {mode: tuple(dict.fromkeys(term for group in (*pair, mode) for term in marks[group])) for mode in MODES}

    def strongest(self) -> list[tuple[str, str, float]]:
        """Each group's strongest habit, with the share of its scenes that have it. The largest shares come first."""
        found = [
            (group, term, self._among_rivals(group).share(group, term))
            for group in (*self._taxonomy.emotions, *MODES)
            for term in self._among_rivals(group).marks(group)[:1]
        ]
        return sorted(found, key=lambda one: -one[2])

    def _among_rivals(self, group: str) -> Habits:
        return self._habits[self._taxonomy.valence(group)]

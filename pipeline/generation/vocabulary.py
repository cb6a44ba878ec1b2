"""Find the words that have come to mark an emotion or a mode, so that later attempts can do without them."""

import math
from collections import Counter, defaultdict, deque
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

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
# A trigger can hardly be told without one of these, so they are never named on their own.
_NEEDED = frozenset(
    {"will", "could", "not", "is", "has", "that", "to", "in", "on", "for", "with", "sees", "hears", "finds", "learns"}
)


def terms_of(version: Version) -> set[str]:
    """The words of a sentence and its pairs of neighbouring words, less its people and the plainest words."""
    ignored = _PLAIN.union(*(words(role) for role in version.roles))
    sentence = words(version.sentence)
    single = {word for word in sentence if word not in ignored}
    pairs = {f"{first} {second}" for first, second in pairwise(sentence) if first in single and second in single}
    return (single - _NEEDED) | pairs


class Habits:
    """How often each term occurs in each of some rival groups, such as the emotions of one valence."""

    def __init__(self) -> None:
        self._scenes_in_group = Counter[str]()
        self._uses_in_all = Counter[str]()
        self._uses_in_group: dict[str, Counter[str]] = defaultdict(Counter)
        self._surprises: dict[str, dict[str, float]] = defaultdict(dict)

    def add(self, group: str, terms: Sequence[str]) -> None:
        uses = self._uses_in_group[group]
        surprises = self._surprises[group]
        self._scenes_in_group[group] += 1
        uses.update(terms)
        self._uses_in_all.update(terms)

        group_share = self._scenes_in_group[group] / self._scenes_in_group.total()
        # The part of a term's uses that falls to this group when it is MIN_RATIO times as frequent here.
        least_part = MIN_RATIO * group_share / (MIN_RATIO * group_share + 1 - group_share)
        # Only a term that has just been used can have become a habit.
        for term in terms:
            if uses[term] >= max(MIN_SCENES, least_part * self._uses_in_all[term]):
                surprises[term] = _surprise(uses[term], self._uses_in_all[term], group_share)
            elif term in surprises:
                del surprises[term]

    def remove(self, group: str, terms: Sequence[str]) -> None:
        self._scenes_in_group[group] -= 1
        for term in terms:
            _count_down(self._uses_in_group[group], term)
            _count_down(self._uses_in_all, term)
            if self._uses_in_group[group][term] < MIN_SCENES:
                self._surprises[group].pop(term, None)

    def marks(self, group: str) -> list[str]:
        """The terms that mark a group, the strongest first. A pair is left out if one of its words is there."""
        strong = {term: surprise for term, surprise in self._surprises[group].items() if surprise >= MIN_SURPRISE}
        distinct = [term for term in strong if " " not in term or strong.keys().isdisjoint(term.split())]
        return sorted(distinct, key=lambda term: (-strong[term], term))[:MOST_NAMED]

    def share(self, group: str, term: str) -> float:
        """The share of a group's scenes that have the term."""
        return self._uses_in_group[group][term] / self._scenes_in_group[group]


def _count_down(counts: Counter[str], term: str) -> None:
    """A term that is no longer used is forgotten, so that memory stays bounded."""
    counts[term] -= 1
    if not counts[term]:
        del counts[term]


def _surprise(hits: int, total: int, share: float) -> float:
    """The log-likelihood ratio of `hits` in `total` against a rate of `share`."""
    parts = ((hits, share), (total - hits, 1 - share))
    return sum(count * math.log(count / (total * rate)) for count, rate in parts if count and rate)


class Habit(NamedTuple):
    # An emotion or a mode.
    group: str
    term: str
    # Of the group's scenes, those that have the term.
    share: float


class Vocabulary:
    """The habits of a project's latest scenes. Without `learns`, the scenes in the store are not read."""

    def __init__(self, project: Project, learns: bool = True) -> None:
        self._taxonomy = project.taxonomy
        self._is_on = project.config.steer_vocabulary
        self._packaged = load_habits()
        # By valence, and under None for the two modes. Labels without a valence are rivals of one another.
        self._habits: dict[str | None, Habits] = defaultdict(Habits)
        # For each scene, the terms that it added to each group.
        self._window: deque[list[tuple[str, tuple[str, ...]]]] = deque()
        if self._is_on and learns:
            for scene in scenes.latest(project.store, WINDOW):
                self.add(scene.versions)

    def add(self, versions: Sequence[Version]) -> None:
        """Learn from a new scene, and forget the oldest once the window is full."""
        if not self._is_on:
            return
        added = self._terms_by_group(versions)
        for group, terms in added:
            self._among_rivals(group).add(group, terms)
        self._window.append(added)
        if len(self._window) > WINDOW:
            for group, terms in self._window.popleft():
                self._among_rivals(group).remove(group, terms)

    def _terms_by_group(self, versions: Sequence[Version]) -> list[tuple[str, tuple[str, ...]]]:
        by_mode = []
        # Two versions share most of their content, so for an emotion they count once.
        in_either: set[str] = set()
        for version in versions:
            terms = terms_of(version)
            in_either |= terms
            if version.mode:
                by_mode.append((str(version.mode), tuple(terms)))
        gold = next((version.gold for version in versions if version.gold), None)
        labels = gold or versions[0].asked or ()
        of_the_scene = tuple(in_either)
        by_emotion = [(label, of_the_scene) for label in labels if label in self._taxonomy.emotions]
        return by_emotion + by_mode

    def advice(self, attempt_id: str, pair: Pair) -> dict[Mode, tuple[str, ...]]:
        """What each version of a new attempt is asked to do without."""
        if not self._is_on:
            return {}
        gets_packaged_list = rng(attempt_id, "habits").random() >= UNLISTED_SHARE

        def overused(group: str) -> list[str]:
            packaged = self._packaged.get(group, ()) if gets_packaged_list else ()
            return [*packaged, *self._among_rivals(group).marks(group)]

        positive, negative = pair
        for_emotions = overused(positive) + overused(negative)
        return {mode: tuple(dict.fromkeys(for_emotions + overused(mode))) for mode in MODES}

    def strongest(self) -> list[Habit]:
        """Each group's strongest habit. Those in the largest share of their group's scenes come first."""
        strongest = []
        for group in (*self._taxonomy.emotions, *MODES):
            habits = self._among_rivals(group)
            if marks := habits.marks(group):
                strongest.append(Habit(group, marks[0], habits.share(group, marks[0])))
        return sorted(strongest, key=lambda habit: -habit.share)

    def _among_rivals(self, group: str) -> Habits:
        emotion = self._taxonomy.emotions.get(group)
        return self._habits[emotion.valence if emotion else None]

"""How far annotators agree with one another, and gold with what was asked for."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.intervals import Interval, ratio_interval
from chiaroscuro.evaluation.significance import MIN_PAIRS
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import VALENCES, Record, Row, Valence

# One person in one item: (annotator, label) for each annotator.
Votes = tuple[tuple[int, str], ...]


class Unit(NamedTuple):
    """One person in one row, whom at least two annotators labelled."""

    scene_id: str
    valence: Valence | None
    mode: str | None
    votes: Votes


class Figures(Record):
    items: int
    # None where it is undefined, as when everyone always gave the same label.
    kappa: float | None
    kappa_interval: Interval | None
    raw: float | None
    raw_interval: Interval | None
    alpha: float | None


class EmotionFigures(Record):
    labels: int
    # When one annotator chose it, how often another did too.
    agreement: float | None
    asked: int
    relabelled: int


class Agreement(Record):
    kappa_positive: float | None
    kappa_negative: float | None
    annotators: int
    valences: dict[str, Figures]
    modes: dict[str, dict[str, Figures]]
    emotions: dict[str, EmotionFigures]
    confusions: dict[str, int]
    gold_labels: int
    gold_differs: int


def agreement(rows: Iterable[Row], taxonomy: Taxonomy) -> Agreement:
    units = []
    asked = Counter[str]()
    relabelled = Counter[str]()
    for row in rows:
        units += _units_of(row, taxonomy)
        for agent in row.version.agents:
            if agent.gold and agent.emotion:
                asked[agent.emotion] += 1
                if agent.gold != agent.emotion:
                    relabelled[agent.emotion] += 1
    if not units:
        raise InputError("No item has labels from two annotators yet. Import some with `review import`.")

    label_pairs = _label_pairs(units)
    times_paired = Counter(first for first, _ in label_pairs.elements())
    times_given = Counter(label for unit in units for _, label in unit.votes)
    valences = _by_valence(units)
    if taxonomy.is_mixed:
        # Annotators who had every emotion to choose from could also disagree on the valence.
        valences["all"] = _figures(units)
    return Agreement(
        kappa_positive=valences["positive"].kappa,
        kappa_negative=valences["negative"].kappa,
        annotators=len({annotator for unit in units for annotator, _ in unit.votes}),
        valences=valences,
        modes=_by_mode(units),
        emotions={
            name: EmotionFigures(
                labels=times_given[name],
                agreement=label_pairs[name, name] / times_paired[name] if times_paired[name] else None,
                asked=asked[name],
                relabelled=relabelled[name],
            )
            for name in taxonomy.emotions
        },
        confusions={
            f"{first}/{second}": count for (first, second), count in label_pairs.most_common() if first < second
        },
        gold_labels=asked.total(),
        gold_differs=relabelled.total(),
    )


def _units_of(row: Row, taxonomy: Taxonomy) -> list[Unit]:
    units = []
    for side, agent in enumerate(row.version.agents):
        votes = tuple(sorted((annotator, labels[side]) for annotator, labels in row.annotations.items()))
        labels_given = [label for _, label in votes]
        for label in labels_given:
            if label not in taxonomy.emotions:
                raise InputError(f"{row.id}: an annotator's label is '{label}', which is no known emotion. Correct it.")
        if len(votes) > 1:
            valence = taxonomy.valence(agent.gold or agent.emotion or labels_given[0])
            units.append(Unit(row.scene_id, valence, row.version.mode, votes))
    return units


def _label_pairs(units: Sequence[Unit]) -> Counter[tuple[str, str]]:
    """Count the labels that two annotators gave to the same person, in both orders."""
    pairs = Counter[tuple[str, str]]()
    for unit in units:
        pairs.update(permutations((label for _, label in unit.votes), 2))
    return pairs


def _by_valence(units: Sequence[Unit]) -> dict[str, Figures]:
    figures: dict[str, Figures] = {}
    for valence in VALENCES:
        figures[valence] = _figures([unit for unit in units if unit.valence == valence])
    return figures


def _by_mode(units: Sequence[Unit]) -> dict[str, dict[str, Figures]]:
    figures = {}
    for mode in sorted({unit.mode for unit in units if unit.mode}):
        figures[mode] = _by_valence([unit for unit in units if unit.mode == mode])
    return figures


def _figures(units: Sequence[Unit]) -> Figures:
    """Measure agreement. Cohen's κ is pooled over pairs of annotators, and its interval is the raw one on κ's scale."""
    if not units:
        return Figures(items=0, kappa=None, kappa_interval=None, raw=None, raw_interval=None, alpha=None)
    matches_by_scene = defaultdict[str, list[bool]](list)
    for unit in units:
        matches_by_scene[unit.scene_id] += [first == second for (_, first), (_, second) in combinations(unit.votes, 2)]
    hits_and_trials = np.array([(sum(matches), len(matches)) for matches in matches_by_scene.values()])
    hits, trials = hits_and_trials.sum(axis=0)
    raw = hits / trials
    raw_interval = ratio_interval(hits_and_trials) if len(matches_by_scene) >= MIN_PAIRS else None

    vote_counts = Counter(unit.votes for unit in units)
    chance = _chance(vote_counts)
    kappa = None
    kappa_interval = None
    if chance < 1 - 1e-12:
        kappa = _kappa(raw, chance)
        if raw_interval:
            low, high = raw_interval
            kappa_interval = (_kappa(low, chance), _kappa(high, chance))
    return Figures(
        items=len(units),
        kappa=kappa,
        kappa_interval=kappa_interval,
        raw=raw,
        raw_interval=raw_interval,
        alpha=_alpha(vote_counts),
    )


def _kappa(agreed: float, chance: float) -> float:
    return max((agreed - chance) / (1 - chance), -1)


def _chance(vote_counts: Counter[Votes]) -> float:
    """Return how often two annotators would agree by chance.

    It rests on all of each annotator's labels, since two people in a crowd may share only one item.
    """
    given = defaultdict[int, Counter[str]](Counter)
    shared_units = Counter[tuple[int, int]]()
    for votes, count in vote_counts.items():
        for (first, _), (second, _) in combinations(votes, 2):
            shared_units[first, second] += count
        for annotator, label in votes:
            given[annotator][label] += count
    by_pair = [_chance_between(given[first], given[second]) for first, second in shared_units]
    return float(np.average(by_pair, weights=list(shared_units.values())))


def _chance_between(first: Counter[str], second: Counter[str]) -> float:
    return sum(count * second[label] for label, count in first.items()) / (first.total() * second.total())


def _alpha(vote_counts: Counter[Votes]) -> float | None:
    """Return Krippendorff's α for nominal labels, or None if only one label was ever given."""
    labels = Counter[str]()
    observed = 0.0
    for votes, count in vote_counts.items():
        disagreements = sum(1 for (_, first), (_, second) in permutations(votes, 2) if first != second)
        observed += count * disagreements / (len(votes) - 1)
        for _, label in votes:
            labels[label] += count
    by_chance = labels.total() ** 2 - sum(count**2 for count in labels.values())
    if not by_chance:
        return None
    return 1 - observed * (labels.total() - 1) / by_chance

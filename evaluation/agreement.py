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
    units, asked, relabelled = [], Counter[str](), Counter[str]()
    for row in rows:
        for side, agent in enumerate(row.version.agents):
            votes = tuple(sorted((number, labels[side]) for number, labels in row.annotations.items()))
            for label in (label for _, label in votes if label not in taxonomy.emotions):
                raise InputError(f"{row.id}: an annotator's label is '{label}', which is no known emotion. Correct it.")
            if len(votes) > 1:
                valence = taxonomy.valence(agent.gold or agent.emotion or votes[0][1])
                units.append(Unit(row.scene_id, valence, row.version.mode, votes))
            if agent.gold and agent.emotion:
                asked[agent.emotion] += 1
                relabelled[agent.emotion] += agent.gold != agent.emotion
    if not units:
        raise InputError("No item has labels from two annotators yet. Import some with `review import`.")
    pairs = Counter((a, b) for unit in units for (_, a), (_, b) in permutations(unit.votes, 2))
    chosen = Counter(first for first, _ in pairs.elements())
    labels = Counter(label for unit in units for _, label in unit.votes)

    def by_valence(own: Sequence[Unit]) -> dict[str, Figures]:
        return {valence: _figures([u for u in own if u.valence == valence]) for valence in VALENCES}

    valences = by_valence(units)
    return Agreement(
        kappa_positive=valences["positive"].kappa,
        kappa_negative=valences["negative"].kappa,
        annotators=len({number for unit in units for number, _ in unit.votes}),
        valences=valences,
        modes={m: by_valence([u for u in units if u.mode == m]) for m in sorted({u.mode for u in units if u.mode})},
        emotions={
            name: EmotionFigures(
                labels=labels[name],
                agreement=pairs[name, name] / chosen[name] if chosen[name] else None,
                asked=asked[name],
                relabelled=relabelled[name],
            )
            for name in taxonomy.emotions
        },
        confusions={f"{a}/{b}": count for (a, b), count in pairs.most_common() if a < b},
        gold_labels=asked.total(),
        gold_differs=relabelled.total(),
    )


def _figures(units: Sequence[Unit]) -> Figures:
    """Cohen's κ, pooled over the pairs of annotators. Its interval is that of the raw agreement, on κ's scale."""
    if not units:
        return Figures(items=0, kappa=None, kappa_interval=None, raw=None, raw_interval=None, alpha=None)
    same = defaultdict[str, list[bool]](list)
    for unit in units:
        same[unit.scene_id] += [a == b for (_, a), (_, b) in combinations(unit.votes, 2)]
    counts, votes = np.array([(sum(own), len(own)) for own in same.values()]), Counter(unit.votes for unit in units)
    raw, chance = counts[:, 0].sum() / counts[:, 1].sum(), _chance(votes)
    interval = ratio_interval(counts) if len(same) >= MIN_PAIRS else None
    is_defined = chance < 1 - 1e-12

    def kappa(agreed: float) -> float:
        return max((agreed - chance) / (1 - chance), -1)

    return Figures(
        items=len(units),
        kappa=kappa(raw) if is_defined else None,
        kappa_interval=(kappa(interval[0]), kappa(interval[1])) if interval and is_defined else None,
        raw=raw,
        raw_interval=interval,
        alpha=_alpha(votes),
    )


def _chance(units: Counter[Votes]) -> float:
    """From all of each annotator's labels, since two people in a crowd may share only one item."""
    given, pairs = defaultdict[int, Counter[str]](Counter), Counter[tuple[int, int]]()
    for votes, count in units.items():
        pairs.update({(x, y): count for (x, _), (y, _) in combinations(votes, 2)})
        for who, label in votes:
            given[who][label] += count
    by_pair = [
        sum(count * given[y][label] for label, count in given[x].items()) / (given[x].total() * given[y].total())
        for x, y in pairs
    ]
    return float(np.average(by_pair, weights=list(pairs.values())))


def _alpha(units: Counter[Votes]) -> float | None:
    """Krippendorff's α for nominal labels."""
    labels, differing = Counter[str](), 0.0
    for votes, count in units.items():
        differing += count * sum(a != b for (_, a), (_, b) in permutations(votes, 2)) / (len(votes) - 1)
        for _, label in votes:
            labels[label] += count
    by_chance = labels.total() ** 2 - sum(count**2 for count in labels.values())
    return 1 - differing * (labels.total() - 1) / by_chance if by_chance else None

"""How far annotators agree with one another, and gold with what was asked for."""

from collections import Counter
from collections.abc import Iterable, Sequence
from itertools import combinations, permutations
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.significance import Interval
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import VALENCES, Record, Row, Valence

RESAMPLES = 1000
# One person in one item: (annotator, label) for each annotator. Equal units are counted together.
Votes = tuple[tuple[int, str], ...]


class Unit(NamedTuple):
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
                units.append(
                    Unit(taxonomy.valence(agent.gold or agent.emotion or votes[0][1]), row.version.mode, votes)
                )
            if agent.gold and agent.emotion:
                asked[agent.emotion] += 1
                relabelled[agent.emotion] += agent.gold != agent.emotion
    if not units:
        raise InputError("No item has labels from two annotators yet. Import some with `review import`.")
    pairs = Counter((a, b) for unit in units for (_, a), (_, b) in permutations(unit.votes, 2))
    chosen = Counter(first for first, _ in pairs.elements())
    labels = Counter(label for unit in units for _, label in unit.votes)

    def by_valence(own: Sequence[Unit]) -> dict[str, Figures]:
        return {valence: _figures(Counter(u.votes for u in own if u.valence == valence)) for valence in VALENCES}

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


def _figures(units: Counter[Votes]) -> Figures:
    """Intervals are 95% percentile intervals from resampling the items."""
    if not units:
        return Figures(items=0, kappa=None, kappa_interval=None, raw=None, raw_interval=None, alpha=None)
    counts = np.array(list(units.values()))
    draws = np.random.default_rng(0).multinomial(units.total(), counts / units.total(), RESAMPLES)
    raw, kappa = _raw_and_kappa(list(units), np.vstack([counts, draws]))

    def interval(values: NDArray[np.float64]) -> Interval | None:
        known = values[1:][~np.isnan(values[1:])]
        return (float(np.percentile(known, 2.5)), float(np.percentile(known, 97.5))) if len(known) else None

    return Figures(
        items=units.total(),
        kappa=None if np.isnan(kappa[0]) else kappa[0],
        kappa_interval=interval(kappa),
        raw=raw[0],
        raw_interval=interval(raw),
        alpha=_alpha(units),
    )


def _raw_and_kappa(units: Sequence[Votes], weights: NDArray[Any]) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Cohen's κ, pooled over the pairs of annotators, for each row of weights on the units.

    Chance comes from all of each annotator's labels, since two people in a crowd may share only one item.
    """
    people = {name: i for i, name in enumerate(sorted({name for votes in units for name, _ in votes}))}
    labels = {name: i for i, name in enumerate(sorted({name for votes in units for _, name in votes}))}
    given = np.array(
        [(i, people[who] * len(labels) + labels[label]) for i, votes in enumerate(units) for who, label in votes]
    )
    unit, first, second, same = np.array(
        [
            (i, people[x], people[y], a == b)
            for i, votes in enumerate(units)
            for (x, a), (y, b) in combinations(votes, 2)
        ]
    ).T
    raw, chance = np.zeros((2, len(weights)))
    for row, own in enumerate(weights):
        shares = np.bincount(given[:, 1], own[given[:, 0]], len(people) * len(labels)).reshape(len(people), -1)
        shares = shares / shares.sum(axis=1, keepdims=True).clip(1)
        raw[row] = np.average(same, weights=own[unit])
        chance[row] = np.average((shares[first] * shares[second]).sum(axis=1), weights=own[unit])
    return raw, (raw - chance) / np.where(chance > 1 - 1e-12, np.nan, 1 - chance)


def _alpha(units: Counter[Votes]) -> float | None:
    """Krippendorff's α for nominal labels."""
    labels, differing = Counter[str](), 0.0
    for votes, count in units.items():
        differing += count * sum(a != b for (_, a), (_, b) in permutations(votes, 2)) / (len(votes) - 1)
        for _, label in votes:
            labels[label] += count
    by_chance = labels.total() ** 2 - sum(count**2 for count in labels.values())
    return 1 - differing * (labels.total() - 1) / by_chance if by_chance else None

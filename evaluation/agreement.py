"""How far annotators agree with one another, and gold with what was asked for."""

from collections import Counter, defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, permutations
from typing import NamedTuple

import numpy as np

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
    samples = []
    if units:
        shares = np.array(list(units.values())) / units.total()
        draws = np.random.default_rng(0).multinomial(units.total(), shares, RESAMPLES).tolist()
        samples = [_tables(Counter(dict(zip(units, draw, strict=True)))) for draw in draws]

    def interval(statistic: Callable[[list[Counter[tuple[str, str]]]], float | None]) -> Interval | None:
        values = [value for sample in samples if (value := statistic(sample)) is not None]
        return (float(np.percentile(values, 2.5)), float(np.percentile(values, 97.5))) if values else None

    return Figures(
        items=units.total(),
        kappa=_kappa(_tables(units)),
        kappa_interval=interval(_kappa),
        raw=_raw(_tables(units)),
        raw_interval=interval(_raw),
        alpha=_alpha(units),
    )


def _tables(units: Counter[Votes]) -> list[Counter[tuple[str, str]]]:
    """A table of label against label for each two annotators who share items."""
    tables: dict[tuple[int, int], Counter[tuple[str, str]]] = defaultdict(Counter)
    for votes, count in (+units).items():
        for (first, a), (second, b) in combinations(votes, 2):
            tables[first, second][a, b] += count
    return list(tables.values())


def _raw(tables: list[Counter[tuple[str, str]]]) -> float | None:
    total = sum(table.total() for table in tables)
    return sum(n for table in tables for (a, b), n in table.items() if a == b) / total if total else None


def _kappa(tables: list[Counter[tuple[str, str]]]) -> float | None:
    """Cohen's κ. With more than two annotators, observed and chance agreement are pooled over the pairs."""
    chance, observed = 0.0, _raw(tables)
    for table in tables:
        first, second = Counter[str](), Counter[str]()
        for (a, b), count in table.items():
            first[a] += count
            second[b] += count
        chance += sum(first[label] * second[label] for label in first) / table.total()
    if observed is None or (chance := chance / sum(table.total() for table in tables)) > 1 - 1e-12:
        return None
    return (observed - chance) / (1 - chance)


def _alpha(units: Counter[Votes]) -> float | None:
    """Krippendorff's α for nominal labels."""
    labels, differing = Counter[str](), 0.0
    for votes, count in units.items():
        differing += count * sum(a != b for (_, a), (_, b) in permutations(votes, 2)) / (len(votes) - 1)
        for _, label in votes:
            labels[label] += count
    by_chance = labels.total() ** 2 - sum(count**2 for count in labels.values())
    return 1 - differing * (labels.total() - 1) / by_chance if by_chance else None

"""Score predictions against gold. Intervals and tests go by scene, since a scene's labels hang together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from chiaroscuro.evaluation.audit.cases import case_of
from chiaroscuro.evaluation.audit.shortcuts import baselines
from chiaroscuro.evaluation.benchmark.predictions import Predictions, Problems, read_predictions
from chiaroscuro.evaluation.intervals import Interval, score_interval
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.evaluation.significance import MIN_PAIRS, Array, Effect, corrected, swap_test
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Record, Row
from chiaroscuro.validators.rules import Rules

NO_ANSWER = "no answer"
# Per scene: how often each emotion was the gold, was predicted, and was both.
Counts = NDArray[np.float64]
Predicted = Mapping[str, Sequence[str | None]]
_SPLITS_BY: dict[str, Callable[[Row], str | None]] = {
    "mode": lambda row: row.version.mode,
    "scenario_type": lambda row: row.provenance.scenario_type,
    "generator": lambda row: row.provenance.generator,
}


class EmotionScore(Record):
    labels: int
    precision: float | None
    recall: float | None
    f1: float | None


class GroupScore(Record):
    rows: int
    # None if no row of the group was answered.
    macro_f1: float | None


class Score(Record):
    name: str
    macro_f1: float
    interval: tuple[float, float] | None
    accuracy: float
    both_right: float
    labels: int
    all_emotions: bool
    chance: float
    emotions: dict[str, EmotionScore]
    # Gold, then prediction.
    confusion: dict[str, dict[str, int]]
    by: dict[str, dict[str, GroupScore]]
    problems: Problems


class Comparison(Record):
    better: str
    worse: str
    difference: float
    p: float | None
    # The two differ on so few scenes that no lead could have been significant.
    too_few: bool


class Leaderboard(Record):
    rows: int
    scenes: int
    rows_without_gold: int
    skip_unparsed: bool
    # Best first.
    scores: list[Score]
    comparisons: list[Comparison]
    baselines: dict[str, float]
    # The rows of the train split that the baselines learnt from. With none, they were cross-validated.
    baseline_training_rows: int
    annotators: dict[str, float]
    annotator_labels: dict[str, int]


def leaderboard(
    rows: Sequence[Row], all_rows: Sequence[Row], files: Sequence[Path], rules: Rules, skip_unparsed: bool
) -> Leaderboard:
    taxonomy = rules.taxonomy
    systems = [read_predictions(file, rows, taxonomy, all_rows) for file in files]
    names = Counter(system.name for system in systems)
    systems = [s._replace(name=str(file)) if names[s.name] > 1 else s for s, file in zip(systems, files, strict=True)]
    ranked = []
    for system in systems:
        counts = _counts(rows, system.labels, taxonomy, skip_unparsed)
        ranked.append((_score(rows, system, counts, taxonomy, skip_unparsed), counts))
    ranked.sort(key=lambda scored: -scored[0].macro_f1)
    scenes, pairs = len(ranked[0][1]), list(combinations(ranked, 2))
    leads = corrected([f1_lead(a, b) for (_, a), (_, b) in pairs])
    training = [] if any(row.split == "train" for row in rows) else [row for row in all_rows if row.split == "train"]
    shortcuts = baselines(*([case_of(row, rules) for row in own] for own in (rows, training)))
    annotated = Counter(number for row in rows if row.version.gold for number in row.annotations)
    return Leaderboard(
        rows=len(rows),
        scenes=scenes,
        rows_without_gold=sum(not row.version.gold for row in rows),
        skip_unparsed=skip_unparsed,
        scores=[score for score, _ in ranked],
        comparisons=[
            Comparison(better=a.name, worse=b.name, difference=a.macro_f1 - b.macro_f1, p=lead.p, too_few=lead.too_few)
            for ((a, _), (b, _)), lead in zip(pairs, leads, strict=True)
        ],
        baselines={found.name: found.macro_f1 for found in shortcuts},
        baseline_training_rows=len(training),
        annotators=annotator_scores(rows, taxonomy),
        annotator_labels={f"annotator {number}": 2 * count for number, count in sorted(annotated.items())},
    )


def macro_f1(counts: Counts) -> float:
    return 100 * float(_f1_of_totals(counts.sum(axis=0)[None])[0])


def _f1_of_totals(totals: Array) -> Array:
    """On 0–1, for each row of totals, over the emotions that occur as gold or as a prediction."""
    named = totals[:, 0] + totals[:, 1]
    return np.asarray((2 * totals[:, 2] / named.clip(1)).sum(axis=1) / (named > 0).sum(axis=1).clip(1))


def _judged(row: Row, labels: Predicted, skip_unparsed: bool) -> list[tuple[str, str | None]]:
    """(gold, prediction) for each person who counts. A row with no prediction always counts, as wrong."""
    pairs = zip(labels_of(row), labels.get(row.id, (None, None)), strict=False)
    return [pair for pair in pairs if pair[1] or not (skip_unparsed and row.id in labels)]


def _counts(rows: Sequence[Row], labels: Predicted, taxonomy: Taxonomy, skip_unparsed: bool = False) -> Counts:
    scenes = {id: index for index, id in enumerate(dict.fromkeys(row.scene_id for row in rows))}
    column = {name: index for index, name in enumerate(taxonomy.emotions)}
    counts = np.zeros((len(scenes), 3, len(column)))
    for row in rows:
        for gold, predicted in _judged(row, labels, skip_unparsed):
            own = counts[scenes[row.scene_id]]
            own[0, column[gold]] += 1
            if predicted in column:
                own[1:, column[predicted]] += (1, predicted == gold)
    return counts


def _group_score(rows: int, counts: Counts) -> GroupScore:
    return GroupScore(rows=rows, macro_f1=macro_f1(counts) if counts.any() else None)


def _score(rows: Sequence[Row], system: Predictions, counts: Counts, taxonomy: Taxonomy, skip_unparsed: bool) -> Score:
    judged = [_judged(row, system.labels, skip_unparsed) for row in rows]
    confusion = Counter((gold, predicted or NO_ANSWER) for pairs in judged for gold, predicted in pairs)
    whole = [all(gold == predicted for gold, predicted in pairs) for pairs in judged if len(pairs) == 2]
    totals = dict(zip(taxonomy.emotions, counts.sum(axis=0).T, strict=True))
    by: dict[str, dict[str, GroupScore]] = {}
    for name, value_of in _SPLITS_BY.items():
        groups = defaultdict(list)
        for row in rows:
            groups[value_of(row) or "not recorded"].append(row)
        if set(groups) != {"not recorded"}:
            by[name] = {
                value: _group_score(len(own), _counts(own, system.labels, taxonomy, skip_unparsed))
                for value, own in sorted(groups.items())
            }
    return Score(
        name=system.name,
        macro_f1=macro_f1(counts),
        interval=f1_interval(counts),
        accuracy=100 * counts[:, 2].sum() / max(confusion.total(), 1),
        both_right=100 * sum(whole) / max(len(whole), 1),
        labels=confusion.total(),
        all_emotions=system.all_emotions,
        chance=_chance(rows, taxonomy, system.all_emotions),
        emotions={
            name: EmotionScore(
                labels=gold,
                precision=100 * right / predicted if predicted else None,
                recall=100 * right / gold if gold else None,
                f1=200 * right / (gold + predicted) if gold + predicted else None,
            )
            for name, (gold, predicted, right) in totals.items()
        },
        confusion={gold: {other: confusion[gold, other] for other in (*totals, NO_ANSWER)} for gold in totals},
        by=by,
        problems=system.problems,
    )


def f1_interval(counts: Counts) -> Interval | None:
    counts = counts[counts.any(axis=(1, 2))]
    if len(counts) < MIN_PAIRS:
        return None
    low, high = score_interval(counts, _f1_of_totals, counts[:, 0].sum())
    return 100 * low, 100 * high


def f1_lead(a: Counts, b: Counts) -> Effect:
    gaps, both = (a - b)[(a != b).any(axis=(1, 2))], (a + b).sum(axis=0)

    def lead(signs: Array) -> Array:
        gap = np.tensordot(signs, gaps, 1)
        return np.asarray(100 * (_f1_of_totals((both + gap) / 2) - _f1_of_totals((both - gap) / 2)))

    return swap_test(len(a), len(gaps), lead)


def _chance(rows: Sequence[Row], taxonomy: Taxonomy, all_emotions: bool) -> float:
    """The macro-F1 of the counts that even guessing among the options gives on average."""
    names, counts = list(taxonomy.emotions), np.zeros((1, 3, len(taxonomy.emotions)))
    for gold, times in Counter(label for row in rows for label in labels_of(row)).items():
        offered = names if all_emotions else taxonomy.options(gold)
        counts[0, ::2, names.index(gold)] += (times, times / len(offered))
        counts[0, 1, [names.index(name) for name in offered]] += times / len(offered)
    return macro_f1(counts)


def f1_of(rows: Sequence[Row], labels: Predicted, taxonomy: Taxonomy) -> float:
    return macro_f1(_counts(rows, labels, taxonomy))


def annotator_scores(rows: Sequence[Row], taxonomy: Taxonomy) -> dict[str, float]:
    scores = {}
    for number in sorted({number for row in rows if row.version.gold for number in row.annotations}):
        own = [row for row in rows if row.version.gold and number in row.annotations]
        scores[f"annotator {number}"] = f1_of(own, {row.id: row.annotations[number] for row in own}, taxonomy)
    return scores

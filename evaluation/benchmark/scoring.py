"""Score predictions against gold. Intervals and tests go by scene, since a scene's labels hang together."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from itertools import combinations
from statistics import fmean
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from chiaroscuro.evaluation.audit.cases import case_of
from chiaroscuro.evaluation.audit.mixed import mixed_baselines
from chiaroscuro.evaluation.audit.shortcuts import baselines
from chiaroscuro.evaluation.benchmark.predictions import Predictions, Problems
from chiaroscuro.evaluation.intervals import Interval, score_interval
from chiaroscuro.evaluation.letters import has_own_options
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.evaluation.significance import MIN_PAIRS, Array, Effect, corrected, swap_test
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import NEUTRAL, Record, Row
from chiaroscuro.validators.rules import Rules

NO_ANSWER = "no answer"
# By scene, kind of count and emotion. The three kinds say how often the emotion was the gold, was predicted, and was
# both.
Counts = NDArray[np.float64]
_GOLD, _PREDICTED, _RIGHT = range(3)
Predicted = Mapping[str, Sequence[str | None]]
_SPLITS_BY: dict[str, Callable[[Row], str | None]] = {
    "mode": lambda row: row.version.mode,
    "scenario_type": lambda row: row.provenance.scenario_type,
    "generator": lambda row: row.provenance.generator,
    "contrast": lambda row: row.version.contrast,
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
    # In a mixed set: the share of scenes in which each person was given the other's label, and the share of neutral
    # people who were given an emotion.
    swapped: float | None
    false_emotion: float | None
    labels: int
    all_emotions: bool
    chance: float
    emotions: dict[str, EmotionScore]
    # Gold, then prediction.
    confusion: dict[str, dict[str, int]]
    by: dict[str, dict[str, GroupScore]]
    problems: Problems
    # The release that the predictions were made on, if they say.
    predicted_on: str | None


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
    # The macro-F1 of all the annotators' labels together.
    people: float | None
    # The version of the release that was scored on.
    release_version: str | None


class _Scored(NamedTuple):
    score: Score
    counts: Counts


def leaderboard(
    rows: Sequence[Row],
    all_rows: Sequence[Row],
    systems: Sequence[Predictions],
    rules: Rules,
    skip_unparsed: bool,
    release_version: str | None,
) -> Leaderboard:
    """Score each system on `rows`, which may be only a part of `all_rows`."""
    taxonomy = rules.taxonomy
    ranked = []
    for system in systems:
        counts = _counts(rows, system.labels, taxonomy, skip_unparsed)
        ranked.append(_Scored(_score(rows, system, counts, taxonomy, skip_unparsed), counts))
    ranked.sort(key=lambda scored: -scored.score.macro_f1)

    training = []
    if not any(row.split == "train" for row in rows):
        training = [row for row in all_rows if row.split == "train"]
    baselines_of = mixed_baselines if taxonomy.is_mixed else baselines
    shortcuts = baselines_of([case_of(row, rules) for row in rows], [case_of(row, rules) for row in training])
    return Leaderboard(
        rows=len(rows),
        scenes=len({row.scene_id for row in rows}),
        rows_without_gold=sum(1 for row in rows if not row.version.gold),
        skip_unparsed=skip_unparsed,
        scores=[scored.score for scored in ranked],
        comparisons=_comparisons(ranked),
        baselines={baseline.name: baseline.macro_f1 for baseline in shortcuts},
        baseline_training_rows=len(training),
        annotators=annotator_scores(rows, taxonomy),
        annotator_labels={
            f"annotator {number}": 2 * len(labelled) for number, labelled in _gold_rows_by_annotator(rows).items()
        },
        people=people_score(rows, taxonomy),
        release_version=release_version,
    )


def _comparisons(ranked: Sequence[_Scored]) -> list[Comparison]:
    pairs = list(combinations(ranked, 2))
    leads = corrected([f1_lead(better.counts, worse.counts) for better, worse in pairs])
    return [
        Comparison(
            better=better.score.name,
            worse=worse.score.name,
            difference=better.score.macro_f1 - worse.score.macro_f1,
            p=lead.p,
            too_few=lead.too_few,
        )
        for (better, worse), lead in zip(pairs, leads, strict=True)
    ]


def macro_f1(counts: Counts) -> float:
    return 100 * float(_f1_of_totals(counts.sum(axis=0)[None])[0])


def _f1_of_totals(totals: Array) -> Array:
    """Return macro-F1 on 0–1 for each row of totals, over the emotions that occur as gold or as a prediction."""
    named = totals[:, _GOLD] + totals[:, _PREDICTED]
    f1_by_emotion = 2 * totals[:, _RIGHT] / named.clip(1)
    emotions = (named > 0).sum(axis=1)
    return np.asarray(f1_by_emotion.sum(axis=1) / emotions.clip(1))


def _judged(row: Row, labels: Predicted, skip_unparsed: bool) -> list[tuple[str, str | None]]:
    """Return (gold, prediction) for each person who counts. A row with no prediction always counts, as wrong."""
    if row.id not in labels:
        return [(gold, None) for gold in labels_of(row)]
    pairs = zip(labels_of(row), labels[row.id], strict=False)
    if skip_unparsed:
        return [(gold, predicted) for gold, predicted in pairs if predicted]
    return list(pairs)


def _counts(rows: Sequence[Row], labels: Predicted, taxonomy: Taxonomy, skip_unparsed: bool = False) -> Counts:
    scene_ids = dict.fromkeys(row.scene_id for row in rows)
    scene_index = {id: index for index, id in enumerate(scene_ids)}
    column = {name: index for index, name in enumerate(taxonomy.emotions)}
    counts = np.zeros((len(scene_ids), 3, len(column)))
    for row in rows:
        scene = scene_index[row.scene_id]
        for gold, predicted in _judged(row, labels, skip_unparsed):
            counts[scene, _GOLD, column[gold]] += 1
            if predicted in column:
                counts[scene, _PREDICTED, column[predicted]] += 1
            if predicted == gold:
                counts[scene, _RIGHT, column[gold]] += 1
    return counts


def _score(rows: Sequence[Row], system: Predictions, counts: Counts, taxonomy: Taxonomy, skip_unparsed: bool) -> Score:
    confusion = Counter[tuple[str, str]]()
    both_right = []
    swapped = []
    for row in rows:
        pairs = _judged(row, system.labels, skip_unparsed)
        confusion.update((gold, predicted or NO_ANSWER) for gold, predicted in pairs)
        if len(pairs) == 2:
            (gold_a, predicted_a), (gold_b, predicted_b) = pairs
            both_right.append((predicted_a, predicted_b) == (gold_a, gold_b))
            swapped.append(gold_a != gold_b and (predicted_a, predicted_b) == (gold_b, gold_a))
    for_neutral = [predicted for gold, predicted in confusion.elements() if taxonomy.is_neutral(gold)]
    totals_by_emotion = zip(taxonomy.emotions, counts.sum(axis=0).T, strict=True)
    return Score(
        name=system.name,
        macro_f1=macro_f1(counts),
        interval=f1_interval(counts),
        accuracy=100 * counts[:, _RIGHT].sum() / max(confusion.total(), 1),
        both_right=100 * sum(both_right) / max(len(both_right), 1),
        swapped=_percentage(swapped) if taxonomy.is_mixed else None,
        false_emotion=_percentage([predicted not in (NEUTRAL, NO_ANSWER) for predicted in for_neutral]),
        labels=confusion.total(),
        all_emotions=system.all_emotions,
        chance=_chance(rows, taxonomy, system.all_emotions),
        emotions={name: _emotion_score(*totals) for name, totals in totals_by_emotion},
        confusion=_confusion_table(confusion, list(taxonomy.emotions)),
        by=_group_scores(rows, system.labels, taxonomy, skip_unparsed),
        problems=system.problems,
        predicted_on=system.release_version,
    )


def _percentage(marks: Sequence[bool]) -> float | None:
    return 100 * fmean(marks) if marks else None


def _emotion_score(gold: float, predicted: float, right: float) -> EmotionScore:
    return EmotionScore(
        labels=int(gold),
        precision=100 * right / predicted if predicted else None,
        recall=100 * right / gold if gold else None,
        f1=200 * right / (gold + predicted) if gold + predicted else None,
    )


def _confusion_table(confusion: Counter[tuple[str, str]], emotions: Sequence[str]) -> dict[str, dict[str, int]]:
    table = {}
    for gold in emotions:
        table[gold] = {predicted: confusion[gold, predicted] for predicted in (*emotions, NO_ANSWER)}
    return table


def _group_scores(
    rows: Sequence[Row], labels: Predicted, taxonomy: Taxonomy, skip_unparsed: bool
) -> dict[str, dict[str, GroupScore]]:
    """Score the rows by mode, by scenario type and by generator, wherever any row records one."""
    scores = defaultdict[str, dict[str, GroupScore]](dict)
    for field, value_of in _SPLITS_BY.items():
        groups = defaultdict(list)
        for row in rows:
            groups[value_of(row) or "not recorded"].append(row)
        if set(groups) == {"not recorded"} or (field == "contrast" and not taxonomy.is_mixed):
            continue
        for value, group in sorted(groups.items()):
            counts = _counts(group, labels, taxonomy, skip_unparsed)
            scores[field][value] = GroupScore(rows=len(group), macro_f1=macro_f1(counts) if counts.any() else None)
    return dict(scores)


def f1_interval(counts: Counts) -> Interval | None:
    answered = counts[counts.any(axis=(1, 2))]
    if len(answered) < MIN_PAIRS:
        return None
    low, high = score_interval(answered, _f1_of_totals, answered[:, _GOLD].sum())
    return 100 * low, 100 * high


def f1_lead(first: Counts, second: Counts) -> Effect:
    """Test the first system's lead in macro-F1, by swapping the two systems' answers scene by scene."""
    differs = (first != second).any(axis=(1, 2))
    gaps = (first - second)[differs]
    both = (first + second).sum(axis=0)

    def lead(signs: Array) -> Array:
        gap = np.tensordot(signs, gaps, 1)
        return np.asarray(100 * (_f1_of_totals((both + gap) / 2) - _f1_of_totals((both - gap) / 2)))

    return swap_test(len(first), len(gaps), lead)


def _chance(rows: Sequence[Row], taxonomy: Taxonomy, all_emotions: bool) -> float:
    """Return the macro-F1 of the counts that even guessing among the options gives on average."""
    names = list(taxonomy.emotions)
    expected = np.zeros((3, len(names)))
    questions = Counter[tuple[str, tuple[str, ...]]]()
    for row in rows:
        for side, gold in enumerate(labels_of(row)):
            questions[gold, tuple(names if all_emotions else _offered(row, side, taxonomy))] += 1
    for (gold, offered), times in questions.items():
        expected[_GOLD, names.index(gold)] += times
        expected[_RIGHT, names.index(gold)] += times / len(offered)
        for name in taxonomy.emotions.keys() & offered:
            expected[_PREDICTED, names.index(name)] += times / len(offered)
    return macro_f1(expected[None])


def _offered(row: Row, side: int, taxonomy: Taxonomy) -> list[str]:
    if has_own_options(row):
        return sorted(row.options[side].values())
    return taxonomy.options(labels_of(row)[side])


def f1_of(rows: Sequence[Row], labels: Predicted, taxonomy: Taxonomy) -> float:
    return macro_f1(_counts(rows, labels, taxonomy))


def annotator_scores(rows: Sequence[Row], taxonomy: Taxonomy) -> dict[str, float]:
    """Return each annotator's macro-F1 against gold, on the rows that they labelled."""
    scores = {}
    for number, labelled in _gold_rows_by_annotator(rows).items():
        labels = {row.id: row.annotations[number] for row in labelled}
        scores[f"annotator {number}"] = f1_of(labelled, labels, taxonomy)
    return scores


def people_score(rows: Sequence[Row], taxonomy: Taxonomy) -> float | None:
    """Return the macro-F1 of all the annotators' labels against gold, as if one person had given them."""
    counts = [
        _counts(labelled, {row.id: row.annotations[number] for row in labelled}, taxonomy)
        for number, labelled in _gold_rows_by_annotator(rows).items()
    ]
    return macro_f1(np.concatenate(counts)) if counts else None


def _gold_rows_by_annotator(rows: Sequence[Row]) -> dict[int, list[Row]]:
    by_annotator = defaultdict(list)
    for row in rows:
        if row.version.gold:
            for number in row.annotations:
                by_annotator[number].append(row)
    return dict(sorted(by_annotator.items()))

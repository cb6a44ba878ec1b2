"""How well words alone name the emotions, beside how well they do in people's own accounts."""

import warnings
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import StratifiedKFold
from threadpoolctl import threadpool_limits

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.audit.cases import Case
from chiaroscuro.pipeline.support.seeds import digest

MAX_WORDS = 20_000
FOLDS = 10
# Above this many rows, fewer folds give the same figure in far less time.
LARGE = 2000
FOLDS_IF_LARGE = 3
# What this model scores on so many accounts of five negative emotions, which people wrote and in which the words for
# feelings are masked (crowd-enVent; Troiano, Oberländer and Klinger, 2023). `benchmarks/words.py` measures it.
PEOPLE = {20: 28, 50: 32, 100: 38, 200: 40, 300: 43, 500: 45, 1000: 50}
MOST_ACCOUNTS = max(PEOPLE)
_PEOPLES_CHANCE = 20
# With fewer labelled scenes, no baseline says anything.
MIN_SCENES = 20


class GivenAway(NamedTuple):
    scene_id: str
    sentence: str
    # The probability that the model gave the right emotion, as the mean over the two people.
    confidence: float


def tfidf(sentences: Sequence[str]) -> Any:
    return TfidfVectorizer(sublinear_tf=True, max_features=MAX_WORDS).fit_transform(sentences)


def fitted(features: Any, labels: NDArray[Any]) -> Any:
    # On sparse features, BLAS threads spend their time waiting for one another.
    with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
        return LogisticRegression(C=10).fit(features, labels)


class Guesses(NamedTuple):
    labels: NDArray[Any]
    # For each row, the probability that was given to its true label.
    confidence: NDArray[Any]


def cross_validated(features: Any, labels: NDArray[Any], shuffle: int = 0) -> Guesses:
    """Guess each row's label with a model that has not seen that row."""
    _, rows_per_label = np.unique(labels, return_counts=True)
    folds = min(FOLDS if len(labels) <= LARGE else FOLDS_IF_LARGE, max(rows_per_label))
    guesses = Guesses(np.full_like(labels, ""), np.zeros(len(labels)))
    if folds < 2:
        return guesses
    with warnings.catch_warnings(action="ignore"):  # A rare emotion cannot be in every fold.
        splits = list(StratifiedKFold(folds, shuffle=True, random_state=shuffle).split(features, labels))
    for train, test in splits:
        if len(set(labels[train])) == 1:
            guesses.labels[test] = labels[train][0]
            guesses.confidence[test] = labels[test] == labels[train][0]
            continue
        model = fitted(features[train], labels[train])
        probabilities = model.predict_proba(features[test])
        guesses.labels[test] = model.classes_[probabilities.argmax(axis=1)]
        is_true_label = model.classes_ == labels[test][:, None]
        guesses.confidence[test] = (probabilities * is_true_label).sum(axis=1)
    return guesses


def one_version_each(cases: Sequence[Case]) -> list[Case]:
    """Of each labelled scene, the version with gold, or else either. They come in an order that is drawn by lot."""
    by_lot = sorted((case for case in cases if case.pair), key=lambda case: (not case.has_gold, digest(case.id)))
    chosen: dict[str, Case] = {}
    for case in by_lot:
        chosen.setdefault(case.scene_id, case)
    return sorted(chosen.values(), key=lambda case: digest(case.scene_id))


def emotions_of(cases: Sequence[Case], side: int) -> NDArray[Any]:
    return np.array([case.pair[side] for case in cases if case.pair])


def guess_both(scenes: Sequence[Case]) -> list[Guesses]:
    """The guesses for the positive people of these scenes, and those for the negative ones."""
    features = tfidf([case.sentence for case in scenes])
    return [cross_validated(features, emotions_of(scenes, side)) for side in (0, 1)]


def easiest_first(cases: Sequence[Case]) -> list[GivenAway]:
    """The labelled scenes in the order of how well their words predict their emotions."""
    scenes = one_version_each(cases)
    if len(scenes) < MIN_SCENES:
        raise InputError(f"Words can be judged only on {MIN_SCENES} scenes or more, and there are {len(scenes)}.")
    confidences = np.mean([of_side.confidence for of_side in guess_both(scenes)], axis=0)
    ranked = [
        GivenAway(case.scene_id, case.sentence, float(confidence))
        for case, confidence in zip(scenes, confidences, strict=True)
    ]
    return sorted(ranked, key=lambda scene: -scene.confidence)


def people_score(scenes: int, guessing: float) -> float:
    """The accuracy on as many of people's own accounts, scaled to a set in which guessing scores `guessing`."""
    measured = float(np.interp(np.log(scenes), np.log(list(PEOPLE)), list(PEOPLE.values())))
    way_to_perfect = (measured - _PEOPLES_CHANCE) / (100 - _PEOPLES_CHANCE)
    return guessing + way_to_perfect * (100 - guessing)

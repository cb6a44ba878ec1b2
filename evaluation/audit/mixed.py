"""Shortcut baselines for a mixed set, in which nothing tells a model a person's valence."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from sklearn.feature_extraction.text import TfidfVectorizer
from sklearn.metrics import f1_score

from chiaroscuro.evaluation.audit import shortcuts
from chiaroscuro.evaluation.audit.cases import Case
from chiaroscuro.evaluation.audit.shortcuts import SIDES, Baseline, Fold
from chiaroscuro.evaluation.audit.words import MAX_WORDS, MIN_SCENES, emotions_of

ALL_CONTRASTS = ", all contrasts"


def mixed_baselines(cases: Sequence[Case], training: Sequence[Case] = ()) -> list[Baseline]:
    """Like `shortcuts.baselines`, but one model names either person's label, out of them all."""
    tested = shortcuts.sampled(cases)
    training = shortcuts.sampled(training)
    if not tested or shortcuts.scene_count(training or tested) < MIN_SCENES:
        return []
    cases = [*tested, *training]
    # These have an entry for each person: the first of each case's pair, and then the second.
    labels = np.concatenate([emotions_of(cases, side) for side in SIDES])
    is_tested = np.tile(np.arange(len(cases)) < len(tested), 2)
    folds = [
        Fold(np.r_[train, train + len(cases)], np.r_[test, test + len(cases)])
        for train, test in shortcuts.folds_of(tested, training)
    ]
    truth = labels[is_tested]

    scored = []
    for name, view in (shortcuts.VIEWS | {shortcuts.BAG_OF_WORDS: lambda case, side: case.sentence}).items():
        texts = [view(case, side) for side in SIDES for case in cases]
        try:
            features = TfidfVectorizer(sublinear_tf=True, max_features=MAX_WORDS).fit_transform(texts)
        except ValueError:  # No row has a role.
            continue
        guesses = shortcuts.guess(features, labels, folds, strength=10)[is_tested]
        scored.append(
            Baseline(
                name=name + ALL_CONTRASTS,
                scenes=shortcuts.scene_count(tested),
                valence_accuracy=None,
                macro_f1=100 * f1_score(truth, guesses, average="macro", labels=np.unique(truth)),
                emotion_accuracy=100 * float(np.mean(truth == guesses)),
                commonest=100 * max(Counter(truth.tolist()).values()) / len(truth),
            )
        )
    return scored

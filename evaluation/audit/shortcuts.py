"""How well simple models do without understanding the scene."""

import warnings
from collections import Counter
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from chiaroscuro.evaluation.audit.cases import Case
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.records import Record

FOLDS = 5
MIN_SCENES = 20
CUE_SHARE, CUE_RATIO = 0.5, 3
# More scenes than this change the figures little, and the time a lot.
MAX_SCENES = 20_000


class Baseline(Record):
    name: str
    scenes: int
    # Who is the positive person, where chance is 50. A bag of words is the same for both, so it has none.
    valence_accuracy: float | None
    # Which emotion, given the valence.
    macro_f1: float
    emotion_accuracy: float
    # The accuracy of always naming each valence's commonest emotion.
    commonest: float


class Cue(Record):
    """A word that is in most of one emotion's scenes, and in few of its rivals'."""

    emotion: str
    word: str
    share: float
    p: float


def _position(case: Case, side: int) -> str:
    is_a = case.a_is_positive == (side == 0)
    first = None if case.positive_first is None else case.positive_first == (side == 0)
    return f"a_{is_a} first_{first} a_{is_a}_{case.mode} first_{first}_{case.mode}"


_VIEWS: dict[str, Callable[[Case, int], str]] = {
    "role only": lambda case, side: case.roles[side],
    "position only": _position,
    "bag of words": lambda case, side: case.sentence,
}


def baselines(cases: Sequence[Case], training: Sequence[Case] = ()) -> list[Baseline]:
    """Fitted on `training`, or else cross-validated by scene. Empty if there are too few scenes to learn from."""
    tested, training = _sample(cases), _sample(training)
    scenes, cases = len({case.scene_id for case in tested}), [*tested, *training]
    if not tested or len({case.scene_id for case in training or tested}) < MIN_SCENES:
        return []
    rows = np.arange(len(cases))
    folds = (
        [(rows[len(tested) :], rows[: len(tested)])]
        if training
        else [*GroupKFold(FOLDS, shuffle=True, random_state=0).split(rows, groups=[c.scene_id for c in cases])]
    )
    both_people = [(np.r_[train, train + len(cases)], np.r_[test, test + len(cases)]) for train, test in folds]
    emotions = [np.array([case.pair[side] for case in cases if case.pair]) for side in (0, 1)]
    valences, counted, found = np.repeat([0, 1], len(cases)), np.tile(rows < len(tested), 2), []
    truth = np.concatenate(emotions)[counted]
    commonest = sum(max(Counter(own[: len(tested)].tolist()).values()) for own in emotions) / len(truth)
    for name, view in _VIEWS.items():
        texts = [view(case, side) for side in (0, 1) for case in cases]
        try:
            features = CountVectorizer(binary=True, max_features=20_000).fit_transform(texts)
        except ValueError:  # No row has a role.
            continue
        guesses = np.concatenate([_guess(features[valences == own], emotions[own], folds) for own in (0, 1)])[counted]
        accuracy = None
        if name != "bag of words":
            accuracy = 100 * float(np.mean((_guess(features, valences, both_people) == valences)[counted]))
        found.append(
            Baseline(
                name=name,
                scenes=scenes,
                valence_accuracy=accuracy,
                macro_f1=100 * f1_score(truth, guesses, average="macro"),
                emotion_accuracy=100 * float(np.mean(truth == guesses)),
                commonest=100 * commonest,
            )
        )
    return found


def cues(cases: Sequence[Case]) -> list[Cue]:
    """Each emotion's strongest, if it has one. `p` counts a scene once, and is corrected for all the words tried."""
    cases, vectorizer = _sample(cases), CountVectorizer(binary=True, min_df=3, max_features=20_000)
    try:
        present = vectorizer.fit_transform([case.sentence for case in cases])
    except ValueError:  # Too few rows for any word to count.
        return []
    everywhere, found = np.ravel(present.sum(axis=0)), []
    per_scene = len(cases) / len({case.scene_id for case in cases})
    for side in (0, 1):
        labels = np.array([case.pair[side] for case in cases if case.pair])
        for emotion, rows in Counter(labels.tolist()).items():
            own = np.ravel(present[labels == emotion].sum(axis=0))
            elsewhere = (everywhere - own) / max(len(cases) - rows, 1)
            (common,) = np.nonzero((own / rows > CUE_SHARE) & (own / rows > CUE_RATIO * elsewhere))
            if len(common):
                best = common[np.argmax(own[common] / rows - elsewhere[common])]
                hits, *totals = (round(n / per_scene) for n in (own[best], len(cases), everywhere[best], rows))
                p = hypergeom.sf(hits - 1, *totals) * np.sum(everywhere > CUE_SHARE * rows) * len(set(labels)) * 2
                word = str(vectorizer.get_feature_names_out()[best])
                found.append(Cue(emotion=emotion, word=word, share=own[best] / rows, p=min(p, 1)))
    return sorted(found, key=lambda cue: cue.p)


def telling_words(cases: Sequence[Case], most: int = 6) -> dict[str, list[str]]:
    """The words most tied to each emotion, against the others of its valence, by the z-score of their log odds."""
    cases = _sample(cases)
    vectorizer = CountVectorizer(binary=True, min_df=3, max_features=20_000)
    try:
        present = vectorizer.fit_transform([case.sentence for case in cases])
    except ValueError:  # Too few rows for any word to count.
        return {}
    strength: dict[str, float] = {}
    vocabulary, everywhere, found = vectorizer.get_feature_names_out(), np.ravel(present.sum(axis=0)), {}
    for side in (0, 1):
        labels = np.array([case.pair[side] for case in cases if case.pair])
        for emotion in dict.fromkeys(labels.tolist()):
            own = np.ravel(present[labels == emotion].sum(axis=0))
            rows, other = int(np.sum(labels == emotion)), everywhere - own
            cells = np.array([own, rows - own, other, len(cases) - rows - other]) + 0.5
            z = np.log(cells[0] * cells[3] / (cells[1] * cells[2])) / np.sqrt((1 / cells).sum(axis=0))
            found[emotion] = [str(vocabulary[i]) for i in np.argsort(-z, kind="stable")[:most] if z[i] > 2.5]
            strength[emotion] = z.max()
    return dict(sorted(found.items(), key=lambda item: -strength[item[0]]))


def _sample(cases: Sequence[Case]) -> list[Case]:
    ids = sorted({case.scene_id for case in cases if case.pair})
    kept = set(rng("shortcuts").sample(ids, min(len(ids), MAX_SCENES)))
    return [case for case in cases if case.pair and case.scene_id in kept]


def _guess(features: Any, labels: NDArray[Any], folds: Sequence[tuple[Any, Any]]) -> NDArray[Any]:
    guesses = labels.copy()
    for train, test in folds:
        if len(set(labels[train])) == 1:
            guesses[test] = labels[train][0]
            continue
        # On sparse features, BLAS threads spend their time waiting for one another.
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            model = LogisticRegression(max_iter=60).fit(features[train], labels[train])
        guesses[test] = model.predict(features[test])
    return guesses

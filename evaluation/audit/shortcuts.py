"""How well simple models do without understanding the scene."""

import re
import warnings
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.stats import hypergeom
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import GroupKFold
from threadpoolctl import threadpool_limits

from chiaroscuro.evaluation.audit import words
from chiaroscuro.evaluation.audit.cases import Case
from chiaroscuro.evaluation.audit.words import MAX_WORDS, MIN_SCENES, emotions_of
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.records import Record

FOLDS = 5
# A cue is in more than this share of an emotion's rows, and this many times as common there as elsewhere.
CUE_SHARE = 0.5
CUE_RATIO = 3
# The z-score above which a word is said to be tied to an emotion.
TELLING_Z = 2.5
# More scenes than this change the figures little, and the time a lot.
MAX_SCENES = 20_000
# Words that tell nothing by themselves, and that no writer could do without. They are never named as a cause.
_GRAMMAR = frozenset(
    """an the he she it they him her them his its their herself himself themselves this that these those who whom whose
    which and but or so as at by for from in into of on onto to with is are was were be been being has have had
    does when where then than there""".split()  # noqa: SIM905
)

ROLE_ONLY = "role only"
POSITION_ONLY = "position only"
BAG_OF_WORDS = "bag of words"
# A case holds the positive person first.
POSITIVE = 0
NEGATIVE = 1
SIDES = (POSITIVE, NEGATIVE)


class BesidePeople(Record):
    """A bag of words on so many of these scenes, and on as many accounts that people wrote."""

    scenes: int
    accuracy: float
    people: float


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
    beside_people: BesidePeople | None = None


class Cue(Record):
    """A word that is in most of one emotion's scenes, and in few of its rivals'."""

    emotion: str
    word: str
    share: float
    p: float


class Fold(NamedTuple):
    """The indices to fit a model on, and those that it then guesses."""

    train: NDArray[Any]
    test: NDArray[Any]


class WordCounts(NamedTuple):
    """How many rows hold each word of a vocabulary, among one emotion's rows and among all."""

    emotion: str
    vocabulary: NDArray[Any]
    in_emotion: NDArray[Any]
    everywhere: NDArray[Any]
    emotion_rows: int
    all_rows: int
    # How many emotions of the same valence occur, this one included.
    emotions_of_valence: int


def _position(case: Case, side: int) -> str:
    is_positive = side == POSITIVE
    is_a = case.a_is_positive == is_positive
    is_first = None if case.positive_first is None else case.positive_first == is_positive
    return f"a_{is_a} first_{is_first} a_{is_a}_{case.mode} first_{is_first}_{case.mode}"


# All that each of these baselines sees of one person, as a text.
VIEWS: dict[str, Callable[[Case, int], str]] = {
    ROLE_ONLY: lambda case, side: case.roles[side],
    POSITION_ONLY: _position,
}


def baselines(cases: Sequence[Case], training: Sequence[Case] = ()) -> list[Baseline]:
    """Score the simple models on `cases`, after fitting them on `training`, or else by cross-validation.

    The list is empty if there are too few scenes to learn from.
    """
    tested = sampled(cases)
    training = sampled(training)
    if not tested or scene_count(training or tested) < MIN_SCENES:
        return []
    cases = [*tested, *training]
    folds = folds_of(tested, training)

    # The arrays below have an entry for each person: the positive ones of all cases, and then the negative ones.
    valences = np.repeat(SIDES, len(cases))
    is_tested = np.tile(np.arange(len(cases)) < len(tested), 2)
    person_folds = [Fold(np.r_[train, train + len(cases)], np.r_[test, test + len(cases)]) for train, test in folds]
    emotions = [emotions_of(cases, side) for side in SIDES]
    truth = np.concatenate(emotions)[is_tested]

    scored = []
    for name, view in VIEWS.items():
        texts = [view(case, side) for side in SIDES for case in cases]
        try:
            features = CountVectorizer(binary=True, max_features=MAX_WORDS).fit_transform(texts)
        except ValueError:  # No row has a role.
            continue
        guesses_by_side = [guess(features[valences == side], emotions[side], folds) for side in SIDES]
        guesses = np.concatenate(guesses_by_side)[is_tested]
        is_right = guess(features, valences, person_folds) == valences
        valence_accuracy = 100 * float(np.mean(is_right[is_tested]))
        scored.append(
            Baseline(
                name=name,
                scenes=scene_count(tested),
                valence_accuracy=valence_accuracy,
                macro_f1=100 * f1_score(truth, guesses, average="macro"),
                emotion_accuracy=100 * float(np.mean(truth == guesses)),
                commonest=100 * _commonest_share(tested),
            )
        )
    if any(re.search(r"\w\w", case.sentence) for case in cases):
        scored.append(_trained_words(tested, training) if training else _cross_validated_words(tested))
    return scored


def _trained_words(tested: Sequence[Case], training: Sequence[Case]) -> Baseline:
    features = words.tfidf([case.sentence for case in (*tested, *training)])
    guesses = []
    for side in SIDES:
        labels = emotions_of(training, side)
        if len(set(labels)) == 1:
            guesses.append(np.repeat(labels[0], len(tested)))
        else:
            guesses.append(words.fitted(features[len(tested) :], labels).predict(features[: len(tested)]))
    return _words_baseline(tested, guesses)


def _cross_validated_words(cases: Sequence[Case]) -> Baseline:
    def scored(scenes: Sequence[Case]) -> Baseline:
        return _words_baseline(scenes, [guesses.labels for guesses in words.guess_both(scenes)])

    scenes = words.one_version_each(cases)
    baseline = scored(scenes)
    # The figure grows with the set, so a set that is larger than the people's is compared by a part of it.
    compared = scored(scenes[: words.MOST_ACCOUNTS]) if len(scenes) > words.MOST_ACCOUNTS else baseline
    people = words.people_score(compared.scenes, compared.commonest)
    beside = BesidePeople(scenes=compared.scenes, accuracy=compared.emotion_accuracy, people=people)
    return baseline.model_copy(update={"beside_people": beside})


def _words_baseline(cases: Sequence[Case], guesses_by_side: Sequence[NDArray[Any]]) -> Baseline:
    truth = np.concatenate([emotions_of(cases, side) for side in SIDES])
    guesses = np.concatenate(guesses_by_side)
    return Baseline(
        name=BAG_OF_WORDS,
        scenes=scene_count(cases),
        valence_accuracy=None,
        macro_f1=100 * f1_score(truth, guesses, average="macro", labels=np.unique(truth)),
        emotion_accuracy=100 * float(np.mean(truth == guesses)),
        commonest=100 * _commonest_share(cases),
    )


def folds_of(tested: Sequence[Case], training: Sequence[Case]) -> list[Fold]:
    """Return folds over the tested cases followed by the training ones. No scene is on both sides of a drawn fold."""
    indices = np.arange(len(tested) + len(training))
    if training:
        return [Fold(train=indices[len(tested) :], test=indices[: len(tested)])]
    splitter = GroupKFold(FOLDS, shuffle=True, random_state=0)
    return [Fold(train, test) for train, test in splitter.split(indices, groups=[case.scene_id for case in tested])]


def _commonest_share(cases: Sequence[Case]) -> float:
    """Return the share of people who feel their valence's commonest emotion."""
    people = 0
    for side in SIDES:
        people += max(Counter(emotions_of(cases, side).tolist()).values())
    return people / (2 * len(cases))


def cues(cases: Sequence[Case]) -> list[Cue]:
    """Return the strongest cue of each emotion that has one, the most significant first."""
    cases = sampled(cases)
    strongest = [_strongest_cue(counts, scene_count(cases)) for counts in _word_counts(cases)]
    return sorted(filter(None, strongest), key=lambda cue: cue.p)


def _strongest_cue(counts: WordCounts, scenes: int) -> Cue | None:
    share = counts.in_emotion / counts.emotion_rows
    share_elsewhere = (counts.everywhere - counts.in_emotion) / max(counts.all_rows - counts.emotion_rows, 1)
    (candidates,) = np.nonzero((share > CUE_SHARE) & (share > CUE_RATIO * share_elsewhere))
    if not len(candidates):
        return None
    best = candidates[np.argmax(share[candidates] - share_elsewhere[candidates])]

    # The test counts a scene once, and is corrected for all the words and emotions that were tried.
    def as_scenes(rows: int) -> int:
        return round(rows / (counts.all_rows / scenes))

    p = hypergeom.sf(
        as_scenes(counts.in_emotion[best]) - 1,
        as_scenes(counts.all_rows),
        as_scenes(counts.everywhere[best]),
        as_scenes(counts.emotion_rows),
    )
    words_tried = np.sum(counts.everywhere > CUE_SHARE * counts.emotion_rows)
    p = p * words_tried * counts.emotions_of_valence * len(SIDES)
    return Cue(emotion=counts.emotion, word=str(counts.vocabulary[best]), share=share[best], p=min(p, 1))


def telling_words(cases: Sequence[Case], most: int = 6) -> dict[str, list[str]]:
    """Return the words most tied to each emotion, against the others of its valence. The strongest tie is first."""
    telling = {}
    strength = {}
    for counts in _word_counts(sampled(cases)):
        z = _log_odds_z(counts)
        strongest = np.argsort(-z, kind="stable")[:most]
        telling[counts.emotion] = [str(counts.vocabulary[index]) for index in strongest if z[index] > TELLING_Z]
        strength[counts.emotion] = z.max()
    return {emotion: telling[emotion] for emotion in sorted(telling, key=lambda emotion: -strength[emotion])}


def _log_odds_z(counts: WordCounts) -> NDArray[Any]:
    """Return, for each word, the z-score of its log odds in the emotion's rows against the rest."""
    elsewhere = counts.everywhere - counts.in_emotion
    other_rows = counts.all_rows - counts.emotion_rows
    cells = np.array([counts.in_emotion, counts.emotion_rows - counts.in_emotion, elsewhere, other_rows - elsewhere])
    cells = cells + 0.5
    present_here, absent_here, present_elsewhere, absent_elsewhere = cells
    log_odds = np.log(present_here * absent_elsewhere / (absent_here * present_elsewhere))
    return np.asarray(log_odds / np.sqrt((1 / cells).sum(axis=0)))


def _word_counts(cases: Sequence[Case]) -> Iterator[WordCounts]:
    vectorizer = CountVectorizer(binary=True, min_df=3, max_features=MAX_WORDS, stop_words=sorted(_GRAMMAR))
    try:
        present = vectorizer.fit_transform([case.sentence for case in cases])
    except ValueError:  # Too few rows for any word to count.
        return
    vocabulary = vectorizer.get_feature_names_out()
    everywhere = np.ravel(present.sum(axis=0))
    for side in SIDES:
        labels = emotions_of(cases, side)
        rows_by_emotion = Counter(labels.tolist())
        for emotion, rows in rows_by_emotion.items():
            yield WordCounts(
                emotion=emotion,
                vocabulary=vocabulary,
                in_emotion=np.ravel(present[labels == emotion].sum(axis=0)),
                everywhere=everywhere,
                emotion_rows=rows,
                all_rows=len(cases),
                emotions_of_valence=len(rows_by_emotion),
            )


def scene_count(cases: Sequence[Case]) -> int:
    return len({case.scene_id for case in cases})


def sampled(cases: Sequence[Case]) -> list[Case]:
    """Return the labelled cases of at most MAX_SCENES scenes."""
    ids = sorted({case.scene_id for case in cases if case.pair})
    kept = set(rng("shortcuts").sample(ids, min(len(ids), MAX_SCENES)))
    return [case for case in cases if case.pair and case.scene_id in kept]


def guess(features: Any, labels: NDArray[Any], folds: Sequence[Fold], strength: float = 1) -> NDArray[Any]:
    """Return the labels, with those that a fold tests replaced by a logistic regression's guesses."""
    guesses = labels.copy()
    for train, test in folds:
        if len(set(labels[train])) == 1:
            guesses[test] = labels[train][0]
            continue
        # On sparse features, BLAS threads spend their time waiting for one another.
        with warnings.catch_warnings(action="ignore"), threadpool_limits(1):
            model = LogisticRegression(C=strength, max_iter=60).fit(features[train], labels[train])
        guesses[test] = model.predict(features[test])
    return guesses

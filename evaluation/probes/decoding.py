"""How much a set of ratings says about the valence, the arousal and the emotion."""

from collections import Counter
from collections.abc import Mapping
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pydantic import RootModel
from scipy import stats
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from chiaroscuro.evaluation.probes.ratings import ENOUGH_EMOTIONS, MIN_SCENES, Ratings
from chiaroscuro.evaluation.probes.result import Part, too_few
from chiaroscuro.evaluation.report.sections import Bars, Cell, Section, Table, p_value
from chiaroscuro.evaluation.significance import ALPHA, correlation, holm
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import VALENCES, Record
from chiaroscuro.taxonomy.yaml_file import load_yaml

_QUADRANTS = Path(__file__).with_name("quadrants.yaml")
# No ranking of fewer can be significant.
_MIN_RANKED = 5


class Quadrant(NamedTuple):
    valence: str | None
    arousal: str | None


class Prediction(Record):
    ratings: int
    accuracy: float
    macro_f1: float
    # The accuracy of always naming the commonest emotion.
    chance: float
    p: float
    f1: dict[str, float]
    # Each dimension's share of the regressions' weights, largest first.
    used: dict[str, float]


def quadrants(emotions: list[str], taxonomy: Taxonomy) -> dict[str, Quadrant]:
    """Place each emotion by valence and arousal, where they are known. The taxonomy has the last word on valence."""
    table = load_yaml(_QUADRANTS, RootModel[dict[str, dict[str, list[str]]]]).root
    known: dict[str, Quadrant] = {}
    for valence, by_arousal in table.items():
        for arousal, names in by_arousal.items():
            known |= dict.fromkeys(names, Quadrant(valence, arousal))
    places = {}
    for name in emotions:
        listed = known.get(name, Quadrant(None, None))
        places[name] = Quadrant(taxonomy.valence(name) or listed.valence, listed.arousal)
    return places


def predict(ratings: Ratings, classes: Mapping[str, str]) -> Prediction | None:
    """Measure how well the ratings tell classes apart. `classes` has each emotion's.

    The model is logistic regression, one class against the rest, cross-validated by scene. The result is None unless
    two classes have an emotion with enough scenes.
    """
    classes = {emotion: classes[emotion] for emotion in ratings.emotions_with(MIN_SCENES) if emotion in classes}
    names = sorted(set(classes.values()))
    if len(names) < 2:
        return None
    kept = np.isin(ratings.emotions, list(classes))
    features = StandardScaler().fit_transform(ratings.unit[kept])
    labels = np.array([classes[emotion] for emotion in ratings.emotions[kept]])
    scenes = np.array([row.scene_id for row in ratings.rows])[kept]

    model = OneVsRestClassifier(LogisticRegression())
    folds = StratifiedGroupKFold(MIN_SCENES, shuffle=True, random_state=0)
    with threadpool_limits(1):
        guesses = cross_val_predict(model, features, labels, groups=scenes, cv=folds)
        model.fit(features, labels)
    weights = np.abs([regression.coef_[0] for regression in model.estimators_]).mean(axis=0)
    weight_shares = 100 * weights / (weights.sum() or 1)
    used = dict(zip(ratings.dimensions.names, weight_shares.tolist(), strict=True))

    accuracy = np.mean(guesses == labels)
    chance = max(Counter(labels).values()) / len(labels)
    # The ratings of one class in one scene are not independent, so the test counts them once.
    trials = len(set(zip(scenes, labels, strict=True)))
    f1 = 100 * f1_score(labels, guesses, labels=names, average=None)
    return Prediction(
        ratings=len(labels),
        accuracy=100 * accuracy,
        macro_f1=f1.mean(),
        chance=100 * chance,
        p=stats.binomtest(round(accuracy * trials), trials, chance, alternative="greater").pvalue,
        f1=dict(zip(names, f1.tolist(), strict=True)),
        used={name: used[name] for name in sorted(used, key=lambda name: -used[name])},
    )


def levels(ratings: Ratings, places: Mapping[str, Quadrant]) -> dict[str, Prediction | None]:
    """Predict from coarse to fine: the valence, the quadrant, and then the arousal and the emotion within a valence.

    Ratings that carry only the valence beat chance on the first two, and on no other.
    """
    valence_of = {emotion: place.valence for emotion, place in places.items() if place.valence}
    arousal_of = {emotion: place.arousal for emotion, place in places.items() if place.arousal}
    quadrant_of = {emotion: f"{place.valence} {place.arousal}" for emotion, place in places.items() if place.arousal}
    by_level = {"valence": predict(ratings, valence_of), "quadrant": predict(ratings, quadrant_of)}
    for level, classes in (("arousal", arousal_of), ("emotion", {emotion: emotion for emotion in places})):
        by_valence = _within_each_valence(ratings, classes, valence_of)
        for valence in VALENCES:
            by_level[f"{level} within {valence}"] = by_valence.get(valence)
    return by_level


def _within_each_valence(
    ratings: Ratings, classes: Mapping[str, str], valence_of: Mapping[str, str]
) -> dict[str, Prediction]:
    """Predict the classes among each valence's emotions apart, with Holm's correction for testing both."""
    predictions: dict[str, Prediction] = {}
    for valence in VALENCES:
        classes_here = {emotion: name for emotion, name in classes.items() if valence_of.get(emotion) == valence}
        if prediction := predict(ratings, classes_here):
            predictions[valence] = prediction
    ps = holm([prediction.p for prediction in predictions.values()])
    return {name: predictions[name].model_copy(update={"p": p}) for name, p in zip(predictions, ps, strict=True)}


def levels_part(by_level: Mapping[str, Prediction | None], places: Mapping[str, Quadrant]) -> Part:
    title = "From valence down to the emotion"
    predicted = {level: prediction for level, prediction in by_level.items() if prediction}
    if not predicted:
        return too_few(title, f"{ENOUGH_EMOTIONS}, of a known valence")
    rows: list[list[Cell]] = []
    for level, prediction in by_level.items():
        if prediction:
            rows.append([level, prediction.ratings, prediction.accuracy, prediction.chance, p_value(prediction.p)])
        else:
            rows.append([level, None, None, None, "too few"])
    series = {
        "accuracy": [prediction.accuracy for prediction in predicted.values()],
        "commonest": [prediction.chance for prediction in predicted.values()],
    }
    text = (
        "A quadrant is a valence with high or low arousal. The valence alone beats chance on the quadrant "
        "and on the emotion, so the rows within a valence show what else the ratings carry."
    )
    if unplaced := [emotion for emotion, place in places.items() if not place.arousal]:
        text += f" No quadrant is known for {', '.join(unplaced)}."
    return Part(
        by_level,
        Section(
            title=title,
            text=text,
            table=Table(header=["To be told", "Ratings", "Accuracy", "Commonest", "Test"], rows=rows),
            plot=Bars(labels=list(predicted), series=series, axis="% right"),
        ),
    )


def finding(count: int, overall: Prediction | None, by_level: Mapping[str, Prediction | None]) -> str:
    """Say in a sentence or two the finest thing that `count` ratings were seen to tell apart."""
    these = f"These {count:,} ratings"
    if overall is None:
        return f"{these} cannot tell whether ratings carry the emotion: too few emotions have enough scenes."
    within: dict[str, Prediction] = {}
    for valence in VALENCES:
        if prediction := by_level[f"emotion within {valence}"]:
            within[valence] = prediction
    detail = "; ".join(f"{name}: {_against_chance(result)}, {p_value(result.p)}" for name, result in within.items())

    told_apart = [name for name, result in within.items() if result.p < ALPHA]
    if told_apart:
        leading = ", and ".join(f"{_weightiest(within[name])} among the {name} ones" for name in told_apart)
        return (
            f"{these} tell the emotions apart within the {' and the '.join(told_apart)} valence ({detail}). What "
            f"weighs most is {leading}."
        )
    of_valence = by_level["valence"]
    if of_valence and of_valence.p < ALPHA:
        if within:
            beyond = f"were not seen to tell the emotions within one apart ({detail})"
        else:
            beyond = "too few emotions of one valence have enough scenes to test for more"
        return f"{these} tell the valence ({_against_chance(of_valence)}), and {beyond}."
    if overall.p >= ALPHA:
        return f"{these} name the emotion no better than guessing ({_against_chance(overall)})."
    return f"{these} tell these labels apart ({_against_chance(overall)}), which may be by their valence alone."


def _against_chance(prediction: Prediction) -> str:
    return f"{prediction.accuracy:.0f}% right, against {prediction.chance:.0f}% for the commonest"


def _weightiest(prediction: Prediction) -> str:
    return next(iter(prediction.used))


def prediction_part(prediction: Prediction | None) -> Part:
    title = "From ratings to emotion"
    if prediction is None:
        return too_few(title, ENOUGH_EMOTIONS)
    return Part(
        prediction,
        Section(
            title=title,
            text=f"On {prediction.ratings:,} ratings, cross-validated by scene: accuracy {prediction.accuracy:.1f} "
            f"against {prediction.chance:.1f} for the commonest emotion ({p_value(prediction.p)}), and macro-F1 "
            f"{prediction.macro_f1:.1f}.",
            table=Table(header=["Emotion", "F1"], rows=list(prediction.f1.items())),
            plot=Bars(labels=list(prediction.f1), series={"F1": list(prediction.f1.values())}, axis="F1"),
        ),
    )


def stated_against_used(ratings: Ratings, prediction: Prediction | None) -> Part:
    """Compare the dimensions that raters say matter most with those that predict the emotion."""
    title = "The dimension said to matter, and the one that does"
    stated = Counter(row.stated for row in ratings.rows if row.stated)
    if not stated:
        return Part(None, Section(title=title, text="These raters were not asked which dimension matters most."))
    most_stated, _ = stated.most_common(1)[0]
    if prediction is None:
        return too_few(title, f"{ENOUGH_EMOTIONS}. The one named most often was {most_stated}")
    used = prediction.used
    most_used = _weightiest(prediction)
    said = {name: 100 * stated[name] / stated.total() for name in used}
    rho, p = correlation(list(said.values()), list(used.values()), of_ranks=True)
    test = p_value(p)
    if len(used) < _MIN_RANKED:
        p = 1.0
        test = "too few dimensions for a test"
    rows = [[name, said[name], used[name]] for name in used]
    return Part(
        {"stated": most_stated, "used": most_used, "spearman": rho, "p": p},
        Section(
            title=title,
            text=f"Named most often: {most_stated}. Weighs most in predicting the emotion: {most_used}. "
            f"Their rank correlation over the dimensions is {rho:.2f} ({test}).",
            table=Table(header=["Dimension", "% named", "% of weight"], rows=rows),
            plot=Bars(labels=list(used), series={"named": [*said.values()], "weight": [*used.values()]}, axis="%"),
        ),
    )

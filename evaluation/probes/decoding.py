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
    table = load_yaml(_QUADRANTS, RootModel[dict[str, dict[str, list[str]]]]).root
    known = {name: Quadrant(v, a) for v, own in table.items() for a, names in own.items() for name in names}
    found = {name: known.get(name, Quadrant(None, None)) for name in emotions}
    return {name: own._replace(valence=taxonomy.valence(name) or own.valence) for name, own in found.items()}


def predict(ratings: Ratings, classes: Mapping[str, str]) -> Prediction | None:
    """Logistic regression, one class against the rest, cross-validated by scene. `classes` has each emotion's."""
    classes = {emotion: classes[emotion] for emotion in ratings.emotions_with(MIN_SCENES) if emotion in classes}
    names = sorted(set(classes.values()))
    if len(names) < 2:
        return None
    kept = np.isin(ratings.emotions, list(classes))
    features, labels = (
        StandardScaler().fit_transform(ratings.unit[kept]),
        np.array([classes[emotion] for emotion in ratings.emotions[kept]]),
    )
    scenes = np.array([row.scene_id for row in ratings.rows])[kept]
    model = OneVsRestClassifier(LogisticRegression())
    folds = StratifiedGroupKFold(MIN_SCENES, shuffle=True, random_state=0)
    with threadpool_limits(1):
        guesses = cross_val_predict(model, features, labels, groups=scenes, cv=folds)
        weights = np.abs([one.coef_[0] for one in model.fit(features, labels).estimators_]).mean(axis=0)
    accuracy, chance = np.mean(guesses == labels), max(Counter(labels).values()) / len(labels)
    independent = len(set(zip(scenes, labels, strict=True)))
    f1 = 100 * f1_score(labels, guesses, labels=names, average=None)
    used = zip(ratings.dimensions.names, (100 * weights / (weights.sum() or 1)).tolist(), strict=True)
    return Prediction(
        ratings=len(labels),
        accuracy=100 * accuracy,
        macro_f1=f1.mean(),
        chance=100 * chance,
        p=stats.binomtest(round(accuracy * independent), independent, chance, alternative="greater").pvalue,
        f1=dict(zip(names, f1.tolist(), strict=True)),
        used=dict(sorted(used, key=lambda item: -item[1])),
    )


def levels(ratings: Ratings, places: Mapping[str, Quadrant]) -> dict[str, Prediction | None]:
    """From coarse to fine. Ratings that carry only the valence beat chance on the first two, and on no other."""
    found = {
        "valence": predict(ratings, {name: own.valence for name, own in places.items() if own.valence}),
        "quadrant": predict(ratings, {name: " ".join(map(str, own)) for name, own in places.items() if own.arousal}),
    }
    for level in ("arousal", "emotion"):
        within = {}
        for valence in VALENCES:
            classes = {
                e: e if level == "emotion" else own.arousal for e, own in places.items() if own.valence == valence
            }
            if one := predict(ratings, {emotion: name for emotion, name in classes.items() if name}):
                within[valence] = one
        ps = dict(zip(within, holm([one.p for one in within.values()]), strict=True))
        for valence in VALENCES:
            one = within.get(valence)
            found[f"{level} within {valence}"] = one and one.model_copy(update={"p": ps[valence]})
    return found


def levels_part(found: Mapping[str, Prediction | None], places: Mapping[str, Quadrant]) -> Part:
    told = {level: one for level, one in found.items() if one}
    title, unplaced = "From valence down to the emotion", [name for name, own in places.items() if not own.arousal]
    if not told:
        return too_few(title, f"{ENOUGH_EMOTIONS}, of a known valence")
    rows: list[list[Cell]] = [
        [level, one.ratings, one.accuracy, one.chance, p_value(one.p)] if one else [level, None, None, None, "too few"]
        for level, one in found.items()
    ]
    series = {"accuracy": [one.accuracy for one in told.values()], "commonest": [one.chance for one in told.values()]}
    return Part(
        found,
        Section(
            title=title,
            text="A quadrant is a valence with high or low arousal. The valence alone beats chance on the quadrant "
            "and on the emotion, so the rows within a valence show what else the ratings carry."
            + f" No quadrant is known for {', '.join(unplaced)}."
            * bool(unplaced),
            table=Table(header=["To be told", "Ratings", "Accuracy", "Commonest", "Test"], rows=rows),
            plot=Bars(labels=list(told), series=series, axis="% right"),
        ),
    )


def finding(count: int, overall: Prediction | None, found: Mapping[str, Prediction | None]) -> str:
    def right(one: Prediction) -> str:
        return f"{one.accuracy:.0f}% right, against {one.chance:.0f}% for the commonest"

    these, valence = f"These {count:,} ratings", found["valence"]
    if overall is None:
        return f"{these} cannot tell whether ratings carry the emotion: too few emotions have enough scenes."
    within = {name: one for name in VALENCES if (one := found[f"emotion within {name}"])}
    detail = "; ".join(f"{name}: {right(one)}, {p_value(one.p)}" for name, one in within.items())
    if told := [name for name, one in within.items() if one.p < ALPHA]:
        leading = ", and ".join(f"{next(iter(within[name].used))} among the {name} ones" for name in told)
        return (
            f"{these} tell the emotions apart within the {' and the '.join(told)} valence ({detail}). What weighs "
            f"most is {leading}."
        )
    if valence and valence.p < ALPHA:
        rest = f"were not seen to tell the emotions within one apart ({detail})"
        rest = rest if within else "too few emotions of one valence have enough scenes to test for more"
        return f"{these} tell the valence ({right(valence)}), and {rest}."
    if overall.p >= ALPHA:
        return f"{these} name the emotion no better than guessing ({right(overall)})."
    return f"{these} tell these labels apart ({right(overall)}), which may be by their valence alone."


def prediction_part(found: Prediction | None) -> Part:
    title = "From ratings to emotion"
    if found is None:
        return too_few(title, ENOUGH_EMOTIONS)
    return Part(
        found,
        Section(
            title=title,
            text=f"On {found.ratings:,} ratings, cross-validated by scene: accuracy {found.accuracy:.1f} against "
            f"{found.chance:.1f} for the commonest emotion ({p_value(found.p)}), and macro-F1 {found.macro_f1:.1f}.",
            table=Table(header=["Emotion", "F1"], rows=list(found.f1.items())),
            plot=Bars(labels=list(found.f1), series={"F1": list(found.f1.values())}, axis="F1"),
        ),
    )


def stated_against_used(ratings: Ratings, prediction: Prediction | None) -> Part:
    title = "The dimension said to matter, and the one that does"
    stated = Counter(r.stated for r in ratings.rows if r.stated)
    if not stated:
        return Part(None, Section(title=title, text="These raters were not asked which dimension matters most."))
    if prediction is None:
        return too_few(title, f"{ENOUGH_EMOTIONS}. The one named most often was {stated.most_common(1)[0][0]}")
    used = prediction.used
    said = {name: 100 * stated[name] / stated.total() for name in used}
    rho, p = correlation(list(said.values()), list(used.values()), of_ranks=True)
    test = p_value(p) if len(used) >= _MIN_RANKED else "too few dimensions for a test"
    first_said, first_used = stated.most_common(1)[0][0], next(iter(used))
    return Part(
        {"stated": first_said, "used": first_used, "spearman": rho, "p": p if len(used) >= _MIN_RANKED else 1.0},
        Section(
            title=title,
            text=f"Named most often: {first_said}. Weighs most in predicting the emotion: {first_used}. "
            f"Their rank correlation over the dimensions is {rho:.2f} ({test}).",
            table=Table(header=["Dimension", "% named", "% of weight"], rows=[[n, said[n], used[n]] for n in used]),
            plot=Bars(labels=list(used), series={"named": [*said.values()], "weight": [*used.values()]}, axis="%"),
        ),
    )

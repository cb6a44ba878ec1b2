"""How a set of ratings is organised, and how much it says about the emotion."""

import warnings
from collections import Counter
from itertools import combinations

import numpy as np
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import f1_score
from sklearn.model_selection import StratifiedGroupKFold, cross_val_predict
from sklearn.multiclass import OneVsRestClassifier
from sklearn.preprocessing import scale
from threadpoolctl import threadpool_limits

from chiaroscuro.evaluation.probes.ratings import Matrix, Ratings, to_unit
from chiaroscuro.evaluation.probes.result import Part, too_few
from chiaroscuro.evaluation.report.sections import Bars, Heatmap, Section, Table, p_value
from chiaroscuro.evaluation.significance import ALPHA, correlation, holm
from chiaroscuro.taxonomy.records import Record

MIN_SCENES = 5
_ENOUGH_EMOTIONS = f"two emotions with {MIN_SCENES} scenes each"
_SHUFFLES = 100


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


def means(ratings: Ratings) -> Part:
    names, title = ratings.dimensions.names, "Mean ratings"
    if not ratings.rows:
        return too_few(title, "a rating")
    emotions = ratings.emotions_with(1)
    table = np.array([ratings.raw[ratings.emotions == emotion].mean(axis=0) for emotion in emotions])
    rows = [[name, *(f"{mean:.1f}" for mean in column)] for name, column in zip(names, table.T, strict=True)]
    plot = Heatmap(rows=names, columns=emotions, values=to_unit(table, ratings.dimensions).T.tolist())
    text = "The table is on each dimension's own scale, and the plot on 0–1."
    header = ["Dimension", *(emotion[:5] for emotion in emotions)]
    return Part(
        {emotion: dict(zip(names, row.tolist(), strict=True)) for emotion, row in zip(emotions, table, strict=True)},
        Section(title=title, text=text, table=Table(header=header, rows=rows), plot=plot),
    )


def components(ratings: Ratings) -> Part:
    """PCA with varimax rotation. A component is kept if it beats those of shuffled ratings (parallel analysis)."""
    title, names = "Rotated components", ratings.dimensions.names
    if len(ratings.rows) < 2 * len(names):
        return too_few(title, f"{2 * len(names)} ratings, twice the number of dimensions")
    standard, random = scale(ratings.unit), np.random.default_rng(0)
    with threadpool_limits(1), np.errstate(invalid="ignore"):
        pca = PCA().fit(standard)
        shuffled = [PCA().fit(random.permuted(standard, axis=0)).explained_variance_ for _ in range(_SHUFFLES)]
    kept = int(np.cumprod(pca.explained_variance_ > np.quantile(shuffled, 0.99, axis=0)).sum())
    if not kept:
        return Part([], Section(title=title, text="No component explains more than in shuffled ratings."))
    loadings = _varimax(pca.components_[:kept].T * np.sqrt(pca.explained_variance_[:kept]))
    loadings = loadings[:, np.argsort(-(loadings**2).sum(axis=0))]
    loadings *= np.sign(loadings[np.abs(loadings).argmax(axis=0), range(kept)])
    shares = 100 * (loadings**2).sum(axis=0) / pca.explained_variance_.sum()
    ranked = [dict(sorted(zip(names, own.tolist(), strict=True), key=lambda item: -abs(item[1]))) for own in loadings.T]
    rows = [
        [number, float(share), ", ".join(f"{name} {loading:+.2f}" for name, loading in list(own.items())[:3])]
        for number, (share, own) in enumerate(zip(shares, ranked, strict=True), 1)
    ]
    return Part(
        [{"variance": float(share), "loadings": own} for share, own in zip(shares, ranked, strict=True)],
        Section(
            title=title,
            table=Table(header=["Component", "% of variance", "Leading dimensions"], rows=rows),
            plot=Heatmap(rows=names, columns=[str(n + 1) for n in range(kept)], values=loadings.tolist()),
        ),
    )


def _varimax(loadings: Matrix) -> Matrix:
    """scikit-learn rotates only inside its factor analysis."""
    rotation, fit = np.eye(loadings.shape[1]), 0.0
    for _ in range(200):
        rotated = loadings @ rotation
        left, values, right = np.linalg.svd(loadings.T @ (rotated**3 - rotated * (rotated**2).mean(axis=0)))
        rotation, earlier, fit = left @ right, fit, values.sum()
        if fit <= earlier * (1 + 1e-9):
            break
    return loadings @ rotation


def distances(ratings: Ratings) -> Part:
    title, emotions, names = "Distances between emotions", ratings.emotions_with(MIN_SCENES), ratings.dimensions.names
    if len(emotions) < 2:
        return too_few(title, _ENOUGH_EMOTIONS)
    groups = [ratings.per_scene(emotion) for emotion in emotions]
    matrix, pairs = np.zeros((len(groups), len(groups))), {}
    for i, j in combinations(range(len(groups)), 2):
        matrix[i, j] = matrix[j, i] = np.mean([*map(stats.wasserstein_distance, groups[i].T, groups[j].T)])
        pairs[f"{emotions[i]}/{emotions[j]}"] = float(matrix[i, j])
    with warnings.catch_warnings(action="ignore"):
        # A dimension that never varies has no p-value.
        ps = holm(np.nan_to_num(stats.kruskal(*groups, axis=0).pvalue, nan=1).tolist())
    differing = [name for name, p in zip(names, ps, strict=True) if p < ALPHA]
    ranked = sorted(pairs, key=pairs.__getitem__)
    return Part(
        {"pairs": pairs, "differing_dimensions": differing},
        Section(
            title=title,
            text=f"Wasserstein distance on 0–1, averaged over the dimensions. The emotions differ on {len(differing)} "
            f"of {len(names)} dimensions (Kruskal–Wallis tests, with Holm's correction).",
            table=Table(
                header=["Closest and farthest", "Distance"],
                rows=[[pair, pairs[pair]] for pair in dict.fromkeys([*ranked[:3], *ranked[-3:]])],
            ),
            plot=Heatmap(rows=emotions, columns=emotions, values=matrix.tolist()),
        ),
    )


def predict(ratings: Ratings) -> Prediction | None:
    """Logistic regression, one emotion against the rest, cross-validated by scene."""
    emotions = ratings.emotions_with(MIN_SCENES)
    if len(emotions) < 2:
        return None
    kept = np.isin(ratings.emotions, emotions)
    features, labels = scale(ratings.unit[kept]), ratings.emotions[kept]
    scenes = np.array([row.scene_id for row in ratings.rows])[kept]
    model = OneVsRestClassifier(LogisticRegression())
    folds = StratifiedGroupKFold(MIN_SCENES, shuffle=True, random_state=0)
    with threadpool_limits(1):
        guesses = cross_val_predict(model, features, labels, groups=scenes, cv=folds)
        weights = np.abs([one.coef_[0] for one in model.fit(features, labels).estimators_]).mean(axis=0)
    accuracy, chance = np.mean(guesses == labels), max(Counter(labels).values()) / len(labels)
    independent = len(set(zip(scenes, labels, strict=True)))
    f1 = 100 * f1_score(labels, guesses, labels=emotions, average=None)
    used = zip(ratings.dimensions.names, (100 * weights / (weights.sum() or 1)).tolist(), strict=True)
    return Prediction(
        ratings=len(labels),
        accuracy=100 * accuracy,
        macro_f1=f1.mean(),
        chance=100 * chance,
        p=stats.binomtest(round(accuracy * independent), independent, chance, alternative="greater").pvalue,
        f1=dict(zip(emotions, f1.tolist(), strict=True)),
        used=dict(sorted(used, key=lambda item: -item[1])),
    )


def prediction_part(found: Prediction | None) -> Part:
    title = "From ratings to emotion"
    if found is None:
        return too_few(title, _ENOUGH_EMOTIONS)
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
        return too_few(title, f"{_ENOUGH_EMOTIONS}. The one named most often was {stated.most_common(1)[0][0]}")
    used = prediction.used
    said = {name: 100 * stated[name] / stated.total() for name in used}
    rho, p = correlation(list(said.values()), list(used.values()), of_ranks=True)
    first_said, first_used = stated.most_common(1)[0][0], next(iter(used))
    return Part(
        {"stated": first_said, "used": first_used, "spearman": rho, "p": p},
        Section(
            title=title,
            text=f"Named most often: {first_said}. Weighs most in predicting the emotion: {first_used}. "
            f"Their rank correlation over the dimensions is {rho:.2f} ({p_value(p)}).",
            table=Table(header=["Dimension", "% named", "% of weight"], rows=[[n, said[n], used[n]] for n in used]),
            plot=Bars(labels=list(used), series={"named": [*said.values()], "weight": [*used.values()]}, axis="%"),
        ),
    )

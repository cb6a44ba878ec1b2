"""How a set of ratings is organised."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import combinations

import numpy as np
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from chiaroscuro.evaluation.probes.ratings import ENOUGH_EMOTIONS, MIN_SCENES, Matrix, Ratings, to_unit
from chiaroscuro.evaluation.probes.result import Part, too_few
from chiaroscuro.evaluation.report.sections import Heatmap, Section, Table
from chiaroscuro.evaluation.significance import ALPHA, holm

TOP, _TOP_TITLE = 6, "The top six components"
_SHUFFLES = 100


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


def components(ratings: Ratings) -> dict[str, Part]:
    """PCA. A component is kept if it beats those of shuffled ratings (parallel analysis)."""
    title, names = "Rotated components", ratings.dimensions.names
    # The two versions of a scene tell the same thing twice, which would pass for structure.
    first = list({(row.scene_id, row.emotion): i for i, row in reversed(list(enumerate(ratings.rows)))}.values())
    if len(first) < 2 * len(names):
        needed = f"ratings of {2 * len(names)} different people, twice the number of dimensions"
        return {"components": too_few(title, needed), "top_six": too_few(_TOP_TITLE, needed)}
    standard, scenes = (
        StandardScaler().fit_transform(ratings.unit[first]),
        [ratings.rows[index].scene_id for index in first],
    )
    with threadpool_limits(1), np.errstate(invalid="ignore"):
        pca = PCA().fit(standard)
        shuffled = np.array([np.linalg.eigvalsh(np.cov(one.T))[::-1] for one in _shuffles(standard, scenes)])
    kept = int(np.cumprod(pca.explained_variance_ > np.quantile(shuffled, 0.99, axis=0)).sum())
    nothing = Part([], Section(title=title, text="No component explains more than in shuffled ratings."))
    return {
        "components": _rotated(title, names, pca, kept) if kept else nothing,
        "top_six": _top(pca.explained_variance_, shuffled.mean(axis=0)),
    }


def _shuffles(values: Matrix, scenes: Sequence[str]) -> Iterator[Matrix]:
    """Each dimension's ratings go to other scenes of the same size, so that a scene's people stay together."""
    _, places, sizes = np.unique(scenes, return_inverse=True, return_counts=True)
    random = np.random.default_rng(0)
    for _ in range(_SHUFFLES):
        ranks = random.random((len(sizes), values.shape[1])).argsort(axis=0) + len(sizes) * sizes[:, None]
        yield np.take_along_axis(values, (ranks[places] + random.random(values.shape)).argsort(axis=0), axis=0)


def _top(variances: Matrix, shuffled: Matrix) -> Part:
    if len(variances) <= TOP or not variances.any():
        return too_few(_TOP_TITLE, f"more than {TOP} dimensions, and ratings that vary")
    share, by_chance = (float(100 * own[:TOP].sum() / own.sum()) for own in (variances, shuffled))
    text = f"They hold {share:.0f}% of the variance, against {by_chance:.0f}% in shuffled ratings."
    return Part({"variance": share, "shuffled": by_chance}, Section(title=_TOP_TITLE, text=text))


def _rotated(title: str, names: Sequence[str], pca: PCA, kept: int) -> Part:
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
        return too_few(title, ENOUGH_EMOTIONS)
    groups = [ratings.per_scene(emotion) for emotion in emotions]
    matrix, pairs = np.zeros((len(groups), len(groups))), {}
    for i, j in combinations(range(len(groups)), 2):
        matrix[i, j] = matrix[j, i] = np.mean([*map(stats.wasserstein_distance, groups[i].T, groups[j].T)])
        pairs[f"{emotions[i]}/{emotions[j]}"] = float(matrix[i, j])
    with warnings.catch_warnings(action="ignore"):
        # A dimension that never varies has no p-value.
        ps = holm(np.nan_to_num(stats.kruskal(*groups, axis=0).pvalue, nan=1).tolist())
    differing = [name for name, p in zip(names, ps, strict=True) if p < ALPHA]
    apart = np.split(np.arange(sum(map(len, groups))), np.cumsum([*map(len, groups)])[:-1])
    tests = (
        f"The emotions differ on {len(differing)} of {len(names)} dimensions (Kruskal–Wallis tests, with "
        "Holm's correction)."
        if differing or stats.kruskal(*apart).pvalue * len(names) < ALPHA
        else "There are too few scenes to test on which dimensions the emotions differ."
    )
    ranked = sorted(pairs, key=pairs.__getitem__)
    return Part(
        {"pairs": pairs, "differing_dimensions": differing},
        Section(
            title=title,
            text=f"Wasserstein distance on 0–1, averaged over the dimensions. {tests}",
            table=Table(
                header=["Closest and farthest", "Distance"],
                rows=[[pair, pairs[pair]] for pair in dict.fromkeys([*ranked[:3], *ranked[-3:]])],
            ),
            plot=Heatmap(rows=emotions, columns=emotions, values=matrix.tolist()),
        ),
    )

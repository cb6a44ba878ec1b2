"""How a set of ratings is organised."""

import warnings
from collections.abc import Iterator, Sequence
from itertools import combinations, takewhile

import numpy as np
from scipy import stats
from sklearn.decomposition import PCA
from sklearn.preprocessing import StandardScaler
from threadpoolctl import threadpool_limits

from chiaroscuro.evaluation.probes.ratings import ENOUGH_EMOTIONS, MIN_SCENES, Matrix, Ratings, to_unit
from chiaroscuro.evaluation.probes.result import Part, too_few
from chiaroscuro.evaluation.report.sections import Cell, Heatmap, Section, Table
from chiaroscuro.evaluation.significance import ALPHA, holm

TOP = 6
_TOP_TITLE = "The top six components"
_SHUFFLES = 100


def means(ratings: Ratings) -> Part:
    title = "Mean ratings"
    names = ratings.dimensions.names
    if not ratings.rows:
        return too_few(title, "a rating")
    emotions = ratings.emotions_with(1)
    table = np.array([ratings.raw[ratings.emotions == emotion].mean(axis=0) for emotion in emotions])
    rows = []
    for name, column in zip(names, table.T, strict=True):
        rows.append([name, *(f"{mean:.1f}" for mean in column)])
    plot = Heatmap(rows=names, columns=emotions, values=to_unit(table, ratings.dimensions).T.tolist())
    text = "The table is on each dimension's own scale, and the plot on 0–1."
    header = ["Dimension", *(emotion[:5] for emotion in emotions)]
    return Part(
        {emotion: dict(zip(names, row.tolist(), strict=True)) for emotion, row in zip(emotions, table, strict=True)},
        Section(title=title, text=text, table=Table(header=header, rows=rows), plot=plot),
    )


def components(ratings: Ratings) -> dict[str, Part]:
    """Find the principal components. One is kept if it beats those of shuffled ratings (parallel analysis)."""
    title = "Rotated components"
    names = ratings.dimensions.names
    distinct = _once_per_person(ratings)
    if len(distinct) < 2 * len(names):
        needed = f"ratings of {2 * len(names)} different people, twice the number of dimensions"
        return {"components": too_few(title, needed), "top_six": too_few(_TOP_TITLE, needed)}
    standard = StandardScaler().fit_transform(ratings.unit[distinct])
    scenes = [ratings.rows[index].scene_id for index in distinct]
    with threadpool_limits(1), np.errstate(invalid="ignore"):
        pca = PCA().fit(standard)
        by_chance = np.array([_component_variances(shuffled) for shuffled in _shuffles(standard, scenes)])
    beats_chance = pca.explained_variance_ > np.quantile(by_chance, 0.99, axis=0)
    kept = len(list(takewhile(bool, beats_chance)))
    if kept:
        rotated = _rotated(title, names, pca, kept)
    else:
        rotated = Part([], Section(title=title, text="No component explains more than in shuffled ratings."))
    return {"components": rotated, "top_six": _top(pca.explained_variance_, by_chance.mean(axis=0))}


def _once_per_person(ratings: Ratings) -> list[int]:
    """Return the index of each person's first rating.

    The two versions of a scene tell the same thing twice, which would pass for structure.
    """
    first = {}
    for index in reversed(range(len(ratings.rows))):
        row = ratings.rows[index]
        first[row.scene_id, row.emotion] = index
    return list(first.values())


def _component_variances(values: Matrix) -> Matrix:
    """Return the variance of each principal component, the largest first."""
    return np.asarray(np.linalg.eigvalsh(np.cov(values.T))[::-1])


def _shuffles(values: Matrix, scenes: Sequence[str]) -> Iterator[Matrix]:
    """Yield copies in which each dimension is shuffled apart from the others.

    Ratings go to other scenes of the same size, so that a scene's people stay together.
    """
    _, scene_of_row, sizes = np.unique(scenes, return_inverse=True, return_counts=True)
    random = np.random.default_rng(0)
    for _ in range(_SHUFFLES):
        # Rows are sorted by their scene's size, then by its random rank, and then at random within the scene.
        scene_ranks = random.random((len(sizes), values.shape[1])).argsort(axis=0)
        scene_keys = scene_ranks + len(sizes) * sizes[:, None]
        row_keys = scene_keys[scene_of_row] + random.random(values.shape)
        yield np.take_along_axis(values, row_keys.argsort(axis=0), axis=0)


def _top(variances: Matrix, shuffled: Matrix) -> Part:
    if len(variances) <= TOP or not variances.any():
        return too_few(_TOP_TITLE, f"more than {TOP} dimensions, and ratings that vary")
    share = _top_share(variances)
    by_chance = _top_share(shuffled)
    text = f"They hold {share:.0f}% of the variance, against {by_chance:.0f}% in shuffled ratings."
    return Part({"variance": share, "shuffled": by_chance}, Section(title=_TOP_TITLE, text=text))


def _top_share(variances: Matrix) -> float:
    return float(100 * variances[:TOP].sum() / variances.sum())


def _rotated(title: str, names: Sequence[str], pca: PCA, kept: int) -> Part:
    loadings = _varimax(pca.components_[:kept].T * np.sqrt(pca.explained_variance_[:kept]))
    # The largest component goes first, and each is turned so that its strongest loading is positive.
    loadings = loadings[:, np.argsort(-(loadings**2).sum(axis=0))]
    loadings *= np.sign(loadings[np.abs(loadings).argmax(axis=0), range(kept)])
    shares = 100 * (loadings**2).sum(axis=0) / pca.explained_variance_.sum()

    figures = []
    rows: list[list[Cell]] = []
    for number, (share, component) in enumerate(zip(shares.tolist(), loadings.T, strict=True), 1):
        loading_of = dict(zip(names, component.tolist(), strict=True))
        strongest_first = [names[index] for index in np.argsort(-np.abs(component), kind="stable")]
        figures.append({"variance": share, "loadings": {name: loading_of[name] for name in strongest_first}})
        rows.append([number, share, ", ".join(f"{name} {loading_of[name]:+.2f}" for name in strongest_first[:3])])
    numbers = [str(number) for number in range(1, kept + 1)]
    return Part(
        figures,
        Section(
            title=title,
            table=Table(header=["Component", "% of variance", "Leading dimensions"], rows=rows),
            plot=Heatmap(rows=names, columns=numbers, values=loadings.tolist()),
        ),
    )


def _varimax(loadings: Matrix) -> Matrix:
    """Rotate loadings by the varimax criterion, which scikit-learn offers only inside its factor analysis."""
    rotation = np.eye(loadings.shape[1])
    previous_fit = 0.0
    for _ in range(200):
        rotated = loadings @ rotation
        left, values, right = np.linalg.svd(loadings.T @ (rotated**3 - rotated * (rotated**2).mean(axis=0)))
        rotation = left @ right
        fit = values.sum()
        if fit <= previous_fit * (1 + 1e-9):
            break
        previous_fit = fit
    return loadings @ rotation


def distances(ratings: Ratings) -> Part:
    """Measure how far apart each two emotions' ratings lie, and test on which dimensions the emotions differ."""
    title = "Distances between emotions"
    emotions = ratings.emotions_with(MIN_SCENES)
    names = ratings.dimensions.names
    if len(emotions) < 2:
        return too_few(title, ENOUGH_EMOTIONS)
    groups = [ratings.per_scene(emotion) for emotion in emotions]
    matrix = np.zeros((len(groups), len(groups)))
    pairs = {}
    for first, second in combinations(range(len(groups)), 2):
        distance = float(np.mean(wasserstein_by_dimension(groups[first], groups[second])))
        matrix[first, second] = distance
        matrix[second, first] = distance
        pairs[f"{emotions[first]}/{emotions[second]}"] = distance

    with warnings.catch_warnings(action="ignore"):
        # A dimension that never varies has no p-value.
        ps = holm(np.nan_to_num(stats.kruskal(*groups, axis=0).pvalue, nan=1).tolist())
    differing = [name for name, p in zip(names, ps, strict=True) if p < ALPHA]
    if differing or _least_kruskal_p(groups) * len(names) < ALPHA:
        tests = (
            f"The emotions differ on {len(differing)} of {len(names)} dimensions (Kruskal–Wallis tests, with "
            "Holm's correction)."
        )
    else:
        tests = "There are too few scenes to test on which dimensions the emotions differ."
    ranked = sorted(pairs, key=pairs.__getitem__)
    extremes = dict.fromkeys([*ranked[:3], *ranked[-3:]])
    return Part(
        {"pairs": pairs, "differing_dimensions": differing},
        Section(
            title=title,
            text=f"Wasserstein distance on 0–1, averaged over the dimensions. {tests}",
            table=Table(header=["Closest and farthest", "Distance"], rows=[[pair, pairs[pair]] for pair in extremes]),
            plot=Heatmap(rows=emotions, columns=emotions, values=matrix.tolist()),
        ),
    )


def wasserstein_by_dimension(first: Matrix, second: Matrix) -> list[float]:
    return list(map(stats.wasserstein_distance, first.T, second.T))


def _least_kruskal_p(groups: Sequence[Matrix]) -> float:
    """Return the p-value that groups of these sizes would have if they did not overlap at all."""
    sizes = [len(group) for group in groups]
    apart = np.split(np.arange(sum(sizes)), np.cumsum(sizes)[:-1])
    return float(stats.kruskal(*apart).pvalue)

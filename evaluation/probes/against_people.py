"""How near a model's reasoning, ratings and emotions come to those that people gave."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np
from rapidfuzz.distance import Indel

from chiaroscuro.evaluation.probes.chains import VIEWS, Chain, Values, View
from chiaroscuro.evaluation.probes.decoding import quadrants
from chiaroscuro.evaluation.probes.ratings import Matrix, Ratings, to_unit
from chiaroscuro.evaluation.probes.result import Part, too_few
from chiaroscuro.evaluation.probes.structure import wasserstein_by_dimension
from chiaroscuro.evaluation.report.sections import Bars, Cell, Section, Table
from chiaroscuro.evaluation.significance import Array, effect, tested
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import VALENCES


class _Answers(NamedTuple):
    """The ratings of one text on 0–1, with a row for each of the model's samples and one for each observer."""

    model: Matrix
    observers: Matrix


def labels(chains: Sequence[Chain], peoples: Mapping[View, Ratings], taxonomy: Taxonomy) -> Part:
    """Score the emotions that chains end in against every one that a text's raters named, or else its own label."""
    title = "The emotions named, as multi-label F1"
    figures = {}
    rows: list[list[Cell]] = []
    for view in VIEWS:
        in_view = [chain for chain in chains if chain.view == view]
        if in_view:
            figures[view] = _f1s_by_group(in_view, peoples.get(view), taxonomy)
            rows += [[view, group, *f1s.values()] for group, f1s in figures[view].items()]
    if not figures:
        return too_few(title, "a finished chain")
    text = "By text (example), over all labels (micro) and by emotion (macro), on 0–100."
    table = Table(header=["View", "Emotions", "Example", "Micro", "Macro"], rows=rows)
    return Part(figures, Section(title=title, text=text, table=table))


def _f1s_by_group(chains: Sequence[Chain], ratings: Ratings | None, taxonomy: Taxonomy) -> dict[str, dict[str, float]]:
    """Return the F1s over all emotions, and over those of each valence that occurs."""
    given = defaultdict[str, set[str]](set)
    if ratings:
        for row in ratings.rows:
            given[row.id].update(row.labels)
    wanted = [given[chain.person.id] or {chain.person.emotion} for chain in chains]
    named = [{chain.emotion, *chain.also} for chain in chains]
    emotions = sorted(set[str]().union(*wanted, *named))
    places = quadrants(emotions, taxonomy)
    groups = {"all": emotions}
    for valence in VALENCES:
        groups[valence] = [emotion for emotion in emotions if places[emotion].valence == valence]
    return {group: _f1s(_marks(wanted, names), _marks(named, names)) for group, names in groups.items() if names}


def _marks(label_sets: Sequence[set[str]], emotions: Sequence[str]) -> Array:
    """Return a row for each text and a column for each emotion, with 1 where the text has that label."""
    rows = []
    for label_set in label_sets:
        rows.append([emotion in label_set for emotion in emotions])
    return np.array(rows, dtype=int)


def _f1s(wanted: Array, named: Array) -> dict[str, float]:
    """Return F1 averaged in three ways. Unlike in scikit-learn, a text with no mark on either side is left out."""
    f1s = {}
    for average, axis in (("example", 1), ("micro", (0, 1)), ("macro", 0)):
        shared = np.atleast_1d((wanted * named).sum(axis=axis))
        total = np.atleast_1d((wanted + named).sum(axis=axis))
        f1s[average] = float(np.mean(200 * shared[total > 0] / total[total > 0]))
    return f1s


def wording(chains: Sequence[Chain], peoples: Mapping[View, Ratings]) -> Part:
    """Measure ROUGE-L with the reasoning that people gave for the same text, and for another text as a baseline."""
    title = "Reasoning against people's"
    figures: dict[str, dict[str, object]] = {}
    rows: list[list[Cell]] = []
    for view, ratings in peoples.items():
        for step in ratings.dimensions.steps:
            given = _first_reasoning_by_id(ratings, step)
            compared = [chain for chain in chains if chain.view == view and chain.person.id in given]
            if len(compared) < 2:
                continue
            by_model = [chain.reasoning[step] for chain in compared]
            by_people = [given[chain.person.id] for chain in compared]
            overlap = _rouges(by_model, by_people)
            # The other text is halfway round the list, since neighbours are often the same scene.
            half = len(compared) // 2
            baseline = _rouges(by_model, by_people[half:] + by_people[:half])
            gain = effect(zip(_scenes_of(compared), overlap - baseline, strict=True))
            figures.setdefault(view, {})[step] = {"rouge_l": overlap.mean(), "baseline": baseline.mean(), "gain": gain}
            rows.append([view, step, len(compared), overlap.mean(), baseline.mean(), tested(gain)])
    if not rows:
        return too_few(title, "finished chains for two people whose reasoning is given")
    text = "Word overlap (ROUGE-L), on 0–100. The baseline is the overlap with what people wrote about another text."
    table = Table(header=["View", "Step", "People", "Overlap", "Baseline", "Difference"], rows=rows)
    return Part(figures, Section(title=title, text=text, table=table))


def _first_reasoning_by_id(ratings: Ratings, step: str) -> dict[str, str]:
    given: dict[str, str] = {}
    for row in ratings.rows:
        if step in row.reasoning:
            given.setdefault(row.id, row.reasoning[step])
    return given


def _rouges(texts: Sequence[str], references: Sequence[str]) -> Array:
    pairs = zip(map(_words, texts), map(_words, references), strict=True)
    return np.array([100 * Indel.normalized_similarity(text, reference) for text, reference in pairs])


def _words(text: str) -> list[str]:
    return re.findall(r"\w+", text.casefold())


def _scenes_of(chains: Sequence[Chain]) -> list[str]:
    return [chain.person.scene_id for chain in chains]


def _by_id(ratings: Ratings) -> dict[str, Matrix]:
    """Return all the ratings of each person, on 0–1, with a row for each rater."""
    grouped = defaultdict(list)
    for row, values in zip(ratings.rows, ratings.unit, strict=True):
        grouped[row.id].append(values)
    return {id: np.array(by_rater) for id, by_rater in grouped.items()}


def error(chains: Sequence[Chain], peoples: Mapping[View, Ratings]) -> Part:
    """Measure how far a model's ratings are from people's, beside a baseline that gives everyone the mean."""
    title = "Error against people's ratings"
    figures = {}
    rows: list[list[Cell]] = []
    for view, ratings in peoples.items():
        wanted = _by_id(ratings)
        rated = [chain for chain in chains if chain.view == view and chain.person.id in wanted]
        if not rated:
            continue
        truth = np.array([wanted[chain.person.id].mean(axis=0) for chain in rated])
        guesses = to_unit(np.array([chain.ratings for chain in rated]), ratings.dimensions)
        errors = ((guesses - truth) ** 2).mean(axis=1)
        baseline_errors = ((ratings.unit.mean(axis=0) - truth) ** 2).mean(axis=1)
        rmse = float(np.sqrt(errors.mean()))
        baseline = float(np.sqrt(baseline_errors.mean()))
        gain = effect(zip(_scenes_of(rated), baseline_errors - errors, strict=True))
        figures[view] = {"people": len(errors), "rmse": rmse, "baseline": baseline, "gain": gain}
        rows.append([view, len(errors), rmse, baseline, tested(gain)])
    if not rows:
        return too_few(title, "a finished chain for someone whom people rated")
    text = "RMSE on 0–1. The baseline gives everyone the people's mean rating."
    table = Table(header=["View", "People", "RMSE", "Baseline", "Difference"], rows=rows)
    return Part(figures, Section(title=title, text=text, table=table))


def spread(samples: Mapping[str, list[Values]], observers: Ratings) -> Part:
    """Compare how a model's samples of one text vary with how its observers do."""
    title = "Whether samples spread as observers do"
    observed = _by_id(observers)
    texts = {}
    for id, drawn in samples.items():
        if len(drawn) > 1 and len(observed.get(id, ())) > 1:
            texts[id] = _Answers(to_unit(np.array(drawn), observers.dimensions), observed[id])
    if not texts:
        return too_few(title, "a text with two samples and two observers")

    mean_errors = []
    variance_errors = []
    distances = []
    variances = []
    for model, people in texts.values():
        mean_errors.append(np.abs(model.mean(axis=0) - people.mean(axis=0)))
        variance_errors.append(np.abs(_variance(model) - _variance(people)))
        distances.append(wasserstein_by_dimension(model, people))
        variances.append([_variance(model), _variance(people)])
    model_variance, peoples_variance = np.mean(variances, axis=(0, 2)).tolist()
    measures = {
        "error in the mean": float(np.mean(mean_errors)),
        "error in the variance": float(np.mean(variance_errors)),
        "Wasserstein distance": float(np.mean(distances)),
        "the model's variance": model_variance,
        "the observers' variance": peoples_variance,
    }
    gap = effect((id, _variance_gap(answers)) for id, answers in texts.items())
    return Part(
        {"measures": measures, "variance_gap": gap},
        Section(
            title=title,
            text=(
                f"Over {plural(len(texts), 'text')}, on 0–1. The gap between the two variances, on equally "
                f"many answers from each: {tested(gap)}."
            ),
            table=Table(header=["Measure", "Value"], rows=[[name, f"{value:.3f}"] for name, value in measures.items()]),
            plot=Bars(labels=["model", "observers"], series={"v": [model_variance, peoples_variance]}, axis="variance"),
        ),
    )


def _variance(values: Matrix) -> Matrix:
    return np.asarray(values.var(axis=0, ddof=1))


def _variance_gap(answers: _Answers) -> float:
    # The variance of a smaller group is more often low, so the test takes equally many answers from each.
    size = min(len(answers.model), len(answers.observers))
    return float(np.mean(_variance(answers.model[:size]) - _variance(answers.observers[:size])))

"""How near a model's reasoning, ratings and emotions come to those that people gave."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from rapidfuzz.distance import Indel
from scipy import stats

from chiaroscuro.evaluation.probes.chains import VIEWS, Chain, Values, View
from chiaroscuro.evaluation.probes.decoding import quadrants
from chiaroscuro.evaluation.probes.ratings import Matrix, Ratings, to_unit
from chiaroscuro.evaluation.probes.result import Part, too_few
from chiaroscuro.evaluation.report.sections import Bars, Cell, Section, Table
from chiaroscuro.evaluation.significance import Array, effect, tested
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import VALENCES


def labels(chains: Sequence[Chain], peoples: Mapping[View, Ratings], taxonomy: Taxonomy) -> Part:
    """Against every emotion that a text's raters named, or else against its own label."""
    title, figures = "The emotions named, as multi-label F1", dict[str, dict[str, dict[str, float]]]()
    for view in VIEWS:
        given = defaultdict[str, set[str]](set)
        for row in peoples[view].rows if view in peoples else ():
            given[row.id].update(row.labels)
        pairs = [(given[c.person.id] or {c.person.emotion}, {c.emotion, *c.also}) for c in chains if c.view == view]
        places = quadrants(sorted({name for wanted, named in pairs for name in wanted | named}), taxonomy)
        for group in ("all", *VALENCES):
            if names := [name for name, place in places.items() if group in ("all", place.valence)]:
                marks = np.array([[[name in own for name in names] for own in pair] for pair in pairs], dtype=int)
                figures.setdefault(view, {})[group] = _f1s(marks[:, 0], marks[:, 1])
    if not figures:
        return too_few(title, "a finished chain")
    rows = [[view, group, *f1s.values()] for view, own in figures.items() for group, f1s in own.items()]
    text = "By text (example), over all labels (micro) and by emotion (macro), on 0–100."
    table = Table(header=["View", "Emotions", "Example", "Micro", "Macro"], rows=rows)
    return Part(figures, Section(title=title, text=text, table=table))


def _f1s(wanted: Array, named: Array) -> dict[str, float]:
    """A text with no emotion of the group on either side is left out, where scikit-learn would score it."""
    found = {}
    for name, axis in (("example", 1), ("micro", (0, 1)), ("macro", 0)):
        both, either = (np.atleast_1d(own.sum(axis=axis)) for own in (wanted * named, wanted + named))
        found[name] = float(np.mean(200 * both[either > 0] / either[either > 0]))
    return found


def wording(chains: Sequence[Chain], peoples: Mapping[View, Ratings]) -> Part:
    """ROUGE-L with the reasoning that people gave for the same text, and for the next text as a baseline."""
    title, figures, rows = "Reasoning against people's", dict[str, dict[str, object]](), list[list[Cell]]()
    for view, ratings in peoples.items():
        for step in ratings.dimensions.steps:
            given = {row.id: row.reasoning[step] for row in reversed(ratings.rows) if step in row.reasoning}
            own = [chain for chain in chains if chain.view == view and chain.person.id in given]
            if len(own) < 2:
                continue
            # Halfway round the list, since neighbours are often the same scene.
            same, other = (
                np.array(
                    [
                        _rouge(c.reasoning[step], given[to.person.id])
                        for c, to in zip(own, own[n:] + own[:n], strict=True)
                    ]
                )
                for n in (0, len(own) // 2)
            )
            gain = effect(zip((chain.person.scene_id for chain in own), same - other, strict=True))
            figures.setdefault(view, {})[step] = {"rouge_l": same.mean(), "baseline": other.mean(), "gain": gain}
            rows.append([view, step, len(own), same.mean(), other.mean(), tested(gain)])
    if not rows:
        return too_few(title, "finished chains for two people whose reasoning is given")
    text = "Word overlap (ROUGE-L), on 0–100. The baseline is the overlap with what people wrote about another text."
    table = Table(header=["View", "Step", "People", "Overlap", "Baseline", "Difference"], rows=rows)
    return Part(figures, Section(title=title, text=text, table=table))


def _rouge(a: str, b: str) -> float:
    return 100 * Indel.normalized_similarity(*(re.findall(r"\w+", text.casefold()) for text in (a, b)))


def _by_id(ratings: Ratings) -> dict[str, Matrix]:
    grouped = defaultdict(list)
    for row, values in zip(ratings.rows, ratings.unit, strict=True):
        grouped[row.id].append(values)
    return {id: np.array(own) for id, own in grouped.items()}


def error(chains: Sequence[Chain], peoples: Mapping[View, Ratings]) -> Part:
    figures, rows = {}, list[list[Cell]]()
    for view, ratings in peoples.items():
        wanted, usual = _by_id(ratings), ratings.unit.mean(axis=0)
        rated = [chain for chain in chains if chain.view == view and chain.person.id in wanted]
        if rated:
            truth = np.array([wanted[chain.person.id].mean(axis=0) for chain in rated])
            guesses = to_unit(np.array([chain.ratings for chain in rated]), ratings.dimensions)
            errors, constant = (((guess - truth) ** 2).mean(axis=1) for guess in (guesses, usual))
            rmse, baseline = float(np.sqrt(errors.mean())), float(np.sqrt(constant.mean()))
            gain = effect(zip((chain.person.scene_id for chain in rated), constant - errors, strict=True))
            figures[view] = {"people": len(errors), "rmse": rmse, "baseline": baseline, "gain": gain}
            rows.append([view, len(errors), rmse, baseline, tested(gain)])
    title = "Error against people's ratings"
    if not rows:
        return too_few(title, "a finished chain for someone whom people rated")
    text = "RMSE on 0–1. The baseline gives everyone the people's mean rating."
    table = Table(header=["View", "People", "RMSE", "Baseline", "Difference"], rows=rows)
    return Part(figures, Section(title=title, text=text, table=table))


def spread(samples: Mapping[str, list[Values]], observers: Ratings) -> Part:
    title, wanted = "Whether samples spread as observers do", _by_id(observers)
    pairs = {
        id: (to_unit(np.array(own), observers.dimensions), wanted[id])
        for id, own in samples.items()
        if len(own) > 1 and len(wanted.get(id, ())) > 1
    }
    if not pairs:
        return too_few(title, "a text with two samples and two observers")
    variances = {id: np.array([one.var(axis=0, ddof=1) for one in pair]) for id, pair in pairs.items()}
    model_variance, peoples_variance = np.mean(list(variances.values()), axis=(0, 2)).tolist()
    measures = {
        "error in the mean": float(np.mean([np.abs(a.mean(axis=0) - b.mean(axis=0)) for a, b in pairs.values()])),
        "error in the variance": float(np.mean([np.abs(a - b) for a, b in variances.values()])),
        "Wasserstein distance": float(
            np.mean([[*map(stats.wasserstein_distance, a.T, b.T)] for a, b in pairs.values()])
        ),
        "the model's variance": model_variance,
        "the observers' variance": peoples_variance,
    }
    # The variance of a smaller group is more often low, so the test takes equally many answers from each.
    gap = effect(
        (id, float(np.mean(a[: len(b)].var(axis=0, ddof=1) - b[: len(a)].var(axis=0, ddof=1))))
        for id, (a, b) in pairs.items()
    )
    return Part(
        {"measures": measures, "variance_gap": gap},
        Section(
            title=title,
            text=(
                f"Over {plural(len(pairs), 'text')}, on 0–1. The gap between the two variances, on equally "
                f"many answers from each: {tested(gap)}."
            ),
            table=Table(header=["Measure", "Value"], rows=[[name, f"{value:.3f}"] for name, value in measures.items()]),
            plot=Bars(labels=["model", "observers"], series={"v": [model_variance, peoples_variance]}, axis="variance"),
        ),
    )

"""Whether a model's chain of reasoning holds together, and how near its ratings come to people's."""

from collections import defaultdict
from collections.abc import Mapping, Sequence

import numpy as np
from scipy import stats

from chiaroscuro.evaluation.probes.chains import VIEWS, Chain, Swap, Values, View
from chiaroscuro.evaluation.probes.dimensions import DimensionSet
from chiaroscuro.evaluation.probes.ratings import Matrix, Ratings, to_unit
from chiaroscuro.evaluation.probes.result import Part, Probed, tested, too_few
from chiaroscuro.evaluation.report.sections import Bars, Cell, Section, Table
from chiaroscuro.evaluation.significance import Effect, effect


def analyse(
    chains: Sequence[Chain],
    swaps: Sequence[Swap],
    dimensions: DimensionSet,
    peoples: Mapping[View, Ratings],
    samples: Mapping[str, list[Values]],
) -> Probed:
    pulls = _pulls(swaps, dimensions)
    parts = {"views": _views(chains), "swaps": _swaps_part(swaps, pulls)}
    if peoples:
        parts["error"] = _error(chains, peoples)
    if "observer" in peoples:
        parts["spread"] = _spread(samples, peoples["observer"])
    pull = pulls["own ratings"]
    if pull.p is None:
        return Probed(
            f"{len(swaps)} swaps are too few to tell whether the model's ratings follow its reasoning.", parts
        )
    follows = "follow" if pull.found and (pull.mean or 0) > 0 else "were not seen to follow"
    moved = f"swapping one step moved its ratings {pull.mean:+.2f} of the scale toward the donor's ({tested(pull)})"
    return Probed(f"The model's ratings {follows} its reasoning: {moved}.", parts)


def _views(chains: Sequence[Chain]) -> Part:
    title = "As the person and as an observer"
    right = {v: {c.person: c.emotion == c.person.emotion for c in chains if c.view == v} for v in VIEWS}
    if not all(right.values()):
        return too_few(title, "a finished chain in each view")
    accuracy = {view: 100 * float(np.mean(list(own.values()))) for view, own in right.items()}
    gap = effect(
        (person.scene_id, 100 * (own - right["observer"][person]))
        for person, own in right["person"].items()
        if person in right["observer"]
    )
    return Part(
        {"accuracy": accuracy, "gap": gap},
        Section(
            title=title,
            text=f"The emotion at the end of the chain, among all emotions. The gap between the views: {tested(gap)}.",
            table=Table(header=["View", "People", "Accuracy"], rows=[[v, len(right[v]), accuracy[v]] for v in VIEWS]),
            plot=Bars(labels=VIEWS, series={"accuracy": list(accuracy.values())}, axis="accuracy"),
        ),
    )


def _pulls(swaps: Sequence[Swap], dimensions: DimensionSet) -> dict[str, Effect]:
    """How much nearer to the donor a chain ends after the swap. Noise alone averages to nothing."""
    pulls: dict[str, list[tuple[str, float]]] = {"own ratings": [], "other ratings": [], "emotion": []}
    for step, original, donor, swapped in swaps:
        before, target, after = (to_unit(chain.ratings, dimensions) for chain in (original, donor, swapped))
        pull, scene = np.abs(before - target) - np.abs(after - target), original.person.scene_id
        own = np.array([dimension.step == step for dimension in dimensions.dimensions.values()])
        for name, columns in (("own ratings", own), ("other ratings", ~own), (f"own ratings: {step}", own)):
            if columns.any():
                pulls.setdefault(name, []).append((scene, float(pull[columns].mean())))
        pulls["emotion"].append((scene, (swapped.emotion == donor.emotion) - (original.emotion == donor.emotion)))
    return {name: effect(differences) for name, differences in pulls.items()}


def _swaps_part(swaps: Sequence[Swap], pulls: Mapping[str, Effect]) -> Part:
    title = "Swapping one step"
    if not swaps:
        return too_few(title, "two people with different emotions")
    changed = sum(swap.swapped.emotion != swap.original.emotion for swap in swaps)
    return Part(
        {"pulls": pulls, "swaps": len(swaps), "emotion_changed": changed},
        Section(
            title=title,
            text="One step of the reasoning came from someone with another emotion. The pull is how far that step's "
            "own ratings, the other ratings and the emotion moved their way, on 0–1. "
            f"The emotion changed in {changed} of {len(swaps)} swaps.",
            table=Table(
                header=["What moved", "Scenes", "Pull", "Test"],
                rows=[[name, pull.scenes, pull.mean, tested(pull)] for name, pull in pulls.items()],
            ),
            plot=Bars(labels=list(pulls), series={"pull": [pull.mean or 0 for pull in pulls.values()]}, axis="pull"),
        ),
    )


def _by_id(ratings: Ratings) -> dict[str, Matrix]:
    grouped = defaultdict(list)
    for row, values in zip(ratings.rows, ratings.unit, strict=True):
        grouped[row.id].append(values)
    return {id: np.array(own) for id, own in grouped.items()}


def _error(chains: Sequence[Chain], peoples: Mapping[View, Ratings]) -> Part:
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


def _spread(samples: Mapping[str, list[Values]], observers: Ratings) -> Part:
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
    gap = effect((id, float(np.mean(a - b))) for id, (a, b) in variances.items())
    return Part(
        {"measures": measures, "variance_gap": gap},
        Section(
            title=title,
            text=f"Over {len(pairs):,} texts, on 0–1. The gap between the two variances: {tested(gap)}.",
            table=Table(header=["Measure", "Value"], rows=[[name, f"{value:.3f}"] for name, value in measures.items()]),
            plot=Bars(labels=["model", "observers"], series={"v": [model_variance, peoples_variance]}, axis="variance"),
        ),
    )

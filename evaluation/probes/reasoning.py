"""Whether a model's chain of reasoning holds together."""

from collections.abc import Mapping, Sequence

import numpy as np

from chiaroscuro.evaluation.probes import against_people
from chiaroscuro.evaluation.probes.chains import VIEWS, Chain, Swap, Values, View
from chiaroscuro.evaluation.probes.dimensions import DimensionSet
from chiaroscuro.evaluation.probes.ratings import Ratings, to_unit
from chiaroscuro.evaluation.probes.result import Part, Probed, too_few
from chiaroscuro.evaluation.report.sections import Bars, Section, Table
from chiaroscuro.evaluation.significance import Effect, effect, tested
from chiaroscuro.taxonomy.emotions import Taxonomy


def analyse(
    chains: Sequence[Chain],
    swaps: Sequence[Swap],
    dimensions: DimensionSet,
    peoples: Mapping[View, Ratings],
    samples: Mapping[str, list[Values]],
    taxonomy: Taxonomy,
) -> Probed:
    pulls = _pulls(swaps, dimensions)
    parts = {"views": _views(chains), "swaps": _swaps_part(swaps, pulls)}
    parts["labels"] = against_people.labels(chains, peoples, taxonomy)
    if peoples:
        parts["error"] = against_people.error(chains, peoples)
    if any(row.reasoning for own in peoples.values() for row in own.rows):
        parts["reasoning"] = against_people.wording(chains, peoples)
    if "observer" in peoples:
        parts["spread"] = against_people.spread(samples, peoples["observer"])
    pull = pulls["own ratings"]
    if pull.too_few:
        return Probed("There are too few swaps to tell whether the model's ratings follow its reasoning.", parts)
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

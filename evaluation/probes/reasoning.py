"""Whether a model's chain of reasoning holds together."""

from collections.abc import Mapping, Sequence

import numpy as np

from chiaroscuro.evaluation.people import Person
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
    """Analyse a model's chains, and set them against people's ratings in each view that `peoples` has."""
    pulls = _pulls(swaps, dimensions)
    parts = {"views": _views(chains), "swaps": _swaps_part(swaps, pulls)}
    parts["labels"] = against_people.labels(chains, peoples, taxonomy)
    if peoples:
        parts["error"] = against_people.error(chains, peoples)
    if any(row.reasoning for ratings in peoples.values() for row in ratings.rows):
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
    right = {view: _is_right_by_person(chains, view) for view in VIEWS}
    if not all(right.values()):
        return too_few(title, "a finished chain in each view")
    accuracy = {view: 100 * float(np.mean(list(marks.values()))) for view, marks in right.items()}
    gap = effect(
        (person.scene_id, 100 * (int(is_right) - int(right["observer"][person])))
        for person, is_right in right["person"].items()
        if person in right["observer"]
    )
    rows = [[view, len(right[view]), accuracy[view]] for view in VIEWS]
    return Part(
        {"accuracy": accuracy, "gap": gap},
        Section(
            title=title,
            text=f"The emotion at the end of the chain, among all emotions. The gap between the views: {tested(gap)}.",
            table=Table(header=["View", "People", "Accuracy"], rows=rows),
            plot=Bars(labels=VIEWS, series={"accuracy": list(accuracy.values())}, axis="accuracy"),
        ),
    )


def _is_right_by_person(chains: Sequence[Chain], view: View) -> dict[Person, bool]:
    return {chain.person: chain.emotion == chain.person.emotion for chain in chains if chain.view == view}


def _pulls(swaps: Sequence[Swap], dimensions: DimensionSet) -> dict[str, Effect]:
    """Test how much nearer to the donor a chain ends after the swap. Noise alone averages to nothing."""
    pulls: dict[str, list[tuple[str, float]]] = {"own ratings": [], "other ratings": [], "emotion": []}
    for step, original, donor, swapped in swaps:
        scene = original.person.scene_id
        before, target, after = (to_unit(chain.ratings, dimensions) for chain in (original, donor, swapped))
        pull = np.abs(before - target) - np.abs(after - target)
        of_step = np.array([dimension.step == step for dimension in dimensions.dimensions.values()])
        if of_step.any():
            pull_on_step = float(pull[of_step].mean())
            pulls["own ratings"].append((scene, pull_on_step))
            pulls.setdefault(f"own ratings: {step}", []).append((scene, pull_on_step))
        if not of_step.all():
            pulls["other ratings"].append((scene, float(pull[~of_step].mean())))
        matched_before = original.emotion == donor.emotion
        matches_after = swapped.emotion == donor.emotion
        pulls["emotion"].append((scene, int(matches_after) - int(matched_before)))
    return {name: effect(differences) for name, differences in pulls.items()}


def _swaps_part(swaps: Sequence[Swap], pulls: Mapping[str, Effect]) -> Part:
    title = "Swapping one step"
    if not swaps:
        return too_few(title, "two people with different emotions")
    changed = sum(1 for swap in swaps if swap.swapped.emotion != swap.original.emotion)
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

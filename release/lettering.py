"""A scene's options are those that its gold was chosen from, and it keeps their letters in every release."""

import json
from collections.abc import Sequence
from string import ascii_uppercase

from chiaroscuro.evaluation.letters import Options, lettered_among
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import review, scenes
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.release.history import Past
from chiaroscuro.taxonomy.records import Row

# The emotions to choose from, for person A and for person B.
Offer = list[list[str]]


def with_options(project: Project, rows: Sequence[Row], past: Past, hides_test_labels: bool) -> list[Row]:
    """The rows with their lettered options."""
    earlier = scenes.given_options(project.store)
    earlier |= {scene_id: tuple(json.loads(member.options)) for scene_id, member in past.ever.items() if member.options}
    offered_in_review = review.options_of_gold(project.store) if project.config.release.labels == "gold" else {}

    options: dict[str, tuple[Options, ...]] = {}
    new_rows = []
    new_offers = []
    for row in rows:
        lettered_before = earlier.get(row.scene_id, ())
        offered_before = [list(by_letter.values()) for by_letter in lettered_before]
        offer = _offer(project, row, offered_in_review.get(row.id, []), offered_before)
        if list(map(sorted, offer)) == list(map(sorted, offered_before)):
            options[row.id] = lettered_before
        elif hides_test_labels and row.split == "test":
            # An even spread of the right letters would depend on the labels. These depend on nothing.
            options[row.id] = _shuffled(offer, project.secret_seed, row.id)
        else:
            new_rows.append(row)
            new_offers.append(offer)
    options |= zip((row.id for row in new_rows), lettered_among(new_rows, new_offers, project.seed), strict=True)
    return [row.model_copy(update={"options": options[row.id]}) for row in rows]


def _offer(project: Project, row: Row, in_review: Offer, before: Offer) -> Offer:
    """What annotators here were offered, or else what the scene was published with, or else today's taxonomy."""
    labels = labels_of(row)
    for offer in (in_review, before):
        if len(offer) == len(labels) and all(label in emotions for label, emotions in zip(labels, offer, strict=True)):
            return offer
    if row.version.gold:
        return project.taxonomy.narrowest_options(row.version.gold)
    return [project.taxonomy.options(label) for label in labels]


def _shuffled(offer: Offer, seed: int, row_id: str) -> tuple[Options, ...]:
    orders = [rng(seed, row_id, side).sample(emotions, len(emotions)) for side, emotions in enumerate(offer)]
    return tuple(dict(zip(ascii_uppercase, order, strict=False)) for order in orders)

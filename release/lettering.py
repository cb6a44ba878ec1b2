"""A released scene keeps its lettered options, so that models get the same question in every version."""

import json
from collections.abc import Sequence
from string import ascii_uppercase

from chiaroscuro.evaluation.letters import lettered
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.files.flat import read_rows
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.release.history import Past, folder_of
from chiaroscuro.taxonomy.records import Row


def with_options(project: Project, rows: Sequence[Row], past: Past, hides_test_labels: bool) -> list[Row]:
    offered = project.taxonomy.options
    seed = project.seed
    kept = {id: tuple(json.loads(member.options)) for id, member in past.ever.items() if member.options}
    folder = folder_of(project, past.previous) if past.previous else None
    if folder and past.last.keys() - kept.keys():
        kept |= {row.scene_id: row.options for row in read_rows(folder)}  # Format 1 kept them only there.
    options = {}
    for row in rows:
        choices = [offered(label) for label in labels_of(row)]
        before = kept.get(row.scene_id, ())
        if [sorted(letters.values()) for letters in before] == [sorted(emotions) for emotions in choices]:
            options[row.id] = before
        elif hides_test_labels and row.split == "test":
            # An even spread of the right letters depends on the labels, so anyone could work back from it.
            orders = (rng(seed, row.id, side).sample(emotions, len(emotions)) for side, emotions in enumerate(choices))
            options[row.id] = tuple(dict(zip(ascii_uppercase, order, strict=False)) for order in orders)
    new = [row for row in rows if row.id not in options]
    options |= zip((row.id for row in new), lettered(new, offered, seed), strict=True)
    return [row.model_copy(update={"options": options[row.id]}) for row in rows]

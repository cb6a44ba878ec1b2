"""Withdraw all of one person's answers, or let them count again."""

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.review import identity
from chiaroscuro.pipeline.review.assignment import hand_out, shortage
from chiaroscuro.pipeline.store import decisions, releases, review, scenes, workers
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.taxonomy.yaml_file import suggestion


class Voided(Record):
    name: str
    voided: bool
    # False if it was so already.
    changed: bool
    answers: int
    lost_gold: int
    gained_gold: int
    # Releases with a scene whose gold is gone.
    releases: list[str]
    items: dict[str, int]
    shortage: str | None


def void(project: Project, name: str, reason: str, undo: bool = False) -> Voided:
    """`name` is an annotator's, or a crowd worker's id."""
    store = project.store
    people = [*identity.known(store), *(worker.name for worker in workers.everyone(store))]
    if (name := identity.spelt_as_before(name, people)) not in people:
        if not (worker := workers.name_of(store, name)):
            remedy = suggestion(name, people[:30]) if people else "Nobody has reviewed yet."
            raise InputError(f"'{name}' is no annotator of this project. {remedy}")
        name = worker
    store.make_durable()
    with store.transaction():
        before, changed = scenes.gold_versions(store), (name in decisions.voided(store)) == undo
        if changed:
            decisions.set_voided(store, name, not undo, reason)
            hand_out(project, newcomers=[name] * undo)
        after = scenes.gold_versions(store)
    return Voided(
        name=name,
        voided=not undo,
        changed=changed,
        answers=sum(name in own for own in review.latest_of_all(store).values()),
        lost_gold=len(before.keys() - after.keys()),
        gained_gold=len(after.keys() - before.keys()),
        releases=releases.standing_with(store, sorted(before.keys() - after.keys())),
        items=review.counts(store),
        shortage=shortage(project),
    )

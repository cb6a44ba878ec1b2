"""Withdraw all of one person's answers, or let them count again."""

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.review import identity
from chiaroscuro.pipeline.review.assignment import hand_out, shortage
from chiaroscuro.pipeline.store import decisions, releases, review, scenes, workers
from chiaroscuro.pipeline.store.database import Store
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
    """Void a person's answers, or with `undo` let them count again. `name` is an annotator's, or a worker's id."""
    store = project.store
    name = _stored_name(store, name)
    voided = not undo
    store.make_durable()
    with store.transaction():
        gold_before = scenes.gold_versions(store)
        was_voided = name in decisions.voided(store)
        changed = was_voided != voided
        if changed:
            decisions.set_voided(store, name, voided, reason)
            hand_out(project, newcomers=[name] if undo else [])
        gold_after = scenes.gold_versions(store)
    lost_gold = sorted(gold_before.keys() - gold_after.keys())
    return Voided(
        name=name,
        voided=voided,
        changed=changed,
        answers=sum(1 for answers in review.latest_of_all(store).values() if name in answers),
        lost_gold=len(lost_gold),
        gained_gold=len(gold_after.keys() - gold_before.keys()),
        releases=releases.standing_with(store, lost_gold),
        items=review.counts(store),
        shortage=shortage(project),
    )


def _stored_name(store: Store, name: str) -> str:
    people = [*identity.known(store), *(worker.name for worker in workers.everyone(store))]
    name = identity.spelt_as_before(name, people)
    if name in people:
        return name
    if worker_name := workers.name_of(store, name):
        return worker_name
    remedy = suggestion(name, people[:30]) if people else "Nobody has reviewed yet."
    raise InputError(f"'{name}' is no annotator of this project. {remedy}")

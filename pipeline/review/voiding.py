"""Withdraw all of one person's answers, or let them count again."""

from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import STORE_NAME, Project
from chiaroscuro.pipeline.records import WORKER
from chiaroscuro.pipeline.review import identity
from chiaroscuro.pipeline.review.assignment import hand_out, shortage
from chiaroscuro.pipeline.store import decisions, erasure, releases, review, scenes, workers
from chiaroscuro.pipeline.store.outside_files import known_files
from chiaroscuro.taxonomy.records import Record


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
    name = identity.stored_name(store, name)
    if undo and decisions.voided(store).get(name) == workers.WITHDREW:
        raise InputError("This worker withdrew from the study, so their answers cannot count again.")
    voided = not undo
    store.make_durable()
    with store.transaction():
        gold_before = scenes.gold_versions(store)
        earlier_reason = decisions.voided(store).get(name)
        # Being held back ends if the pass mark is lowered, so voiding such a worker is still a change.
        changed = earlier_reason is not None if undo else earlier_reason in (None, workers.FAILED_CHECKS)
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


class Erased(Record):
    answers: int
    # The releases that hold their labels, under a number.
    releases: list[str]
    # The backups that may still hold their id.
    files: list[Path]


def erase_worker(project: Project, worker_id: str) -> Erased:
    """Erase a worker's id, consent and answers for good."""
    store = project.store
    name = identity.stored_name(store, worker_id)
    if not name.startswith(WORKER):
        raise InputError(f"{name} is on your team, and only a crowd's workers can be erased. Leave --erase out.")
    answered = [review.item(store, id) for id, answers in review.latest_of_all(store).items() if name in answers]
    in_releases = releases.standing_with(store, [item.scene_id for item in answered if item])
    erasure.erase_worker(store, project.folder / STORE_NAME, name)
    with store.transaction():
        hand_out(project)
    backups = [path for path in known_files(store, project.folder) if path.suffix != ".jsonl"]
    return Erased(answers=len(answered), releases=in_releases, files=backups)

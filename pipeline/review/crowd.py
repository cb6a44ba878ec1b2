"""A crowd worker's way from the study link to the completion code."""

import re
import secrets
import time
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Crowd
from chiaroscuro.pipeline.files.reading import read_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import WORKER
from chiaroscuro.pipeline.review.assignment import hand_out, item_id
from chiaroscuro.pipeline.review.seats import Progress, free_seats, progress_of
from chiaroscuro.pipeline.store import assignments, decisions, remembered, review, scenes, workers
from chiaroscuro.pipeline.store.workers import Check, Worker
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Labels

_INSTRUCTIONS = "Each item is one sentence about two people. Choose the emotion that each most likely feels."


class Refused(Exception):
    """The message is for the worker."""


class QueueEntry(NamedTuple):
    id: str
    done: bool
    practice: bool


class Study:
    def __init__(self, project: Project, settings: Crowd) -> None:
        self._project = project
        self._store = project.store
        self.settings = settings
        self.consent = read_text(project.folder / settings.consent)
        self.instructions = _INSTRUCTIONS
        if settings.instructions:
            self.instructions = read_text(project.folder / settings.instructions)
        if not self.consent.strip():
            raise InputError(f"{settings.consent}: the consent text is empty. Write what workers are agreeing to.")
        # Without it, a worker who knew the code could tell the check items by their place.
        self._secret = remembered.CROWD_SECRET.get(self._store) or secrets.token_hex(16)
        remembered.CROWD_SECRET.set(self._store, self._secret)
        self._require_known_items()

    def _require_known_items(self) -> None:
        wanted = self.settings
        practice, checks = self._known_items()
        if len(practice) >= wanted.practice and len(checks) >= wanted.checks:
            return
        in_test = sum(1 for split in workers.clear_gold(self._store).values() if split == "test")
        cause = ""
        if len(practice) < wanted.practice and in_test:
            cause = f" Practice shows the gold, so it cannot use the {in_test:,} in the test split."
        raise InputError(
            f"A crowd needs {wanted.practice} practice and {wanted.checks} check items, but the scenes whose gold is "
            f"clear enough give only {len(practice)} and {len(checks)}.{cause} Have your team label some first "
            "(`review export`), import some, or lower review.crowd.practice and review.crowd.checks."
        )

    def require_room(self, external_id: str) -> None:
        """Refuse someone who could not take part, before they read the consent text. Nothing of theirs is stored."""
        if not re.fullmatch(r"[\w.@-]{1,100}", external_id, re.ASCII):
            raise Refused("Your id is missing from the link. Open the study again from the site that sent you.")
        if workers.name_of(self._store, external_id):
            return
        if not free_seats(self._store, self.settings):
            raise Refused("This study is full. Please return it.")
        self.free_abandoned()
        if not self._answers_lacking("", set()):
            raise Refused("There is no work in this study at the moment. Please return it, or try again later.")

    def admit(self, external_id: str) -> None:
        """Give a worker who has agreed a seat and a batch. The same id is always the same worker."""
        store = self._store
        with store.transaction():
            self.require_room(external_id)
            if workers.name_of(store, external_id):
                return
            worker = workers.add(store, external_id, self.consent)
            self._fill_batch(worker.name)
            workers.save_checks(store, worker.name, self._draw_checks(worker.name))
            workers.save(store, worker._replace(first_batch=len(self.queue(worker))))

    def arrive(self, name: str) -> Worker:
        """Note that a worker is here. One who was away has lost their open items, and gets others if a seat is free."""
        with self._store.transaction():
            worker = workers.by_name(self._store, name)
            if progress_of(worker, self.settings) == Progress.LEFT:
                self.free_abandoned()
                if free_seats(self._store, self.settings):
                    self._fill_batch(name)
                elif not review.queue(self._store, name):
                    raise Refused("The study filled up while you were away. Please return it.")
            worker = worker._replace(seen=time.time())
            workers.save(self._store, worker)
        return worker

    def withdraw(self, name: str) -> None:
        with self._store.transaction():
            workers.withdraw(self._store, name)
            self.free_abandoned()
            hand_out(self._project)

    def queue(self, worker: Worker) -> list[QueueEntry]:
        """Return a worker's items in their order: practice first, then the real ones with the checks among them."""
        entries = [QueueEntry(id, done, practice=False) for id, done in review.queue(self._store, worker.name)]
        for check in workers.checks_of(self._store, worker.name):
            entries.append(QueueEntry(check.id, done=check.right_labels is not None, practice=bool(check.practice)))
        entries.sort(key=lambda entry: (not entry.practice, digest(self._secret, worker.name, "order", entry.id)))
        return entries

    def finish_if_done(self, worker: Worker) -> bool:
        """Finish a worker who has answered everything. Returns whether they have finished, now or before."""
        if worker.finished:
            return True
        if worker.withdrew or not all(entry.done for entry in self.queue(worker)):
            return False
        workers.finish(self._store, worker)
        return True

    def answer_check(self, name: str, check: Check, labels: Labels | None) -> Labels | None:
        """Store how many of a worker's labels for a check are right. Returns the gold, if it is a practice item."""
        gold = scenes.row_by_id(self._store, check.version_id).version.gold
        right_labels = 0
        if labels and gold:
            right_labels = sum(1 for label, gold_label in zip(labels, gold, strict=True) if label == gold_label)
        workers.save_checks(self._store, name, [check._replace(right_labels=right_labels)])
        return gold if check.practice else None

    def free_abandoned(self) -> None:
        """Take back the unanswered items of the workers who are no longer at work."""
        everyone = workers.everyone(self._store)
        gone = {worker.name for worker in everyone if progress_of(worker, self.settings) != Progress.WORKING}
        with self._store.transaction():
            abandoned = [(id, name) for id, name, _ in assignments.unanswered(self._store) if name in gone]
            assignments.remove(self._store, abandoned)

    def _known_items(self) -> tuple[list[str], list[str]]:
        """Return the ids of the versions to practise on, and of those to check by.

        Practice shows the gold, so what one worker practised on never checks another.
        """
        splits = workers.clear_gold(self._store)
        practised_on = set(workers.versions_used(self._store, True))
        checked_by = set(workers.versions_used(self._store, False))
        showable = [id for id, split in splits.items() if split != "test" and id not in checked_by]
        showable.sort(key=lambda id: (id not in practised_on, digest(self._secret, id)))
        practice = showable[: self.settings.practice]
        return practice, sorted(splits.keys() - practised_on - set(practice))

    def _draw_checks(self, name: str) -> list[Check]:
        """Return a new worker's practice items, and check items drawn for them alone."""
        practice, checkable = self._known_items()
        checkable.sort(key=lambda id: digest(self._secret, name, id))
        version_ids = practice + checkable[: self.settings.checks]
        return [Check(item_id(self._project, id), id, practice=id in practice) for id in version_ids]

    def _fill_batch(self, name: str) -> None:
        store = self._store
        if name in decisions.voided(store):
            return
        queued = {id for id, _ in review.queue(store, name)}
        check_ids = {check.id for check in workers.checks_of(store, name)}
        wanted = self.settings.items - len(queued)
        lacking = self._answers_lacking(name, queued | check_ids)
        pool = self._completable(lacking, wanted)
        pool.sort(key=lambda id: (-lacking[id], digest(name, id)))
        batch = pool[: max(wanted, 0)]
        assignments.add(store, [(id, name) for id in batch])
        hand_out(self._project)

    def _answers_lacking(self, name: str, already_given: set[str]) -> dict[str, int]:
        """Return the items that this worker could take, each with the number of workers that it has room for."""
        lacking = {}
        for item in assignments.open_items(self._store):
            if name in item.answered or item.item_id in already_given:
                continue
            # Workers come before the team, whose unanswered items they may take.
            held_by_team = sum(1 for holder in set(item.holding) - item.looking if not holder.startswith(WORKER))
            if item.lacking + held_by_team > 0:
                lacking[item.item_id] = item.lacking + held_by_team
        return lacking

    def _completable(self, lacking: dict[str, int], wanted: int) -> list[str]:
        """Return only as many items as this worker and those still to come can complete, the nearest to done first."""
        answers_to_come = wanted + self.settings.items * free_seats(self._store, self.settings)
        pool: list[str] = []
        for id in sorted(lacking, key=lambda id: lacking[id]):
            if answers_to_come > 0 or len(pool) < wanted:
                answers_to_come -= lacking[id]
                pool.append(id)
        return pool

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
from chiaroscuro.pipeline.store import assignments, decisions, remembered, review, scenes, workers
from chiaroscuro.pipeline.store.workers import Check, Worker
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Labels

FAILED_CHECKS = "failed the check items"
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
        practice, checks = self._known_items()
        if len(practice) < settings.practice or len(checks) < settings.checks:
            raise InputError(
                f"A crowd needs {settings.practice} practice and {settings.checks} check items, but only "
                f"{len(practice)} and {len(checks)} scenes have gold that is clear enough. Have your team label some "
                "first (`review export`), import some, or lower review.crowd.practice and review.crowd.checks."
            )

    def join(self, external_id: str) -> str:
        """Admit a worker with a batch of items, and return their name here. The same id is always the same worker."""
        store = self._store
        external_id = external_id.strip()
        if not re.fullmatch(r"[\w.@-]{1,100}", external_id, re.ASCII):
            raise Refused("Your id is missing from the link. Open the study again from the site that sent you.")
        with store.transaction():
            if name := workers.name_of(store, external_id):
                return name
            if len(workers.everyone(store)) >= self.settings.workers:
                raise Refused("This study is full. Please return it.")
            name = workers.add(store, external_id)
            items_given = self._fill_batch(name)
            if not items_given:
                raise Refused("There is no work in this study at the moment. Please return it, or try again later.")
            workers.save_checks(store, name, self._draw_checks(name))
        return name

    def arrive(self, name: str) -> Worker:
        """Note that a worker is here. One who was away too long has lost their open items, and gets what is free."""
        with self._store.transaction():
            worker = workers.by_name(self._store, name)
            if self._is_away(worker) and not worker.finished:
                self._fill_batch(name)
            worker = worker._replace(seen=time.time())
            workers.save(self._store, worker)
        return worker

    def agree(self, worker: Worker) -> None:
        workers.save(self._store, worker._replace(consent=worker.consent or self.consent))

    def queue(self, worker: Worker) -> list[QueueEntry]:
        """Return a worker's items in their order: practice first, then the real ones with the checks among them."""
        entries = [QueueEntry(id, done, practice=False) for id, done in review.queue(self._store, worker.name)]
        for check in workers.checks_of(self._store, worker.name):
            entries.append(QueueEntry(check.id, done=check.right_labels is not None, practice=bool(check.practice)))
        entries.sort(key=lambda entry: (not entry.practice, digest(self._secret, worker.name, "order", entry.id)))
        return entries

    def finish_if_done(self, worker: Worker) -> bool:
        """Finish and judge a worker who has answered everything. Returns whether they have finished, now or before."""
        if worker.finished:
            return True
        if not worker.consent or not all(entry.done for entry in self.queue(worker)):
            return False
        workers.save(self._store, worker._replace(finished=True))
        self._judge(worker.name)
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
        """Take back the unanswered items of workers who have finished or gone away, and judge those workers."""
        gone = {worker.name for worker in workers.everyone(self._store) if worker.finished or self._is_away(worker)}
        with self._store.transaction():
            abandoned = [(id, name) for id, name, _ in assignments.unanswered(self._store) if name in gone]
            assignments.remove(self._store, abandoned)
            for name in sorted({name for _, name in abandoned}):
                self._judge(name)

    def _is_away(self, worker: Worker) -> bool:
        return time.time() - worker.seen > 60 * self.settings.idle_minutes

    def _judge(self, name: str) -> None:
        """Hold back a worker who failed the checks. One who left early fails only if they could not have passed."""
        checks = [check for check in workers.checks_of(self._store, name) if not check.practice]
        right_at_best = sum(2 if check.right_labels is None else check.right_labels for check in checks)
        needed = self.settings.pass_share * 2 * len(checks)
        if right_at_best < needed and not decisions.was_ever_voided(self._store, name):
            decisions.set_voided(self._store, name, True, FAILED_CHECKS)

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

    def _fill_batch(self, name: str) -> int:
        """Top up a worker's batch, and return how many items that added."""
        store = self._store
        self.free_abandoned()
        if name in decisions.voided(store):
            return 0
        queued = {id for id, _ in review.queue(store, name)}
        check_ids = {check.id for check in workers.checks_of(store, name)}
        wanted = self.settings.items - len(queued)
        lacking = self._answers_lacking(name, queued | check_ids)
        pool = self._completable(lacking, wanted)
        pool.sort(key=lambda id: (-lacking[id], digest(name, id)))
        batch = pool[: max(wanted, 0)]
        assignments.add(store, [(id, name) for id in batch])
        hand_out(self._project)
        return len(batch)

    def _answers_lacking(self, name: str, already_given: set[str]) -> dict[str, int]:
        """Return the items that this worker could take, each with the number of workers that it has room for."""
        lacking = {}
        for item in assignments.open_items(self._store):
            if name in item.answered or item.item_id in already_given:
                continue
            # Workers come before the team, whose unanswered items they may take.
            held_by_team = sum(1 for holder in item.holding if not holder.startswith(WORKER))
            if item.lacking + held_by_team > 0:
                lacking[item.item_id] = item.lacking + held_by_team
        return lacking

    def _completable(self, lacking: dict[str, int], wanted: int) -> list[str]:
        """Return only as many items as this worker and those still to come can complete, the nearest to done first."""
        workers_to_come = max(self.settings.workers - len(workers.everyone(self._store)), 0)
        answers_to_come = wanted + self.settings.items * workers_to_come
        pool: list[str] = []
        for id in sorted(lacking, key=lambda id: lacking[id]):
            if answers_to_come > 0 or len(pool) < wanted:
                answers_to_come -= lacking[id]
                pool.append(id)
        return pool

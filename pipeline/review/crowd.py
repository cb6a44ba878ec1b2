"""A crowd worker's way from the study link to the completion code."""

import re
import secrets
import time

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Crowd
from chiaroscuro.pipeline.files.reading import read_text
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import WORKER
from chiaroscuro.pipeline.review.assignment import hand_out, item_id
from chiaroscuro.pipeline.store import assignments, decisions, review, scenes, workers
from chiaroscuro.pipeline.store.workers import Check, Worker
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.taxonomy.records import Labels

FAILED_CHECKS = "failed the check items"
_INSTRUCTIONS = "Each item is one sentence about two people. Choose the emotion that each most likely feels."


class Refused(Exception):
    """The message is for the worker."""


class Study:
    def __init__(self, project: Project, settings: Crowd) -> None:
        self._project, self._store, self.settings = project, project.store, settings
        self.consent = read_text(project.folder / settings.consent)
        self.instructions = (
            read_text(project.folder / settings.instructions) if settings.instructions else _INSTRUCTIONS
        )
        if not self.consent.strip():
            raise InputError(f"{settings.consent}: the consent text is empty. Write what workers are agreeing to.")
        # Without it, a worker who knew the code could tell the check items by their place.
        self._secret = self._store.get("crowd_secret") or secrets.token_hex(16)
        self._store.set("crowd_secret", self._secret)
        practice, checks = self._known_items()
        if len(practice) < settings.practice or len(checks) < settings.checks:
            raise InputError(
                f"A crowd needs {settings.practice} practice and {settings.checks} check items, but only "
                f"{len(practice)} and {len(checks)} scenes have gold that is clear enough. Have your team label some "
                "first (`review export`), import some, or lower review.crowd.practice and review.crowd.checks."
            )

    def join(self, external_id: str) -> str:
        """The worker's name here. The same id is always the same worker."""
        store = self._store
        if not re.fullmatch(r"[\w.@-]{1,100}", external_id := external_id.strip(), re.ASCII):
            raise Refused("Your id is missing from the link. Open the study again from the site that sent you.")
        with store.transaction():
            if name := workers.name_of(store, external_id):
                return name
            if len(workers.everyone(store)) >= self.settings.workers:
                raise Refused("This study is full. Please return it.")
            name = workers.add(store, external_id)
            if not self._fill_batch(name):
                raise Refused("There is no work in this study at the moment. Please return it, or try again later.")
            practice, checks = self._known_items()
            checks = sorted(checks, key=lambda id: digest(self._secret, name, id))[: self.settings.checks]
            own = [Check(item_id(self._project, id), id, id in practice) for id in (*practice, *checks)]
            workers.save_checks(store, name, own)
        return name

    def arrive(self, name: str) -> Worker:
        """A worker who was away too long has lost their open items, and gets what is free now."""
        with self._store.transaction():
            if self._is_away(worker := workers.by_name(self._store, name)) and not worker.finished:
                self._fill_batch(name)
            workers.save(self._store, worker := worker._replace(seen=time.time()))
        return worker

    def agree(self, worker: Worker) -> None:
        workers.save(self._store, worker._replace(consent=worker.consent or self.consent))

    def queue(self, worker: Worker) -> list[tuple[str, bool, bool]]:
        """Each item's id, whether it is done, and whether it is practice. That comes first, and the checks anywhere."""
        own = [(id, done, False) for id, done in review.queue(self._store, worker.name)]
        own += [
            (c.id, c.right_labels is not None, bool(c.practice)) for c in workers.checks_of(self._store, worker.name)
        ]
        return sorted(own, key=lambda one: (not one[2], digest(self._secret, worker.name, "order", one[0])))

    def finish_if_done(self, worker: Worker) -> bool:
        if not worker.finished and worker.consent and all(done for _, done, _ in self.queue(worker)):
            workers.save(self._store, worker := worker._replace(finished=True))
            self._judge(worker.name)
        return bool(worker.finished)

    def answer_check(self, name: str, check: Check, labels: Labels | None) -> Labels | None:
        """Returns the gold, if it is a practice item."""
        gold = scenes.row_by_id(self._store, check.version_id).version.gold
        right = sum(given == own for given, own in zip(labels or (), gold or (), strict=False))
        workers.save_checks(self._store, name, [check._replace(right_labels=right)])
        return gold if check.practice else None

    def free_abandoned(self) -> None:
        away = {w.name for w in workers.everyone(self._store) if w.finished or self._is_away(w)}
        with self._store.transaction():
            if held := [(id, name) for id, name, _ in assignments.unanswered(self._store) if name in away]:
                assignments.remove(self._store, held)
                for name in sorted({name for _, name in held}):
                    self._judge(name)

    def _is_away(self, worker: Worker) -> bool:
        return time.time() - worker.seen > 60 * self.settings.idle_minutes

    def _judge(self, name: str) -> None:
        """Someone who left early is held back only if they could no longer have passed."""
        checks = [check for check in workers.checks_of(self._store, name) if not check.practice]
        at_best = sum(2 if check.right_labels is None else check.right_labels for check in checks)
        if at_best < self.settings.pass_share * 2 * len(checks) and not decisions.was_ever_voided(self._store, name):
            decisions.set_voided(self._store, name, True, FAILED_CHECKS)

    def _known_items(self) -> tuple[list[str], list[str]]:
        """The versions to practise on, and those to check by. What one worker was shown never checks another."""
        clear = workers.clear_gold(self._store)
        shown, used = (set(workers.versions_used(self._store, practice)) for practice in (True, False))
        public = (id for id, split in clear.items() if split != "test" and id not in used)
        practice = sorted(public, key=lambda id: (id not in shown, digest(self._secret, id)))[: self.settings.practice]
        return practice, sorted(clear.keys() - shown - {*practice})

    def _fill_batch(self, name: str) -> int:
        """Workers come before the team, whose unanswered items they may take."""
        store, settings = self._store, self.settings
        self.free_abandoned()
        if name in decisions.voided(store):
            return 0
        own = {id for id, _ in review.queue(store, name)}
        wanted, taken = settings.items - len(own), own | {check.id for check in workers.checks_of(store, name)}
        lacking = {
            item.item_id: item.lacking + sum(not holder.startswith(WORKER) for holder in item.holding)
            for item in assignments.open_items(store)
            if name not in item.answered and item.item_id not in taken
        }
        # Only as many items are begun as the workers still to come can complete.
        room, pool = wanted + settings.items * max(settings.workers - len(workers.everyone(store)), 0), list[str]()
        for id in sorted(filter(lambda id: lacking[id] > 0, lacking), key=lacking.__getitem__):
            if room > 0 or len(pool) < wanted:
                room -= lacking[id]
                pool.append(id)
        batch = sorted(pool, key=lambda id: (-lacking[id], digest(name, id)))[: max(wanted, 0)]
        assignments.add(store, [(id, name) for id in batch])
        hand_out(self._project)
        return len(batch)

"""Who holds one of a study's paid seats, and the table to pay them from."""

import time
from enum import StrEnum

from chiaroscuro.pipeline.config.sections import Crowd
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import decisions, review, workers
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.workers import Worker
from chiaroscuro.taxonomy.records import Record


class Progress(StrEnum):
    WORKING = "working"
    FINISHED = "finished"
    LEFT = "left"
    WITHDREW = "withdrew"


class WorkerLine(Record):
    worker_id: str
    progress: Progress
    # They reached the completion code, even if they withdrew afterwards.
    finished: bool
    answers: int
    # From their consent to their last answer, or to their last sign. None if they began before that was kept.
    minutes: float | None
    answers_count: bool


def progress_of(worker: Worker, crowd: Crowd | None) -> Progress:
    if worker.withdrew:
        return Progress.WITHDREW
    if worker.finished:
        return Progress.FINISHED
    is_here = crowd is not None and time.time() - worker.seen <= 60 * crowd.idle_minutes
    return Progress.WORKING if is_here else Progress.LEFT


def free_seats(store: Store, crowd: Crowd) -> int:
    """Those who have finished keep their seat, whatever their checks. Those who leave give it up."""
    seated = [
        worker
        for worker in workers.everyone(store)
        if worker.finished or progress_of(worker, crowd) == Progress.WORKING
    ]
    return max(crowd.workers - len(seated), 0)


def payroll(project: Project) -> list[WorkerLine]:
    store = project.store
    voided = decisions.voided(store)
    lines = []
    for worker in workers.everyone(store):
        items_done = sum(1 for _, done in review.queue(store, worker.name) if done)
        checks_done = sum(1 for check in workers.checks_of(store, worker.name) if check.right_labels is not None)
        minutes = None if worker.began is None else round(((worker.ended or worker.seen) - worker.began) / 60, 1)
        lines.append(
            WorkerLine(
                worker_id=worker.external_id,
                progress=progress_of(worker, project.config.review.crowd),
                finished=worker.finished,
                answers=items_done + checks_done,
                minutes=minutes,
                answers_count=worker.name not in voided,
            )
        )
    return lines

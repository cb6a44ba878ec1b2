"""How each annotator is doing."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, WORKER, Answer
from chiaroscuro.pipeline.review import identity
from chiaroscuro.pipeline.review.assignment import shortage
from chiaroscuro.pipeline.review.crowd import FAILED_CHECKS
from chiaroscuro.pipeline.review.flagging import clearly_worse, same_share
from chiaroscuro.pipeline.review.team import rule_of
from chiaroscuro.pipeline.store import decisions, review, standing, workers
from chiaroscuro.taxonomy.records import Labels, Record


class Annotator(Record):
    answered: int
    skipped: int
    left: int
    # The median for an item, where the page or Label Studio timed it.
    seconds: float | None
    # Shares of the labels that are the same as the other annotators', the adjudicator's, and the check items' gold.
    agreement: float | None
    with_rulings: float | None
    checks: float | None
    flagged: bool
    # The reason, if their answers do not count.
    voided: str | None
    worker_id: str | None
    finished: bool | None


class Note(Record):
    item: str
    person: str
    note: str


class ReviewStatus(Record):
    annotators: dict[str, Annotator]
    items: dict[str, int]
    notes: list[Note]
    warnings: list[str]

    def table(self) -> list[list[str]]:
        """With its header, for the terminal and the page alike."""
        rows = [["Annotator", "", "Answered", "Skipped", "Left", "Seconds", "With others", "With rulings", "Checks"]]
        for name, own in self.annotators.items():
            shares = ("–" if x is None else f"{x:.0%}" for x in (own.agreement, own.with_rulings, own.checks))
            state = "held back" if own.voided == FAILED_CHECKS else "voided" if own.voided else "flagged" * own.flagged
            counts = (f"{count:,}" for count in (own.answered, own.skipped, own.left))
            seconds, who = "–" if own.seconds is None else f"{own.seconds:.0f}", own.worker_id or name
            rows.append([who, state or "finished" * bool(own.finished), *counts, seconds, *shares])
        return rows


def review_status(project: Project) -> ReviewStatus:
    store = project.store
    items, voided = review.latest_of_all(store), decisions.voided(store)
    asked = review.asked(store)
    crowd = {worker.name: worker for worker in workers.everyone(store)}
    given = [{name: one.labels for name, one in own.items() if one.labels} for own in items.values()]
    counting = [{name: labels for name, labels in own.items() if name not in voided} for own in given]
    answers: dict[str, list[Answer]] = defaultdict(list)
    seen_by: dict[str, list[dict[str, Labels]]] = defaultdict(list)
    for own, labels in zip(items.values(), given, strict=True):
        for name, answer in own.items():
            answers[name].append(answer)
            seen_by[name] += [labels] * bool(answer.labels)
    flagged, annotators = clearly_worse(counting, [asked[id] for id in items]), {}
    for name in dict.fromkeys([*store.get("annotators", ()), *review.people(store), *crowd]):
        times = [answer.seconds for answer in answers[name] if answer.seconds is not None]
        checks = [
            c.right_labels / 2 for c in workers.checks_of(store, name) if not c.practice and c.right_labels is not None
        ]
        pairs = [(other, same_share(own[name], own[other])) for own in seen_by[name] for other in own if other != name]
        annotators[name] = Annotator(
            answered=len(seen_by[name]),
            skipped=len(answers[name]) - len(seen_by[name]),
            left=sum(not done for _, done in review.queue(store, name)),
            seconds=median(times) if times else None,
            agreement=_mean([same for other, same in pairs if other and other not in voided]),
            with_rulings=_mean([same for other, same in pairs if other == ADJUDICATOR]),
            checks=_mean(checks),
            flagged=name in flagged or voided.get(name) == FAILED_CHECKS,
            voided=voided.get(name),
            worker_id=crowd[name].external_id if name in crowd else None,
            finished=bool(crowd[name].finished) if name in crowd else None,
        )
    warnings = [
        f"{annotators[name].worker_id or name} agrees {why} Read some of their answers. `review void` withdraws them."
        for name, why in flagged.items()
    ]
    if any(name.startswith(WORKER) and reason == FAILED_CHECKS for name, reason in voided.items()):
        warnings.append("Those held back failed the check items. `review void ID --undo` lets their answers count.")
    if rule_of(project) != standing.gold_rule(store):
        warnings.append("The rule for gold in chiaroscuro.yaml takes effect with the next `review export`.")
    return ReviewStatus(
        annotators=annotators,
        items=review.counts(store),
        notes=[
            Note(item=id, person=name or "adjudicator", note=answer.note)
            for id, own in items.items()
            for name, answer in own.items()
            if answer.note
        ],
        warnings=[*warnings, *identity.twins(store), *filter(None, [shortage(project)])],
    )


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None

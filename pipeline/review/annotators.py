"""How each annotator is doing."""

from collections import defaultdict
from collections.abc import Sequence
from statistics import fmean, median

from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, WORKER, Answer
from chiaroscuro.pipeline.review import identity
from chiaroscuro.pipeline.review.assignment import shortage
from chiaroscuro.pipeline.review.flagging import clearly_worse, same_share
from chiaroscuro.pipeline.store import decisions, remembered, review, scenes, workers
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.workers import FAILED_CHECKS, WITHDREW
from chiaroscuro.taxonomy.records import Labels, Record, Version

# For each item by its id, each person's last answer.
LatestAnswers = dict[str, dict[str, Answer]]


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

    @property
    def remark(self) -> str:
        """The words, if any, that stand beside their name in the table."""
        remarks = ["finished"] if self.finished else []
        if self.voided:
            remarks.append({FAILED_CHECKS: "held back", WITHDREW: "withdrew"}.get(self.voided, "voided"))
        elif self.flagged:
            remarks.append("flagged")
        return ", ".join(remarks)


class Note(Record):
    item: str
    person: str
    note: str
    sentence: str


class GivenAnswer(Record):
    """One person's answer, beside what the others said."""

    item: str
    sentence: str
    roles: list[str]
    # None is a skip.
    labels: Labels | None
    note: str
    others: dict[str, Labels | None]


class ReviewStatus(Record):
    annotators: dict[str, Annotator]
    items: dict[str, int]
    notes: list[Note]
    warnings: list[str]

    def table(self) -> list[list[str]]:
        """Return a header and a row for each annotator, for the terminal and the page alike."""
        rows = [["Annotator", "", "Answered", "Skipped", "Left", "Seconds", "With others", "With rulings", "Checks"]]
        for name, annotator in self.annotators.items():
            rows.append(
                [
                    annotator.worker_id or name,
                    annotator.remark,
                    f"{annotator.answered:,}",
                    f"{annotator.skipped:,}",
                    f"{annotator.left:,}",
                    _shown(annotator.seconds, ".0f"),
                    _shown(annotator.agreement, ".0%"),
                    _shown(annotator.with_rulings, ".0%"),
                    _shown(annotator.checks, ".0%"),
                ]
            )
        return rows


def review_status(project: Project) -> ReviewStatus:
    store = project.store
    latest = review.latest_of_all(store)
    voided = decisions.voided(store)
    flagged = _flagged(store, latest, voided)
    annotators = _annotators(store, latest, voided, flagged)
    return ReviewStatus(
        annotators=annotators,
        items=review.counts(store),
        notes=_notes(store, latest),
        warnings=_warnings(project, annotators, voided, flagged),
    )


def _flagged(store: Store, latest: LatestAnswers, voided: dict[str, str]) -> dict[str, str]:
    labels_that_count = []
    for answers in latest.values():
        labels_that_count.append(
            {name: answer.labels for name, answer in answers.items() if answer.labels and name not in voided}
        )
    asked = review.asked(store)
    return clearly_worse(labels_that_count, [asked[item_id] for item_id in latest])


def _annotators(
    store: Store, latest: LatestAnswers, voided: dict[str, str], flagged: dict[str, str]
) -> dict[str, Annotator]:
    crowd = {worker.name: worker for worker in workers.everyone(store)}
    # For each person, all the answers to each item that they answered.
    items_by_person: dict[str, list[dict[str, Answer]]] = defaultdict(list)
    for item_answers in latest.values():
        for name in item_answers:
            items_by_person[name].append(item_answers)

    annotators = {}
    for name in dict.fromkeys([*remembered.ANNOTATORS.get(store), *review.people(store), *crowd]):
        answers = [item_answers[name] for item_answers in items_by_person[name]]
        times = [answer.seconds for answer in answers if answer.seconds is not None]
        with_others, with_rulings = _agreement(name, items_by_person[name], voided)
        worker = crowd.get(name)
        annotators[name] = Annotator(
            answered=sum(1 for answer in answers if answer.labels),
            skipped=sum(1 for answer in answers if not answer.labels),
            left=sum(1 for _, done in review.queue(store, name) if not done),
            seconds=median(times) if times else None,
            agreement=with_others,
            with_rulings=with_rulings,
            checks=_share_right_in_checks(store, name),
            flagged=name in flagged or voided.get(name) == FAILED_CHECKS,
            voided=voided.get(name),
            worker_id=worker.external_id if worker else None,
            finished=bool(worker.finished) if worker else None,
        )
    return annotators


def _agreement(
    name: str, items: Sequence[dict[str, Answer]], voided: dict[str, str]
) -> tuple[float | None, float | None]:
    """Return the share of a person's labels that are the same as other annotators', and as the adjudicator's."""
    with_others = []
    with_rulings = []
    for answers in items:
        labels = answers[name].labels
        if not labels:
            continue
        for person, answer in answers.items():
            if person == name or not answer.labels:
                continue
            if person == ADJUDICATOR:
                with_rulings.append(same_share(labels, answer.labels))
            elif person not in voided:
                with_others.append(same_share(labels, answer.labels))
    return _mean(with_others), _mean(with_rulings)


def _share_right_in_checks(store: Store, name: str) -> float | None:
    checks = [check for check in workers.checks_of(store, name) if not check.practice]
    return _mean([check.right_labels / 2 for check in checks if check.right_labels is not None])


def _notes(store: Store, latest: LatestAnswers) -> list[Note]:
    notes = []
    for item_id, answers in latest.items():
        for name, answer in answers.items():
            if answer.note:
                sentence = _version_of(store, item_id).sentence
                notes.append(Note(item=item_id, person=name or "adjudicator", note=answer.note, sentence=sentence))
    return notes


def answers_by(project: Project, name: str) -> list[GivenAnswer]:
    """Return all of an annotator's or a worker's answers. Those that differ from someone else's come first."""
    store = project.store
    name = identity.stored_name(store, name)
    given = []
    for item_id, answers in review.latest_of_all(store).items():
        if name not in answers:
            continue
        version = _version_of(store, item_id)
        given.append(
            GivenAnswer(
                item=item_id,
                sentence=version.sentence,
                roles=list(version.roles),
                labels=answers[name].labels,
                note=answers[name].note,
                others={other or "adjudicator": answer.labels for other, answer in answers.items() if other != name},
            )
        )
    return sorted(given, key=lambda answer: all(labels == answer.labels for labels in answer.others.values()))


def _version_of(store: Store, item_id: str) -> Version:
    item = review.item(store, item_id)
    assert item
    return scenes.row_by_id(store, item.version_id).version


def _warnings(
    project: Project, annotators: dict[str, Annotator], voided: dict[str, str], flagged: dict[str, str]
) -> list[str]:
    warnings = [
        f"{annotators[name].worker_id or name} agrees {why} Read some of their answers: `review status NAME` shows "
        "them, as does their name on the adjudicator's page. `review void` withdraws them."
        for name, why in flagged.items()
    ]
    if any(name.startswith(WORKER) and reason == FAILED_CHECKS for name, reason in voided.items()):
        warnings.append("Those held back failed the check items. `review void ID --undo` lets their answers count.")
    warnings += identity.same_person_warnings(project.store)
    if too_few_people := shortage(project):
        warnings.append(too_few_people)
    return warnings


def _shown(number: float | None, format_spec: str) -> str:
    return "–" if number is None else format(number, format_spec)


def _mean(values: Sequence[float]) -> float | None:
    return fmean(values) if values else None

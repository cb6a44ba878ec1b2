"""Take a corrected export, and account for every difference in it."""

from collections import Counter
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.entries import as_text
from chiaroscuro.pipeline.files.flat import SPLITS, corrections
from chiaroscuro.pipeline.operations import stamps
from chiaroscuro.pipeline.operations.editing import (
    Edited,
    Editing,
    corrected,
    require_text,
    review_items_of,
    revise,
    store_edit,
)
from chiaroscuro.pipeline.operations.stamps import Verdict, text_fields
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, Answer
from chiaroscuro.pipeline.store import releases, remembered, review, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Labels, Record, Row, Version

_SEEN_BY_ANNOTATORS = ("sentence", "agent_a_role", "agent_b_role")


class Corrected(Record):
    read: int
    # edited, unchanged, outdated or problem
    rows: dict[str, int]
    edits: list[Edited]
    problems: list[str]
    warnings: list[str]


def differing(given: Version, stored: Version) -> dict[str, str | None]:
    """Return the fields that a file fills in differently from the stored version. Spacing is no difference."""
    stored_fields = text_fields(stored)
    differences: dict[str, str | None] = {}
    for name, text in text_fields(given).items():
        stored_text = stored_fields[name] or ""
        if text and text.split() != stored_text.split():
            differences[name] = text
    return differences


def is_earlier_text(store: Store, given: Row, version_id: str) -> bool:
    """Tell whether the file has the sentence and the roles as they were before an edit."""

    def reads_like(version: Version) -> bool:
        return differing(given.version, version).keys().isdisjoint(_SEEN_BY_ANNOTATORS)

    *earlier, current = scenes.revisions_of(store, version_id)
    if reads_like(current.version):
        return False
    return any(reads_like(revision.version) for revision in earlier)


def correct_from(project: Project, path: Path, editing: Editing) -> Corrected:
    """Store what a user has changed in an export. A row with a problem does not stop the others."""
    store = project.store
    counts = Counter[str]()
    edits = []
    problems = []
    warnings = []
    correcting = _Correcting(project)
    store.make_durable()
    with project.writing(), store.transaction():
        for entry, given in corrections(path):
            reason = as_text(entry.fields.get("reason")) or editing.reason
            stamp = as_text(entry.fields.get(stamps.COLUMN))
            try:
                taken = correcting.take(given, stamp, editing.model_copy(update={"reason": reason}))
            except InputError as error:
                counts["problem"] += 1
                problems.append(f"{entry.place}: {error}")
                continue
            if taken.edited and taken.edited.changes:
                counts["edited"] += 1
                edits.append(taken.edited)
            else:
                counts["outdated" if taken.outdated else "unchanged"] += 1
            if taken.outdated:
                fields = ", ".join(taken.outdated)
                warnings.append(
                    f"{entry.place}: {given.id} was edited after this file was written ({fields}), and stays so."
                )
            warnings += [f"{entry.place}: {text}" for text in taken.not_taken]
    return Corrected(read=counts.total(), rows=counts, edits=edits, problems=problems, warnings=warnings)


class _Taken(NamedTuple):
    edited: Edited | None
    # The fields in which the file is older than the store.
    outdated: list[str]
    # A message for each other difference that was not taken.
    not_taken: list[str]


class _Correcting:
    def __init__(self, project: Project) -> None:
        self._project = project
        self._store = project.store
        self._seen_ids: set[str] = set()
        # The earlier split of each scene that this file has moved. Its other row must not move it back.
        self._moved_from: dict[str, str | None] = {}

    def take(self, given: Row, stamp_text: str, editing: Editing) -> _Taken:
        stored = self._stored_row(given.id)
        given_values = stamps.values_of(given)
        stored_stamp = stamps.stamp_of(stored)
        given_stamp = stamps.stamp_of(given)
        differs = [name for name, value in given_values.items() if value and given_stamp[name] != stored_stamp[name]]
        if "split" in differs and self._moved_from.get(stored.scene_id, "") == given.split:
            differs.remove("split")
        if not differs:
            return _Taken(None, [], _changes_that_cannot_be_made(stored, given))

        exported = stamps.read(stamp_text, given)
        key = f"{stored.id}/{stamp_text}"
        taken_before = remembered.TAKEN_FROM_EXPORT.get(self._store, key)
        if exported:
            comparison = stamps.Comparison(exported, taken_before, stored_stamp, given_stamp)
            verdicts = {name: comparison.verdict(name) for name in differs}
        else:
            verdicts = _verdicts_from_history(self._store, stored, given, differs)
        _refuse_conflicts(stored, verdicts)
        to_take = [name for name, verdict in verdicts.items() if verdict == Verdict.TAKE]
        outdated = [name for name in differs if name not in to_take]
        if not to_take:
            return _Taken(None, outdated, [])

        edited, not_taken = _take(self._project, stored, given, to_take, editing)
        if "split" in edited.changes:
            self._moved_from[stored.scene_id] = stored.split
        if exported:
            now = stamps.stamp_of(scenes.row_by_id(self._store, stored.id))
            changed_by_this = {name: value for name, value in now.items() if value != stored_stamp[name]}
            as_left = (taken_before[-1] if taken_before else exported) | changed_by_this
            remembered.TAKEN_FROM_EXPORT.set(self._store, key, [*taken_before, as_left])
        return _Taken(edited, outdated, not_taken)

    def _stored_row(self, id: str) -> Row:
        rows = scenes.named_by(self._store, id) if scenes.resolve(self._store, id) else []
        if len(rows) != 1 or rows[0].id in self._seen_ids:
            raise InputError(f"'{id}' is no version's id here, or is in the file twice. Keep the ids of `export`.")
        self._seen_ids.add(rows[0].id)
        return rows[0]


def _verdicts_from_history(store: Store, stored: Row, given: Row, differs: list[str]) -> dict[str, Verdict]:
    """Judge a row without a stamp. A value that the version has had before is taken to be from that time."""
    if is_earlier_text(store, given, stored.id):
        return dict.fromkeys(differs, Verdict.OUTDATED)
    verdicts = dict.fromkeys(differs, Verdict.TAKE)
    given_texts = text_fields(given.version)
    for revision in scenes.revisions_of(store, stored.id):
        for name in given_texts.keys() - differing(given.version, revision.version).keys():
            if name in verdicts:
                verdicts[name] = Verdict.OUTDATED
    if "gold" in verdicts and stored.version.gold and given.version.gold in _earlier_gold(store, stored):
        verdicts["gold"] = Verdict.OUTDATED
    return verdicts


def _earlier_gold(store: Store, row: Row) -> list[Labels]:
    """Return the labels that a file brought, that the adjudicator gave, or that enough annotators gave."""
    earlier = scenes.brought_gold(store, row.id)
    for item in review_items_of(store, row):
        answers = {(answer.person, answer.labels) for answer in review.history(store, item.id) if answer.labels}
        votes = Counter(labels for _, labels in answers)
        earlier += [
            labels for person, labels in answers if person == ADJUDICATOR or votes[labels] >= min(item.needed, 2)
        ]
    return earlier


def _refuse_conflicts(stored: Row, verdicts: dict[str, Verdict]) -> None:
    values = stamps.values_of(stored)
    conflicts = [f"{name} (now: {values[name] or 'none'})" for name in verdicts if verdicts[name] == Verdict.CONFLICT]
    if conflicts:
        raise InputError(
            f"{stored.id} was changed in the project too since this export, so the row was not taken. The conflict is "
            f"in {'; '.join(conflicts)}. Make your change in a new export."
        )


def _take(project: Project, row: Row, given: Row, fields: list[str], editing: Editing) -> tuple[Edited, list[str]]:
    """Store these fields of `given`. Returns the edit, and a message for each difference that was not taken."""
    store = project.store
    not_taken = []

    # All that can refuse the row comes before anything is stored.
    require_text(row)
    new_gold = given.version.gold if "gold" in fields else None
    if new_gold and _awaits_gold_from_review(store, row):
        new_gold = None
        not_taken.append(
            f"{row.id} is in review, so the gold in this file was not taken. The adjudicator can rule on it."
        )
    if new_gold:
        _require_same_valences(project, row, new_gold)
    new_split = given.split if "split" in fields else None
    if new_split:
        _require_movable(store, row, new_split)
    not_taken += _changes_that_cannot_be_made(row, given)

    new_texts = {name: text for name, text in text_fields(given.version).items() if name in fields}
    edited = store_edit(project, row, corrected(project, row.version, new_texts), editing)
    changes = dict(edited.changes)
    if new_gold:
        _set_gold(project, scenes.row_by_id(store, row.id), new_gold, editing.reason)
        old_gold = "/".join(row.version.gold) if row.version.gold else None
        changes["gold"] = (old_gold, "/".join(new_gold))
    if new_split:
        brought = scenes.as_brought(store, scenes.row_by_id(store, row.id))
        revise(project, brought.model_copy(update={"split": new_split}), editing.reason, keeps_gold=True)
        changes["split"] = (row.split, new_split)
    update = {
        "changes": changes,
        "lost_gold": edited.lost_gold and not new_gold,
        "releases": releases.standing_with(store, [row.scene_id]) if changes else [],
    }
    return edited.model_copy(update=update), not_taken


def _awaits_gold_from_review(store: Store, row: Row) -> bool:
    """Tell whether a version has no gold, but was edited or answered. A file's gold for it may be out of date."""
    if row.version.gold:
        return False
    if len(scenes.revisions_of(store, row.id)) > 1:
        return True
    return any(review.history(store, item.id) for item in review_items_of(store, row))


def _require_same_valences(project: Project, row: Row, gold: Labels) -> None:
    pair = project.taxonomy.pair(gold)
    a_is_positive = bool(scenes.standing_of(project.store, row.scene_id).a_is_positive)
    # A pair has the positive emotion first, and labels have person A's first.
    gold_makes_a_positive = pair == gold
    if not pair or (gold_makes_a_positive != a_is_positive and not project.taxonomy.is_mixed):
        raise InputError(f"{' and '.join(gold)} cannot be the gold of {row.id}. Each person keeps their valence.")


def _require_movable(store: Store, row: Row, split: str) -> None:
    if split not in SPLITS or releases.holding(store, [row.scene_id]):
        raise InputError(
            f"{row.id} cannot move to '{split}'. A split is train, val or test, and a released scene keeps its own."
        )


def _changes_that_cannot_be_made(row: Row, given: Row) -> list[str]:
    fixed_fields = {
        "the emotions asked for": (given.version.asked, row.version.asked),
        "the mode": (given.version.mode, row.version.mode),
        "the scenario type": (given.provenance.scenario_type, row.provenance.scenario_type),
    }
    messages = []
    for what, (new, old) in fixed_fields.items():
        if new and new != old:
            messages.append(f"{what} cannot be edited, so that was not taken.")
    new_annotations = Counter(given.annotations.values()) - Counter(row.annotations.values())
    if new_annotations and row.version.gold:
        messages.append("annotators' labels cannot be edited, so those were not taken. `review import` takes answers.")
    return messages


def _set_gold(project: Project, row: Row, gold: Labels, reason: str) -> None:
    """Store gold as a ruling if the version is in review, and otherwise as gold that a file brought."""
    store = project.store
    items = review_items_of(store, row)
    if items:
        revision = scenes.revision_of(store, row.id)
        ruling = Answer(person=ADJUDICATOR, labels=gold, note=reason, source="edit", revision=revision)
        review.add_answer(store, items[0], ruling, skips_leave_out=False)
    else:
        brought = scenes.as_brought(store, row)
        with_gold = brought.model_copy(update={"version": brought.version.with_gold(gold)})
        revise(project, with_gold, reason, keeps_gold=True)

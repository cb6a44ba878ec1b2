"""Take a corrected export, and account for every difference in it."""

from collections import Counter
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.entries import as_text
from chiaroscuro.pipeline.files.flat import SPLITS, entries_and_rows
from chiaroscuro.pipeline.operations.editing import (
    Edited,
    Editing,
    corrected,
    fields_of,
    require_text,
    review_items_of,
    revise,
    store_edit,
)
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, Answer
from chiaroscuro.pipeline.store import releases, review, scenes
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
    stored_fields = fields_of(stored)
    differences: dict[str, str | None] = {}
    for name, text in fields_of(given).items():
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
    """Store each difference in a corrected export as an edit. A row with a problem does not stop the others."""
    store = project.store
    counts = Counter[str]()
    edits = []
    problems = []
    warnings = []
    seen_ids: set[str] = set()
    store.make_durable()
    with project.writing(), store.transaction():
        # All rows are compared with the splits as they were, before any row moves its scene.
        rows = [
            (entry, _without_unchanged_split(store, given)) for entry, given in entries_and_rows(path, ("sentence",))
        ]
        for entry, given in rows:
            reason = as_text(entry.fields.get("reason")) or editing.reason
            try:
                stored = _stored_row(store, given.id, seen_ids)
                seen_ids.add(stored.id)
                if is_earlier_text(store, given, stored.id):
                    counts["outdated"] += 1
                    warnings.append(f"{entry.place}: {given.id} was edited after this file was written, and stays so.")
                    continue
                edited, not_taken = _take(project, stored, given, editing.model_copy(update={"reason": reason}))
            except InputError as error:
                counts["problem"] += 1
                problems.append(f"{entry.place}: {error}")
                continue
            if edited.changes:
                counts["edited"] += 1
                edits.append(edited)
            else:
                counts["unchanged"] += 1
            warnings += [f"{entry.place}: {text}" for text in not_taken]
    return Corrected(read=counts.total(), rows=counts, edits=edits, problems=problems, warnings=warnings)


def _without_unchanged_split(store: Store, given: Row) -> Row:
    """Clear a row's split if it is the stored one, so that it cannot undo a change in its scene's other row."""
    if any(row.split == given.split for row in scenes.named_by(store, given.id)):
        return given.model_copy(update={"split": None})
    return given


def _stored_row(store: Store, id: str, seen_ids: set[str]) -> Row:
    rows = scenes.named_by(store, id)
    if len(rows) != 1 or rows[0].id in seen_ids:
        raise InputError(f"'{id}' is no version's id here, or is in the file twice. Keep the ids of `export`.")
    return rows[0]


def _take(project: Project, row: Row, given: Row, editing: Editing) -> tuple[Edited, list[str]]:
    """Store how `given` differs from `row`. Returns the edit, and a message for each difference that was not taken."""
    store = project.store
    not_taken = []

    # All that can refuse the row comes before anything is stored.
    require_text(row)
    new_gold = given.version.gold if given.version.gold != row.version.gold else None
    if new_gold and _awaits_gold_from_review(store, row):
        new_gold = None
        not_taken.append(
            f"{row.id} is in review, so the gold in this file was not taken. The adjudicator can rule on it."
        )
    if new_gold:
        _require_same_valences(project, row, new_gold)
    new_split = given.split if given.split != row.split else None
    if new_split:
        _require_movable(store, row, new_split)
    not_taken += _changes_that_cannot_be_made(row, given)

    version = corrected(project, row.version, differing(given.version, row.version))
    edited = store_edit(project, row, version, editing)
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
    if not pair or gold_makes_a_positive != a_is_positive:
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

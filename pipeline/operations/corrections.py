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
    revise,
    store_edit,
)
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, Answer
from chiaroscuro.pipeline.store import releases, review, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Labels, Record, Row, Version

_SEEN = ("sentence", "agent_a_role", "agent_b_role")


class Corrected(Record):
    read: int
    # edited, unchanged, outdated or problem
    rows: dict[str, int]
    edits: list[Edited]
    problems: list[str]
    warnings: list[str]


def differing(given: Version, stored: Version) -> dict[str, str | None]:
    """The fields that a file fills in otherwise."""
    before = {name: " ".join((text or "").split()) for name, text in fields_of(stored).items()}
    return {name: text for name, text in fields_of(given).items() if text and " ".join(text.split()) != before[name]}


def is_earlier_text(store: Store, given: Row, version_id: str) -> bool:
    """Whether the file has the sentence and the roles as they were before an edit."""
    *earlier, now = (
        differing(given.version, own.version).keys() & _SEEN for own in scenes.revisions_of(store, version_id)
    )
    return bool(now) and not all(earlier)


def correct_from(project: Project, path: Path, editing: Editing) -> Corrected:
    store, counts, edits, problems, warnings = project.store, Counter[str](), list[Edited](), list[str](), list[str]()
    store.make_durable()
    with project.writing(), store.transaction():
        seen, read = set(), list(entries_and_rows(path, ("sentence",)))
        # A scene has one split, which may have been changed in only one of its rows.
        splits = {given.id: {row.split for row in scenes.named_by(store, given.id)} for _, given in read}
        for entry, given in read:
            given = given.model_copy(update={"split": None}) if given.split in splits[given.id] else given
            own = editing.model_copy(update={"reason": as_text(entry.fields.get("reason")) or editing.reason})
            try:
                found = scenes.named_by(store, given.id)
                if len(found) != 1 or found[0].id in seen:
                    raise InputError(
                        f"'{given.id}' is no version's id here, or is in the file twice. Keep the ids of `export`."
                    )
                seen.add(found[0].id)
                if is_earlier_text(store, given, found[0].id):
                    counts["outdated"] += 1
                    warnings.append(f"{entry.place}: {given.id} was edited after this file was written, and stays so.")
                    continue
                edited, left = _take(project, found[0], given, own)
            except InputError as error:
                counts["problem"] += 1
                problems.append(f"{entry.place}: {error}")
                continue
            counts["edited" if edited.changes else "unchanged"] += 1
            edits += [edited] * bool(edited.changes)
            warnings += [f"{entry.place}: {text}" for text in left]
    return Corrected(read=counts.total(), rows=counts, edits=edits, problems=problems, warnings=warnings)


def _take(project: Project, row: Row, given: Row, editing: Editing) -> tuple[Edited, list[str]]:
    """The edit, and what was not taken. All that can refuse the row comes before anything is stored."""
    store, left = project.store, list[str]()
    require_text(row)
    gold = given.version.gold if given.version.gold != row.version.gold else None
    is_reopened = not row.version.gold and (
        len(scenes.revisions_of(store, row.id)) > 1
        or any(
            review.history(store, item.id) for item in review.items_of(store, row.scene_id) if item.version_id == row.id
        )
    )
    if gold and is_reopened:
        gold = None
        left.append(f"{row.id} is in review, so the gold in this file was not taken. The adjudicator can rule on it.")
    pair = project.taxonomy.pair(gold)
    if gold and (not pair or (pair == gold) != bool(scenes.standing_of(store, row.scene_id).a_is_positive)):
        raise InputError(f"{' and '.join(gold)} cannot be the gold of {row.id}. Each person keeps their valence.")
    split = given.split if given.split != row.split else None
    if split and (split not in SPLITS or releases.holding(store, [row.scene_id])):
        raise InputError(
            f"{row.id} cannot move to '{split}'. A split is train, val or test, and a released scene keeps its own."
        )
    fixed = {
        "the emotions asked for": (given.version.asked, row.version.asked),
        "the mode": (given.version.mode, row.version.mode),
        "the scenario type": (given.provenance.scenario_type, row.provenance.scenario_type),
    }
    left += [
        f"{what} cannot be edited, so that was not taken." for what, (new, old) in fixed.items() if new and new != old
    ]
    if Counter(given.annotations.values()) - Counter(row.annotations.values()) and row.version.gold:
        left.append("annotators' labels cannot be edited, so those were not taken. `review import` takes answers.")

    edited = store_edit(project, row, corrected(project, row.version, differing(given.version, row.version)), editing)
    changes = dict(edited.changes)
    if gold:
        _set_gold(project, scenes.row_by_id(store, row.id), gold, editing.reason)
        changes["gold"] = (row.version.gold and "/".join(row.version.gold), "/".join(gold))
    if split:
        moved = scenes.as_brought(store, scenes.row_by_id(store, row.id)).model_copy(update={"split": split})
        revise(project, moved, editing.reason, keeps_gold=True)
        changes["split"] = (row.split, split)
    held = releases.standing_with(store, [row.scene_id]) if changes else []
    return edited.model_copy(
        update={"changes": changes, "lost_gold": edited.lost_gold and not gold, "releases": held}
    ), left


def _set_gold(project: Project, row: Row, gold: Labels, reason: str) -> None:
    """In review it is a ruling. Elsewhere it is gold that a file brought."""
    store = project.store
    if items := [item for item in review.items_of(store, row.scene_id) if item.version_id == row.id]:
        revision = scenes.revision_of(store, row.id)
        ruling = Answer(person=ADJUDICATOR, labels=gold, note=reason, source="edit", revision=revision)
        review.add_answer(store, items[0], ruling, skips_leave_out=False)
    else:
        brought = scenes.as_brought(store, row)
        revise(
            project, brought.model_copy(update={"version": brought.version.with_gold(gold)}), reason, keeps_gold=True
        )

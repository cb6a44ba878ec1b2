"""Take in sheets and Label Studio exports as they really come back."""

import hashlib
import re
from collections import Counter
from collections.abc import Mapping, Sequence
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Broken, Entry, as_text, column_name
from chiaroscuro.pipeline.files.writing import unguarded
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR, Answer, Item
from chiaroscuro.pipeline.review import answers, assignment, label_studio
from chiaroscuro.pipeline.review.blind import blind
from chiaroscuro.pipeline.review.returns import Returned
from chiaroscuro.pipeline.review.sheets import ANSWER_COLUMNS, HEADER_NAMES, RULING_COLUMNS
from chiaroscuro.pipeline.store import review, scenes
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.taxonomy.yaml_file import suggestion

_NO = {"", "no", "n", "false", "0", "-", "n/a", "na", "none", "keep", "ok"}
_YES = {"yes", "y", "true", "1", "x", "skip", "drop"}


class Imported(Record):
    read: int
    # new, changed, unchanged, blank, half_filled, withdrawn or problem
    rows: dict[str, int]
    problems: list[str]
    warnings: list[str]
    # The whole review after this import, by the state of its items.
    items: dict[str, int]


class _Problem(Exception):
    """One row cannot be taken. The others still are."""


def import_files(
    project: Project,
    files: Sequence[Path],
    annotator: str | None = None,
    label_studio_users: Mapping[str, str] | None = None,
    accept_edited: bool = False,
) -> Imported:
    counts, problems, warnings = Counter[str](), list[str](), list[str]()
    project.store.make_durable()
    # Every file is read before any is stored, so that a wrong file changes nothing.
    for path, rows in [(path, _read(project, path, annotator, label_studio_users or {})) for path in files]:
        source = hashlib.sha256(path.read_bytes()).hexdigest()[:16]
        seen: dict[tuple[str, str], Answer] = {}
        with project.store.transaction():
            for row in rows:
                try:
                    if isinstance(row, Broken):
                        raise _Problem(f"{row.place}: {row.cause}.")
                    outcome = _take(project, row, source, accept_edited, seen)
                except _Problem as problem:
                    outcome = "problem"
                    problems.append(str(problem))
                counts[outcome] += 1
                if (
                    outcome in ("new", "changed")
                    and isinstance(row, Returned)
                    and row.skipped
                    and all(row.cells.values())
                ):
                    warnings.append(f"{row.place}: marked to skip or drop, so its labels were not taken.")
                if outcome == "half_filled":
                    warnings.append(f"{row.place}: only one of the two people has a label, so the row was not taken.")
    items = review.counts(project.store)
    return Imported(read=counts.total(), rows=counts, problems=problems, warnings=warnings, items=items)


def _read(project: Project, path: Path, annotator: str | None, users: Mapping[str, str]) -> list[Returned | Broken]:
    read = list(reading.read(path, HEADER_NAMES | {"annotations"}))
    entries, broken = [row for row in read if isinstance(row, Entry)], [row for row in read if isinstance(row, Broken)]
    if any(map(label_studio.is_export, entries)):
        return [*broken, *label_studio.read_export(entries, users)]
    present = {column for entry in entries for column in entry.fields}
    columns = RULING_COLUMNS if "gold_a" in present else ANSWER_COLUMNS
    if missing := [column for column in ("id", *columns[:2]) if column not in present]:
        raise InputError(f"{path}: no column '{missing[0]}'. Use a sheet from `review export`, with its header row.")
    team = {name.casefold(): name for name in assignment.team(project)[0]}
    named = {as_text(entry.fields.get("annotator")) for entry in entries} - {""}
    in_file_name = [name for name in team.values() if f"_{column_name(name)}_" in f"_{column_name(path.stem)}_"]
    if not annotator and len(named) == len(in_file_name) == 1 and in_file_name[0].casefold() != min(named).casefold():
        raise InputError(
            f"{path}: named for {in_file_name[0]}, but its rows say {min(named)}. Settle it with --annotator."
        )
    default = min(named) if len(named) == 1 else in_file_name[0] if len(in_file_name) == 1 else None
    rows: list[Returned | Broken] = [*broken]
    for entry in entries:
        cell = {name: unguarded(as_text(value)) for name, value in entry.fields.items()}
        person = ADJUDICATOR if columns == RULING_COLUMNS else annotator or cell.get("annotator") or default
        if person is None:
            raise InputError(f"{path}: cannot tell whose sheet this is. Give --annotator NAME.")
        labels, way_out = {name: cell.get(name, "") for name in columns[:2]}, cell.get(columns[2], "")
        skipped = way_out.lower() not in _NO or any(text.lower() in ("skip", "skipped") for text in labels.values())
        note = "; ".join(filter(None, ["" if way_out.lower() in _NO | _YES else way_out, cell.get("note")]))
        person = team.get(person.casefold(), person)
        rows.append(Returned(entry.place, cell.get("id", ""), cell.get("sentence", ""), person, labels, skipped, note))
    return rows


def _take(
    project: Project, row: Returned, source: str, accept_edited: bool, seen: dict[tuple[str, str], Answer]
) -> str:
    filled = sum(map(bool, row.cells.values()))
    if not row.skipped and filled < 2:
        # An adjudication sheet comes with the undisputed label filled in.
        return "half_filled" if filled and row.person != ADJUDICATOR else "blank"
    item = _find(project, row)
    shown = blind(project, item)
    if not shown.sentence:
        return "withdrawn"
    if row.sentence and not accept_edited and _letters(row.sentence) != _letters(shown.sentence):
        raise _Problem(
            f"{row.place}: the sentence was edited, or the rows were sorted apart from their ids. "
            "Restore it, or give --accept-edited."
        )
    labels, faults = [column_name(text) for text in row.cells.values()], []
    for (column, text), label, person in zip(row.cells.items(), labels, shown.people, strict=True):
        if not row.skipped and label not in person.options:
            remedy = suggestion(label, person.options)
            faults.append(f"{row.place}, column {column}: '{text[:40]}' is not an option for {person.role}. {remedy}")
    if faults:
        raise _Problem("\n".join(faults))
    answer = Answer(
        person=row.person or "",
        labels=None if row.skipped else (labels[0], labels[1]),
        note=row.note,
        source=source,
        revision=scenes.revision_of(project.store, item.version_id),
    )
    if seen.setdefault((item.id, answer.person), answer).labels != answer.labels:
        raise _Problem(f"{row.place}: {item.id} is in this file twice, with different answers. Delete the wrong row.")
    return answers.record(project, item, answer)


def _find(project: Project, row: Returned) -> Item:
    """By item id. Tasks made elsewhere may carry a scene's or a version's id instead."""
    store = project.store
    if item := review.item(store, row.id.lower()):
        return item
    versions = scenes.rows_of(store, scenes.resolve(store, row.id) or "")
    if not versions:
        raise _Problem(f"{row.place}: '{row.id[:40]}' is no item of this project. Restore the id, or check -p.")
    version = max(versions, key=lambda v: (v.id == row.id, _letters(v.version.sentence) == _letters(row.sentence)))
    existing = [item for item in review.items_of(store, version.scene_id) if item.version_id == version.id]
    return (
        existing[0]
        if existing
        else assignment.add_item(project, version.scene_id, version.id, assignment.team(project)[1])
    )


def _letters(sentence: str) -> str:
    """What survives a spreadsheet: it may change quotes, spaces, case and the encoding of accents."""
    return re.sub(r"[^a-z0-9]", "", sentence.lower())

"""Write out what is waiting for review."""

from collections.abc import Container
from contextlib import suppress
from functools import cache
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Entry
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR
from chiaroscuro.pipeline.review import identity
from chiaroscuro.pipeline.review.assignment import assign, shortage
from chiaroscuro.pipeline.review.blind import unanswered
from chiaroscuro.pipeline.review.label_studio import write_tasks
from chiaroscuro.pipeline.review.sheets import (
    HEADER_NAMES,
    cells_of,
    columns_to_fill,
    write_sheet,
)
from chiaroscuro.pipeline.review.team import active_annotators
from chiaroscuro.pipeline.store import assignments, remembered
from chiaroscuro.pipeline.support.console import notify, plural

DEFAULT_FOLDER = Path("review")
_SUFFIXES = (".csv", ".xlsx", ".json")


def export_review(project: Project, folder: Path | None = None, adjudication: bool = False) -> dict[Path, int]:
    """Write a file for each annotator, or one for the adjudicator. Returns each file with its number of items."""
    folder = folder or project.folder / DEFAULT_FOLDER
    if folder.suffix.lower() in _SUFFIXES:
        raise InputError(f"{folder}: each annotator gets a file of their own, so --out takes a folder. Name one.")
    _assign_and_tell_of_moves(project)
    written = _write(project, folder, adjudication)
    _warn(project, folder, written)
    return written


def export_all(project: Project) -> dict[Path, int]:
    """Write the annotators' files and the adjudicator's into the project's folder for review."""
    folder = project.folder / DEFAULT_FOLDER
    _assign_and_tell_of_moves(project)
    written = _write(project, folder, adjudication=False) | _write(project, folder, adjudication=True)
    _warn(project, folder, written)
    return written


def _warn(project: Project, folder: Path, written: Container[Path]) -> None:
    warnings = [*identity.same_person_warnings(project.store), shortage(project)]
    for path in sorted(folder.glob("[!.~]*")):
        if path.suffix in _SUFFIXES and path not in written:
            warnings.append(_warning_if_stale(project, path))
    for warning in warnings:
        if warning:
            notify(warning)


def _assign_and_tell_of_moves(project: Project) -> None:
    store = project.store
    held_before = {(id, name) for id, name, _ in assignments.unanswered(store)}
    assign(project)
    held_now = {(id, name) for id, name, _ in assignments.unanswered(store)}
    team = remembered.ANNOTATORS.get(store)
    lost_items = {name for _, name in held_before - held_now if name in team}
    if lost_items:
        names = " and ".join(sorted(lost_items))
        notify(f"Items have moved, so the sheets that {names} got before are stale. Send new ones.")


def _write(project: Project, folder: Path, adjudication: bool) -> dict[Path, int]:
    format = project.config.review.format
    people = [ADJUDICATOR] if adjudication else active_annotators(project.store)
    if format == "label-studio" and not adjudication:
        return write_tasks(project, people, folder)
    suffix = ".xlsx" if format == "xlsx" else ".csv"
    written = {}
    for person in people:
        if sheet := write_sheet(project, person, folder, suffix):
            path, item_count = sheet
            written[path] = item_count
    return written


def _warning_if_stale(project: Project, path: Path) -> str | None:
    """Warn of an earlier file whose blank rows ask for answers that are no longer wanted from that person."""

    @cache
    def waiting_for(person: str) -> dict[str, str]:
        return {item.id: item.sentence for item in unanswered(project, person)}

    count = 0
    with suppress(InputError):  # Any file may be in the folder.
        for row in reading.read(path, HEADER_NAMES | {"item_id"}):
            if not isinstance(row, Entry):
                continue
            cells = cells_of(row)
            person = ADJUDICATOR if "gold_a" in cells else cells.get("annotator") or cells.get("assigned_to")
            if person is None or _is_answered(cells, person):
                continue
            item_id = cells.get("item_id") or cells.get("id", "")
            if waiting_for(person).get(item_id) != cells.get("sentence"):
                count += 1
    if not count:
        return None
    return (
        f"{path} is stale: {plural(count, 'blank row')} in it need not be filled in. What is filled in can be imported."
    )


def _is_answered(cells: dict[str, str], person: str) -> bool:
    if "annotations" in cells:
        return True  # It is an export from Label Studio.
    columns = columns_to_fill(person)
    return bool(cells.get(columns.way_out)) or all(cells.get(column) for column in columns.labels)

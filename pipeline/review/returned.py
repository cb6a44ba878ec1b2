"""Find the sheets that have come back, and take them in with nobody there to name them."""

from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Entry, is_review_row
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.review import label_studio
from chiaroscuro.pipeline.review.collecting import content_hash
from chiaroscuro.pipeline.review.exporting import DEFAULT_FOLDER
from chiaroscuro.pipeline.review.importing import Importer
from chiaroscuro.pipeline.review.returns import RowResult
from chiaroscuro.pipeline.review.sheets import HEADER_NAMES, is_untouched
from chiaroscuro.pipeline.store import remembered, review, runs
from chiaroscuro.pipeline.support.console import notify, plural
from chiaroscuro.taxonomy.records import Record

_SUFFIXES = (".csv", ".tsv", ".xlsx", ".json")
PROBLEMS_SHOWN = 5


class Collected(Record):
    # For each sheet that was taken in, how many of its answers were new or changed.
    taken: dict[Path, int] = {}
    # For each sheet, why it was refused, or why some of its rows were.
    refused: dict[Path, list[str]] = {}
    # Those that nobody has written in.
    blank: list[Path] = []


def collect_sheets(project: Project, files: Iterable[Path]) -> Collected:
    """Import those of these files that are filled-in sheets, the oldest first. A bad one does not stop the others."""
    collected = Collected()
    candidates = [path for path in files if path.suffix.lower() in _SUFFIXES and not path.name.startswith((".", "~"))]
    for path in sorted(candidates, key=lambda path: path.stat().st_mtime_ns):
        columns = _first_row(path)
        is_export = columns is not None and label_studio.is_export(columns)
        is_sheet = columns is not None and is_review_row(columns.fields)
        if is_sheet and is_untouched(path):
            collected.blank.append(path)
            runs.note("sheets still blank")
        elif is_sheet or is_export:
            _take_in(project, path, collected)
        elif columns is None and path.parent == project.folder / DEFAULT_FOLDER:
            _refuse(path, [f"{path}: it cannot be read as a sheet. Save it again as CSV or XLSX."], collected)
    return collected


def _first_row(path: Path) -> Entry | None:
    with suppress(InputError):
        return next((row for row in reading.read(path, HEADER_NAMES | {"annotations"}) if isinstance(row, Entry)), None)
    return None


def _take_in(project: Project, path: Path, collected: Collected) -> None:
    store = project.store
    source = content_hash(path)
    # Given again, an earlier file would undo a later one.
    if remembered.SHEET_WAS_READ.get(store, source) or review.who_sent(store, source):
        return
    try:
        imported = Importer(project).run([path])
    except InputError as error:
        _refuse(path, [str(error)], collected)
        return
    remembered.SHEET_WAS_READ.set(store, source, True)
    answers = imported.rows.get(RowResult.NEW, 0) + imported.rows.get(RowResult.CHANGED, 0)
    collected.taken[path] = answers
    runs.note(f"answers taken from {path.name}", answers)
    notify(f"Took {plural(answers, 'answer')} from {path}.")
    for warning in imported.warnings[:PROBLEMS_SHOWN]:
        notify(warning)
    if imported.problems:
        _refuse(path, imported.problems, collected, "rows refused in")


def _refuse(path: Path, problems: list[str], collected: Collected, deed: str = "refused") -> None:
    collected.refused[path] = problems
    # The messages may quote a scene, so the log has only their number.
    runs.note(f"{deed} {path.name}", len(problems))
    for problem in problems[:PROBLEMS_SHOWN]:
        notify(problem)

"""Write out what is waiting for review."""

from contextlib import suppress
from functools import cache
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Entry, as_text
from chiaroscuro.pipeline.files.writing import unguarded
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR
from chiaroscuro.pipeline.review import identity
from chiaroscuro.pipeline.review.assignment import assign, shortage
from chiaroscuro.pipeline.review.blind import unanswered
from chiaroscuro.pipeline.review.label_studio import write_tasks
from chiaroscuro.pipeline.review.sheets import ANSWER_COLUMNS, HEADER_NAMES, RULING_COLUMNS, write_sheet
from chiaroscuro.pipeline.store import assignments, decisions
from chiaroscuro.pipeline.support.console import notify, plural

DEFAULT_FOLDER = Path("review")
_SUFFIXES = (".csv", ".xlsx", ".json")


def export_review(project: Project, folder: Path | None = None, adjudication: bool = False) -> dict[Path, int]:
    """The files written, each with its number of items."""
    folder, format = folder or project.folder / DEFAULT_FOLDER, project.config.review.format
    if folder.suffix.lower() in _SUFFIXES:
        raise InputError(f"{folder}: each annotator gets a file of their own, so --out takes a folder. Name one.")
    held = {(id, name) for id, name, _ in assignments.unanswered(project.store)}
    assign(project)
    lost = {name for _, name in held - {(id, name) for id, name, _ in assignments.unanswered(project.store)}}
    if lost := lost & {*project.store.get("annotators")}:
        notify(
            f"Items have moved, so the sheets that {' and '.join(sorted(lost))} got before are stale. Send new ones."
        )
    store, suffix = project.store, ".xlsx" if format == "xlsx" else ".csv"
    people = [name for name in store.get("annotators") if name not in decisions.voided(store)]
    if format == "label-studio" and not adjudication:
        written = write_tasks(project, people, folder)
    else:
        sheets = (
            write_sheet(project, person, folder, suffix) for person in ([ADJUDICATOR] if adjudication else people)
        )
        written = dict(filter(None, sheets))
    others = (path for path in sorted(folder.glob("[!.~]*")) if path.suffix in _SUFFIXES and path not in written)
    for message in filter(None, (*identity.twins(store), shortage(project), *(_stale(project, p) for p in others))):
        notify(message)
    return written


def _stale(project: Project, path: Path) -> str | None:
    """Whoever fills in an earlier sheet may spend their time on items that are no longer theirs."""

    @cache
    def waiting_for(person: str) -> dict[str, str]:
        return {item.id: item.sentence for item in unanswered(project, person)}

    count = 0
    with suppress(InputError):  # Any file may be in the folder.
        for row in (row for row in reading.read(path, HEADER_NAMES | {"item_id"}) if isinstance(row, Entry)):
            cell = {name: unguarded(as_text(value)) for name, value in row.fields.items()}
            person = ADJUDICATOR if "gold_a" in cell else cell.get("annotator") or cell.get("assigned_to")
            a, b, way_out = (cell.get(name) for name in (ANSWER_COLUMNS if person else RULING_COLUMNS))
            if person is not None and "annotations" not in cell and not (way_out or (a and b)):
                count += waiting_for(person).get(cell.get("item_id") or cell.get("id", "")) != cell.get("sentence")
    if not count:
        return None
    return (
        f"{path} is stale: {plural(count, 'blank row')} in it need not be filled in. What is filled in can be imported."
    )

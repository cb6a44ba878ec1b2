"""Write out what is waiting for review."""

from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR
from chiaroscuro.pipeline.review.assignment import assign, team
from chiaroscuro.pipeline.review.label_studio import write_tasks
from chiaroscuro.pipeline.review.sheets import write_sheet

DEFAULT_FOLDER = Path("review")


def export_review(project: Project, folder: Path | None = None, adjudication: bool = False) -> dict[Path, int]:
    """The files written, each with its number of items."""
    folder, format = folder or project.folder / DEFAULT_FOLDER, project.config.review.format
    if folder.suffix.lower() in (".csv", ".xlsx", ".json"):
        raise InputError(f"{folder}: each annotator gets a file of their own, so --out takes a folder. Name one.")
    assign(project)
    if format == "label-studio" and not adjudication:
        return write_tasks(project, team(project)[0], folder)
    people = [ADJUDICATOR] if adjudication else team(project)[0]
    suffix = ".xlsx" if format == "xlsx" else ".csv"
    return dict(filter(None, (write_sheet(project, person, folder, suffix) for person in people)))

from pathlib import Path
from typing import Annotated

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, say, table


def workers(
    folder: Folder = HERE,
    out: Annotated[Path | None, Option(help="Also write the table, as CSV or XLSX.", metavar="FILE")] = None,
    json: Json = False,
) -> None:
    """List a crowd's workers to pay them: their ids, who finished, and how long each took."""
    from chiaroscuro.pipeline.files.writing import write_table
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.seats import Progress, WorkerLine, payroll
    from chiaroscuro.pipeline.store.outside_files import remember_file

    project = Project.open(folder)
    lines = payroll(project)
    if out:
        write_table(out, list(WorkerLine.model_fields), (line.model_dump(mode="json") for line in lines))
        remember_file(project.store, project.relative(out))
    if json:
        emit({"workers": lines})
        return
    if not lines:
        say("No worker has agreed to take part yet.")
        return
    rows = []
    for line in lines:
        progress = "finished, withdrew" if line.finished and line.progress == Progress.WITHDREW else line.progress
        minutes = "–" if line.minutes is None else f"{line.minutes:.1f}"
        rows.append([line.worker_id, progress, str(line.answers), minutes, "yes" if line.answers_count else "no"])
    table(["Worker", "Progress", "Answers", "Minutes", "Counts"], rows)
    say("Pay everyone who finished. Our check items are no attention checks, and no ground for refusing pay.")
    if any(line.progress == Progress.WITHDREW for line in lines):
        say("Erase those who withdrew, once they are paid: `review void ID --erase`.", "yellow")

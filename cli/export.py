from pathlib import Path
from typing import Annotated

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, say
from chiaroscuro.pipeline.support.console import plural


def export(
    folder: Folder = HERE,
    out: Annotated[
        Path | None, Option(help="A .jsonl, .json, .csv, .tsv, .xlsx or .parquet file.", metavar="FILE")
    ] = None,
    json: Json = False,
) -> None:
    """Write a flat row for each accepted version."""
    from chiaroscuro.pipeline.operations.export import DEFAULT_EXPORT, export
    from chiaroscuro.pipeline.project import Project

    out = out or folder / DEFAULT_EXPORT
    rows = export(Project.open(folder), out)
    if json:
        emit({"rows": rows, "file": out})
    else:
        say(f"Wrote {plural(rows, 'row')} to {out}.")

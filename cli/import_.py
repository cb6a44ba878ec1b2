from pathlib import Path
from typing import Annotated

from typer import Argument

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, listing, next_command, say


def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="Flat rows, such as the CHIARO JSON, or a release.")],
    folder: Folder = HERE,
    json: Json = False,
) -> None:
    """Bring existing scenes into a project with their ids, labels and splits."""
    from chiaroscuro.pipeline.operations.importing import import_scenes
    from chiaroscuro.pipeline.project import Project

    result = import_scenes(Project.open(folder, create=True), file)
    if json:
        return emit(result)
    say(f"Read {result.read:,} rows and added {result.scenes:,} scenes. Rows left out: {listing(result.dropped)}.")
    if result.flagged:
        say(f"{result.flagged:,} of them fail a strict validator. They are kept, and `validate` shows why.")
    next_command("release", folder)

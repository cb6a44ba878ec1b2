from pathlib import Path
from typing import Annotated

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json, logged
from chiaroscuro.cli.output import emit, next_command, say
from chiaroscuro.cli.review.options import Annotators, BothVersions, Joining, Leaving, PerItem, names_in, team_flags
from chiaroscuro.pipeline.support.console import plural


@logged("review export")
def export(
    folder: Folder = HERE,
    out: Annotated[
        Path | None, Option(help="Where to write. review/ in the project by default.", metavar="DIR")
    ] = None,
    format: Annotated[str | None, Option(help="csv (the default), xlsx or label-studio.", metavar="NAME")] = None,
    annotators: Annotators = None,
    joining: Joining = None,
    leaving: Leaving = None,
    per_item: PerItem = None,
    both_versions: BothVersions = False,
    adjudication: Annotated[bool, Option("--adjudication", help="Write the disagreements instead.")] = False,
    json: Json = False,
) -> None:
    """Write a blind sheet for each annotator, with the items that they have yet to answer."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.exporting import export_review
    from chiaroscuro.pipeline.review.team import with_changes

    project = Project.open(folder, review=team_flags(annotators, per_item, both_versions) | {"format": format})
    written = export_review(with_changes(project, names_in(joining), names_in(leaving)), out, adjudication)
    if json:
        emit({"files": {str(path): items for path, items in written.items()}})
        return
    for path, items in written.items():
        say(f"{path}: {plural(items, 'item')}" if items else str(path))
    if written:
        next_command("review import FILE…", folder)
    else:
        say("No disagreement is waiting." if adjudication else "Nothing is waiting for an annotator.")

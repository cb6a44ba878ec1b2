import shlex
from pathlib import Path
from typing import Annotated

from typer import Argument

from chiaroscuro.cli.options import HERE, Folder, Json, Key, logged, reads_files
from chiaroscuro.cli.output import emit, listing, next_command, say
from chiaroscuro.pipeline.support.console import plural


@reads_files
@logged("import")
def import_(
    file: Annotated[Path, Argument(metavar="FILE", help="Flat rows, such as the CHIARO JSON, or a release.")],
    folder: Folder = HERE,
    key: Key = None,
    json: Json = False,
) -> None:
    """Bring existing scenes into a project with their ids, labels, splits and letters."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.release.reclaiming import import_scenes

    result = import_scenes(Project.open(folder, create=True), file, key)
    if json:
        emit(result)
        return
    say(
        f"Read {plural(result.read, 'row')} and added {plural(result.scenes, 'scene')}. Rows left out: "
        f"{listing(result.dropped)}."
    )
    if result.restored_release:
        say(
            f"This project made version {result.restored_release}, and now knows it again, with its splits and letters."
        )
        say("Repeat the drops and takedowns that came after the backup.", "yellow")
    if result.hidden:
        say(f"The labels of {plural(result.hidden, 'test scene')} came from the key. Releases go on hiding them.")
    if result.dropped.get("differs"):
        next_command(f"edit --from {shlex.quote(str(file))}", folder)
    elif result.flagged:
        say(
            f"Of these, {result.flagged:,} fail a strict validator. They are kept, and `edit` or `repair` "
            "corrects them."
        )
        next_command("validate", folder)
    elif result.scenes:
        next_command("status", folder)

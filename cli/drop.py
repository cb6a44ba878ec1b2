from typing import Annotated

from typer import Argument, Option

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, next_command, say


def drop(
    id: Annotated[str, Argument(metavar="ID", help="A scene, a version or a post.")],
    folder: Folder = HERE,
    reason: Annotated[str, Option(help="Kept with the record.", metavar="TEXT")] = "no reason given",
    post: Annotated[bool, Option("--post", help="Erase the scene's post too.")] = False,
    json: Json = False,
) -> None:
    """Take a scene out of the set, or erase a post with its text and its scenes."""
    from chiaroscuro.pipeline.operations.takedown import drop
    from chiaroscuro.pipeline.project import Project

    result = drop(Project.open(folder), id, reason, post)
    if json:
        return emit(result)
    say(
        f"Dropped {len(result.scenes)} scene(s)."
        + " The post's text, and all written from it, is erased from the store and its upgrade backups."
        * len(result.posts)
    )
    for path in result.files:
        say(f"It may still be in {path}")
    if result.posts:
        say("Your source files, workbooks, copies elsewhere and batches at a provider still hold what they held.")
    if result.releases:
        say(f"It is in release {', '.join(result.releases)}. Release and publish again to replace that.", "yellow")
    if result.scenes:
        next_command("build", folder)

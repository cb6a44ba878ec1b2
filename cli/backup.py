from pathlib import Path
from typing import Annotated

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, say


def backup(
    out: Annotated[Path, Option(help="The copy to write.", metavar="FILE")],
    folder: Folder = HERE,
    without_posts: Annotated[bool, Option("--without-posts", help="Leave the posts' text out.")] = False,
    json: Json = False,
) -> None:
    """Write a consistent copy of the project's store. It is safe during a build."""
    from chiaroscuro.pipeline.operations.backup import back_up
    from chiaroscuro.pipeline.project import CONFIG_NAME, STORE_NAME, Project

    back_up(Project.open(folder), out, without_posts)
    if json:
        emit({"file": out, "bytes": out.stat().st_size, "with_posts": not without_posts})
        return
    say(f"Wrote {out} ({out.stat().st_size / 1e6:,.1f} MB). To restore it, put it in a new folder as {STORE_NAME}.")
    say(f"Keep {CONFIG_NAME}, the files that it names, and your releases as well. They are not in it.")
    if without_posts:
        say("Ingest your sources again after restoring, to put the posts' text back.")

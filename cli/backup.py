from pathlib import Path
from typing import Annotated

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, say


def backup(
    out: Annotated[Path, Option(help="The copy to write.", metavar="FILE")],
    folder: Folder = HERE,
    whole: Annotated[
        bool, Option("--whole", help="A .zip with the settings, their files, the releases and their keys too.")
    ] = False,
    without_posts: Annotated[bool, Option("--without-posts", help="Leave the posts' text out.")] = False,
    json: Json = False,
) -> None:
    """Write a consistent copy of the project's store, or of all the project. It is safe during a build."""
    from chiaroscuro.pipeline.operations.backup import back_up
    from chiaroscuro.pipeline.project import CONFIG_NAME, STORE_NAME, Project
    from chiaroscuro.release.bundling import back_up_whole

    project = Project.open(folder)
    left_out = []
    if whole:
        left_out = back_up_whole(project, out, without_posts)
    else:
        back_up(project, out, without_posts)
    size = out.stat().st_size
    if json:
        emit({"file": out, "bytes": size, "with_posts": not without_posts, "whole": whole, "left_out": left_out})
        return
    if whole:
        say(f"Wrote {out} ({size / 1e6:,.1f} MB). To restore it, unpack it in a new folder. Keep it private.")
    else:
        say(f"Wrote {out} ({size / 1e6:,.1f} MB). To restore it, put it in a new folder as {STORE_NAME}.")
        say(f"It lacks {CONFIG_NAME}, the files that it names, and your releases. --whole --out FILE.zip holds those.")
    for gap in left_out:
        say(f"Not in it: {gap}.", "yellow")
    if without_posts:
        say("Ingest your sources again after restoring, to put the posts' text back.")

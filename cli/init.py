from pathlib import Path
from typing import Annotated

from typer import Argument

from chiaroscuro.cli.options import HERE, Json
from chiaroscuro.cli.output import emit, next_command, say


def init(folder: Annotated[Path, Argument(metavar="DIR")] = HERE, json: Json = False) -> None:
    """Start a project: a folder with chiaroscuro.yaml and a store."""
    from chiaroscuro.pipeline.project import CONFIG_NAME, Project, keep_out_of_git

    existed = (folder / CONFIG_NAME).exists()
    Project.open(folder, create=True).store.close()
    keep_out_of_git(folder)
    if json:
        emit({"project": folder, "created": not existed})
        return
    say(f"{folder / CONFIG_NAME} {'is there already, and was left alone' if existed else 'holds the settings'}.")
    say(f"{folder / '.gitignore'} keeps the store and files of posts out of git.")
    next_command("build --scenes 5", folder)

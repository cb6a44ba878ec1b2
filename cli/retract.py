import sys
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from chiaroscuro.cli.options import HERE, Folder, Json, logged
from chiaroscuro.cli.output import emit, say
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.support.console import notify


@logged("retract")
def retract(
    version: Annotated[str, Argument(metavar="VERSION", help="A release of this project.")],
    reason: Annotated[str, Option(help="Shown on the Hub, if that has no later version.", metavar="WHY")],
    folder: Folder = HERE,
    repo: Annotated[str | None, Option(help="release.repo by default.", metavar="OWNER/NAME")] = None,
    local: Annotated[bool, Option("--local", help="Leave the Hub alone.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="Do not ask first.")] = False,
    json: Json = False,
) -> None:
    """Withdraw a release after a takedown: delete its folder, and its tag and files on the Hub."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.release.retracting import check_retraction, retract

    project = Project.open(folder)
    if local:
        repo = None
    elif not repo:
        repo = project.config.release.repo
    release_folder = check_retraction(project, version, repo)
    if not yes:
        _confirm(version, release_folder, repo)
    result = retract(project, version, reason, repo)
    if json:
        emit(result)
        return
    say(f"Version {version} is retracted.", "bold")
    _print_local_files(result.deleted, result.kept)
    if repo:
        say(f"In {repo}, its tag {'is deleted' if result.tag_deleted else 'was not there'}.")
    if result.removed:
        say("It was the version that the Hub showed, so there is no data there until you publish another.", "yellow")
    for line in result.remains:
        say(line)


def _confirm(version: str, release_folder: Path | None, repo: str | None) -> None:
    deletions = []
    if release_folder:
        deletions.append(f"delete {release_folder}")
    if repo:
        deletions.append(f"delete its tag and files in {repo}")
    effect = " and ".join(deletions) or "mark it as retracted"
    notify(f"This will {effect}, and {version} can never be made again. Go on? [y/N]")
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("Nothing was retracted. Answer y, or give --yes.")


def _print_local_files(deleted: list[Path], kept: list[Path]) -> None:
    for path in deleted:
        say(f"Deleted {path}.")
    if not deleted and not any(path.is_dir() for path in kept):
        say("Its folder is not where it was made, so delete any copy yourself.")
    for path in kept:
        if path.is_dir():
            say(f"{path} is outside this project, so it was left alone. Delete it yourself.", "yellow")
        else:
            say(f"Its key, {path}, is kept. It holds the test scenes and their labels: delete it if they must go too.")

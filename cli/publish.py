import re
from pathlib import Path
from typing import Annotated

from typer import Argument, Option

from chiaroscuro.cli.options import Direct, Json, MaybeFolder
from chiaroscuro.cli.output import emit, say
from chiaroscuro.errors import InputError


def publish(
    release: Annotated[Path, Argument(metavar="DIR", help="A folder that `release` made.")],
    repo: Annotated[str | None, Option(help="The dataset on the Hub.", metavar="OWNER/NAME")] = None,
    public: Annotated[bool, Option("--public", help="Let everyone see it. It is private otherwise.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Check the folder and list what would be sent.")] = False,
    folder: MaybeFolder = None,
    direct: Direct = False,
    json: Json = False,
) -> None:
    """Send a release to the Hugging Face Hub in one commit, and tag it. The token comes from HF_TOKEN."""
    from chiaroscuro.flows.launch import run_publish
    from chiaroscuro.pipeline.project import Project

    settings = Project.open_or_default(folder).config.release
    # The project's `public` is about its own repository, not one named here.
    public = public or (settings.public and repo in (None, settings.repo))
    repo = repo or settings.repo
    if not repo or not re.fullmatch(r"[\w.-]+/[\w.-]+", repo):
        cause = f"'{repo}' is not a dataset's name" if repo else "No dataset is named"
        raise InputError(f"{cause}. Give --repo OWNER/NAME, or set release.repo in chiaroscuro.yaml.")
    result = run_publish(release, repo, public, dry_run, direct)
    if json:
        return emit(result)
    where = f"{result.url} ({'private' if result.private else 'public'})"
    if dry_run:
        say(f"The checksums hold. These would go to {where} as version {result.tag}, replacing its other files:")
        say("\n".join(f"  {name}" for name in result.files))
    elif result.outcome == "already_there":
        say(f"Version {result.tag} is at {where} already.")
    else:
        say(f"Published version {result.tag} to {where}. Stale files removed: {len(result.removed)}.")

import re
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chiaroscuro.cli.options import Direct, Json, MaybeFolder, logged, reads_files
from chiaroscuro.cli.output import emit, say
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.support.console import plural

if TYPE_CHECKING:
    from chiaroscuro.release.result import Published


@reads_files
@logged("publish")
def publish(
    release: Annotated[Path, Argument(metavar="DIR", help="A folder that `release` made.")],
    repo: Annotated[str | None, Option(help="The dataset on the Hub.", metavar="OWNER/NAME")] = None,
    public: Annotated[bool, Option("--public", help="Let everyone see it. It is private otherwise.")] = False,
    dry_run: Annotated[
        bool, Option("--dry-run", help="Check the folder and list what would be sent and deleted.")
    ] = False,
    allow_older: Annotated[bool, Option("--allow-older", help="Let it replace a higher version as the head.")] = False,
    open_history: Annotated[
        bool, Option("--open-history", help="Go public although older versions show labels that are now hidden.")
    ] = False,
    overwrite_card: Annotated[bool, Option("--overwrite-card", help="Replace edits made on the Hub.")] = False,
    leaderboard: Annotated[
        Path | None, Option(help="Only put this Markdown, from `score`, on the published card.", metavar="FILE")
    ] = None,
    folder: MaybeFolder = None,
    direct: Direct = False,
    json: Json = False,
) -> None:
    """Send a release to the Hugging Face Hub in one commit, and tag it. The token comes from HF_TOKEN."""
    from chiaroscuro.flows.launch import run_publish
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.release.result import Publishing

    settings = Project.open_or_default(folder).config.release
    if not dry_run:
        _enter_log(release, folder)
    # The project's `public` is about its own repository, not one named here.
    if settings.public and repo in (None, settings.repo):
        public = True
    repo = repo or settings.repo
    if not repo or not re.fullmatch(r"[\w.-]+/[\w.-]+", repo):
        cause = f"'{repo}' is not a dataset's name" if repo else "No dataset is named"
        raise InputError(f"{cause}. Give --repo OWNER/NAME, or set release.repo in chiaroscuro.yaml.")
    order = Publishing(
        folder=release,
        repo=repo,
        public=public,
        dry_run=dry_run,
        allow_older=allow_older,
        open_history=open_history,
        overwrite_card=overwrite_card,
        leaderboard=leaderboard,
        project=folder or Path(),
    )
    result = run_publish(order, direct)
    if json:
        emit(result)
        return
    _print_outcome(result, dry_run)
    _print_side_effects(result, dry_run)
    if not leaderboard and '"OWNER/NAME"' in (release / "README.md").read_text(encoding="utf-8"):
        say(f"The card's example loads OWNER/NAME. Set release.repo to {repo} before the next release.", "yellow")


def _enter_log(release: Path, folder: Path | None) -> None:
    """Log the run in the project that was named, or else in the one that holds the release, or the one we are in."""
    from chiaroscuro.pipeline.project import STORE_NAME, Project

    candidates = [folder] if folder else [release.resolve().parent.parent, Path()]
    for candidate in candidates:
        if (candidate / STORE_NAME).exists():
            Project.open(candidate).enter_log()
            return


def _print_outcome(result: "Published", dry_run: bool) -> None:
    from chiaroscuro.release.result import PublishOutcome

    where = f"{result.url} ({'private' if result.private else 'public'})"
    if result.outcome == PublishOutcome.ALREADY_THERE:
        say(f"Version {result.tag} had been sent already. It is at {where}.")
    elif result.outcome == PublishOutcome.CARD_UPDATED:
        say(f"The card at {result.url} has the new leaderboard. The data is still version {result.tag}.")
    elif dry_run:
        say(f"The checksums hold. These would go to {where} as version {result.tag}:")
        say("\n".join(f"  {name}" for name in result.files))
        if not result.looked:
            say("Set HF_TOKEN to see which files of an earlier release would be deleted. No others ever are.")
        elif not result.removed:
            say("Nothing would be deleted.")
    else:
        say(f"Published version {result.tag} to {where}.")


def _print_side_effects(result: "Published", dry_run: bool) -> None:
    if result.removed:
        deleted = "To be deleted" if dry_run else "Deleted"
        say(f"{deleted}, as files of the earlier release: {', '.join(result.removed)}.")
    if result.taken_down:
        say(
            f"It holds {plural(result.taken_down, 'scene')} whose post was taken down. `release --patch` makes a "
            "version without, and `retract` withdraws this one.",
            "yellow",
        )
    if result.overwritten:
        say(f"No release of ours lists these, and this one replaces them: {', '.join(result.overwritten)}.", "yellow")
    if result.drops_leaderboard:
        say("The new card has no leaderboard. Score this version, and send the table with --leaderboard.", "yellow")

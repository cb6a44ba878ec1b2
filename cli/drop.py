"""`drop` takes scenes out of the set, and `restore` brings them back."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chiaroscuro.cli.options import HERE, Folder, Ids, Json, logged
from chiaroscuro.cli.output import emit, next_command, say
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.records import SceneState
from chiaroscuro.pipeline.support.console import notify, plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.operations.takedown import Dropped, Erasing

Reason = Annotated[str, Option(help="Kept with the record, and listed in the next release.", metavar="WHY")]


@logged("drop")
def drop(
    ids: Ids,
    folder: Folder = HERE,
    reason: Reason = "no reason given",
    post: Annotated[bool, Option("--post", help="Erase the scenes' posts too. This cannot be undone.")] = False,
    yes: Annotated[bool, Option("--yes", "-y", help="At a terminal, do not ask before erasing a post.")] = False,
    json: Json = False,
) -> None:
    """Take scenes out of the set. Given a post, erase its text and its scenes for good."""
    from chiaroscuro.pipeline.operations.takedown import drop, to_be_erased
    from chiaroscuro.pipeline.project import Project

    project = Project.open(folder)
    if sys.stdin and sys.stdin.isatty() and not yes:
        _confirm(to_be_erased(project, ids, post))
    result = drop(project, ids, reason, post)
    if json:
        emit(result)
    else:
        _print_dropped(result, folder)


def _confirm(erasing: "Erasing") -> None:
    if not erasing.posts:
        return
    for post in erasing.posts:
        notify(f"Post {post.id}: {' '.join(post.excerpt(100).split())}")
    notify(
        f"This erases {plural(len(erasing.posts), 'post')} and {plural(erasing.scenes, 'scene')} for good, and "
        "`restore` cannot undo it. To set a scene aside, give the scene's id. Go on? [y/N]"
    )
    if sys.stdin.readline().strip().lower() not in ("y", "yes"):
        raise InputError("Nothing was dropped. Answer y, or give --yes.")


def _print_dropped(result: "Dropped", folder: Path) -> None:
    before = len(result.dropped_before)
    already = f" {plural(before, 'scene')} had been dropped already." if before else ""
    say(f"Dropped {plural(len(result.scenes) - before, 'scene')}.{already}")
    if result.posts:
        _print_erasure(result)
    if result.releases:
        releases = ", ".join(f"release {version}" for version in result.releases)
        remedy = "`release --patch` makes a corrected one"
        if result.posts:
            remedy += ", and `retract` withdraws an old one"
        say(f"What was dropped is still in {releases}. {remedy}.", "yellow")
    elif result.scenes:
        next_command("status", folder)


def _print_erasure(result: "Dropped") -> None:
    erased = plural(len(result.posts), "post")
    say(f"The text of {erased}, and all that was written from it, is erased from the store and its upgrade backups.")
    for path in result.files:
        say(f"It may still be in {path}")
    if result.erased_before:
        say(
            f"{plural(len(result.erased_before), 'post')} had been erased already, so files could not be searched "
            "for that text again. Any that are listed held it then.",
            "yellow",
        )
    say("Your source files, copies elsewhere and batches at a provider still hold what they held.")


@logged("restore")
def restore(
    ids: Annotated[
        list[str] | None, Argument(metavar="[ID…]", help="Scenes, or discarded attempts or their posts.")
    ] = None,
    folder: Folder = HERE,
    reason: Reason = "no reason given",
    discarded: Annotated[bool, Option("--discarded", help="Free the posts of all discarded attempts.")] = False,
    json: Json = False,
) -> None:
    """Bring back scenes that were dropped, skipped or rejected in review, or the posts of failed attempts."""
    from chiaroscuro.pipeline.operations.restoring import restore
    from chiaroscuro.pipeline.project import Project

    if not (ids or discarded):
        raise InputError("Name what to restore, or give --discarded.")
    result = restore(Project.open(folder), ids or (), reason, discarded)
    if json:
        emit(result)
        return
    is_about_posts = bool(result.posts) or discarded
    if is_about_posts:
        say(f"{plural(result.posts, 'post')} can be used again.")
    if result.scenes or not is_about_posts:
        say(f"Restored {plural(len(result.scenes), 'scene')}.")
    for id, state in result.scenes.items():
        if state != SceneState.ACCEPTED:
            say(f"{id} still does not count: it is {state}.", "yellow")
    for id, state in result.unchanged.items():
        say(f"Nobody had set {id} aside. It is {state}.")

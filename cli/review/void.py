from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chiaroscuro.cli.options import HERE, Folder, Json, logged
from chiaroscuro.cli.output import emit, listing, next_command, say
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.records import ItemState
from chiaroscuro.pipeline.support.console import plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.project import Project


@logged("review void")
def void(
    name: Annotated[str, Argument(metavar="NAME", help="An annotator, or a crowd worker's id.")],
    folder: Folder = HERE,
    reason: Annotated[str, Option(help="Kept with the record.", metavar="WHY")] = "",
    undo: Annotated[bool, Option("--undo", help="Let their answers count again.")] = False,
    erase: Annotated[bool, Option("--erase", help="Erase a worker's id, consent and answers for good.")] = False,
    json: Json = False,
) -> None:
    """Withdraw a person's answers, and hand their items to others. The answers stay in the history."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.voiding import void

    if erase and undo:
        raise InputError("--erase cannot be undone. Give only one of --erase and --undo.")
    if erase:
        _erase(Project.open(folder), name, json)
        return
    if not (reason.strip() or undo):
        raise InputError("Say why with --reason. It is kept with the record.")
    result = void(Project.open(folder), name, reason, undo)
    if json:
        emit(result)
        return
    if not result.changed:
        say(f"{name} {'is not voided' if undo else 'is voided already'}, so nothing changed.")
        return
    say(f"{'Restored' if undo else 'Withdrew'} {plural(result.answers, 'answer')} by {name}.", "bold")
    say(f"Scenes that lost their gold: {result.lost_gold:,}. Scenes that gained it: {result.gained_gold:,}.")
    say(f"Items: {listing(result.items)}.")
    if result.releases:
        say(f"Release {', '.join(result.releases)} holds gold that is now gone. Patch it after relabelling.", "yellow")
    if result.shortage:
        say(result.shortage, "yellow")
    if result.items.get(ItemState.WAITING):
        next_command("review export", folder)


def _erase(project: "Project", worker_id: str, json: bool) -> None:
    from chiaroscuro.pipeline.review.voiding import erase_worker

    result = erase_worker(project, worker_id)
    if json:
        emit(result)
        return
    say(f"Erased the id and the consent of {worker_id}, and {plural(result.answers, 'answer')}.", "bold")
    if result.releases:
        say(f"Release {', '.join(result.releases)} may hold their labels, under a number. Patch it.", "yellow")
    for path in result.files:
        say(f"The id may still be in {path}", "yellow")

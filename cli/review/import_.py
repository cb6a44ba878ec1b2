from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chiaroscuro.cli.options import HERE, Folder, Json, logged, reads_files
from chiaroscuro.cli.output import emit, listing, next_command, say
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.records import ItemState
from chiaroscuro.pipeline.support.console import notify, plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.review.importing import Imported

PROBLEMS_SHOWN = 30


@reads_files
@logged("review import")
def import_(
    files: Annotated[list[Path], Argument(metavar="FILE…", help="Filled sheets, or Label Studio exports.")],
    folder: Folder = HERE,
    annotator: Annotated[str | None, Option(help="Whose sheet it is, if it does not say.", metavar="NAME")] = None,
    user: Annotated[list[str] | None, Option(help="Who a Label Studio user is.", metavar="NUMBER=NAME")] = None,
    accept_edited: Annotated[
        bool, Option("--accept-edited", help="Take the labels of rows whose sentence was changed.")
    ] = False,
    overwrite: Annotated[bool, Option("--overwrite", help="Take rows that are older than the stored answer.")] = False,
    json: Json = False,
) -> None:
    """Take in annotators' and adjudicators' answers. Each person's latest word counts."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.importing import Importer

    users = _names_by_number(user or [])
    result = Importer(Project.open(folder), annotator, users, accept_edited, overwrite).run(files)
    for message in result.changes:
        notify(message)
    _notify_of_first(result.warnings)
    _notify_of_first(result.problems)
    if json:
        emit(result)
    else:
        say(f"Read {plural(result.read, 'row')}: {listing(result.rows).replace('_', ' ')}.")
        say(f"The review's items: {listing(result.items)}.")
        if result.notes:
            say(f"{plural(result.notes, 'answer has', 'answers have')} a note. `review status` lists the notes.")
    if result.problems:
        raise InputError(
            f"{len(result.problems):,} of {plural(result.read, 'row')} were not taken. Correct them and import again."
        )
    if not json:
        next_command(_next_step(result), folder)


def _names_by_number(users: list[str]) -> dict[str, str]:
    names = {}
    for user in users:
        number, _, name = user.partition("=")
        names[number] = name
    if not all(names.values()):
        raise InputError("--user takes a Label Studio user's number and a name, such as --user 1=ana.")
    return names


def _notify_of_first(messages: Sequence[str]) -> None:
    for message in messages[:PROBLEMS_SHOWN]:
        notify(message)
    if len(messages) > PROBLEMS_SHOWN:
        notify(f"And {len(messages) - PROBLEMS_SHOWN:,} more, which --json lists.")


def _next_step(result: "Imported") -> str:
    if result.items.get(ItemState.DISPUTED):
        return "review export --adjudication"
    if result.items.get(ItemState.WAITING):
        return "review status"
    if result.items.get(ItemState.TIEBREAK):
        return "review export"
    return "status"

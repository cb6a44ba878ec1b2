from typing import TYPE_CHECKING, Annotated

from typer import Argument

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, listing, next_command, say, table
from chiaroscuro.pipeline.support.console import plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.review.annotators import GivenAnswer

NOTES_SHOWN = 30


def status(
    name: Annotated[str | None, Argument(metavar="[NAME]", help="Show this person's answers instead.")] = None,
    folder: Folder = HERE,
    json: Json = False,
) -> None:
    """Show how far each annotator is, how well they agree, and their notes."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.annotators import answers_by, review_status

    if name:
        _print_answers(answers_by(Project.open(folder), name), json)
        return
    result = review_status(Project.open(folder))
    if json:
        emit(result)
        return
    if not result.annotators:
        say("Nobody is reviewing yet.")
        next_command("review export --annotators NAMES", folder)
        return
    header, *rows = result.table()
    table(header, rows)
    say(f"\nItems: {listing(result.items)}.")
    if len(result.notes) > NOTES_SHOWN:
        say(f"\nNotes (the last {NOTES_SHOWN} of {len(result.notes):,}; --json has all)", "bold")
    elif result.notes:
        say("\nNotes", "bold")
    for note in result.notes[-NOTES_SHOWN:]:
        say(f"  {note.item}, {note.person}: {' '.join(note.note.split())}")
        say(f"    {note.sentence}", "dim")
    for warning in result.warnings:
        say(warning, "yellow")


def _print_answers(answers: list["GivenAnswer"], json: bool) -> None:
    def in_words(labels: tuple[str, str] | None) -> str:
        return " and ".join(labels) if labels else "no label"

    if json:
        emit({"answers": answers})
        return
    for answer in answers:
        others = "; ".join(f"{name}: {in_words(labels)}" for name, labels in answer.others.items())
        say(f"{answer.item}  {answer.sentence}")
        say(f"  For {' and '.join(answer.roles)}: {in_words(answer.labels)}. Others: {others or 'none yet'}.")
    say(f"{plural(len(answers), 'answer')}. Those that differ from someone else's come first.", "bold")

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, listing, next_command, say, table

NOTES_SHOWN = 30


def status(folder: Folder = HERE, json: Json = False) -> None:
    """Show how far each annotator is, how well they agree, and their notes."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.annotators import review_status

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
    for warning in result.warnings:
        say(warning, "yellow")

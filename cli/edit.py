"""`edit` takes a correction from the maintainer, and `repair` from a model."""

from collections.abc import Sequence
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import emit, listing, next_command, say, spent
from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.records import SceneState
from chiaroscuro.pipeline.support.console import notify, plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.operations.editing import Edited, Editing
    from chiaroscuro.pipeline.project import Project

MESSAGES_SHOWN = 50
KeepGold = Annotated[bool, Option("--keep-gold", help="The labels still hold, so do not send it back to review.")]


@options.reads_files
@options.logged("edit")
def edit(
    id: Annotated[str | None, Argument(metavar="[ID]", help="A version, a review item, a scene or a post.")] = None,
    folder: options.Folder = options.HERE,
    sentence: Annotated[str | None, Option(help="The new sentence.", metavar="S")] = None,
    role_a: Annotated[str | None, Option(help="Person A's name or role.", metavar="R")] = None,
    role_b: Annotated[str | None, Option(help="Person B's.", metavar="R")] = None,
    file: Annotated[Path | None, Option("--from", help="Or a corrected export.", metavar="FILE")] = None,
    reason: Annotated[str, Option(help="Kept with the record, and listed in the next release.", metavar="WHY")] = "",
    keep_gold: KeepGold = False,
    force: Annotated[bool, Option("--force", help="Store it even if it brings a new violation.")] = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show the edits, and what they do to the gold.")] = False,
    json: options.Json = False,
) -> None:
    """Correct a sentence or a role under the same id. The old text stays in the history."""
    from chiaroscuro.pipeline.operations.editing import Editing, edit
    from chiaroscuro.pipeline.project import Project

    given = {"sentence": sentence, "agent_a_role": role_a, "agent_b_role": role_b}
    has_changes = any(text is not None for text in given.values())
    editing = Editing(reason=reason.strip() or "corrected from a file", keep_gold=keep_gold, force=force)
    project = Project.open(folder)
    if file and not (id or has_changes):
        _edit_from_file(project, folder, file, editing, dry_run, json)
        return
    if file or not (id and has_changes):
        raise InputError("Give an ID with --sentence, --role-a or --role-b, or else only --from FILE.")
    if not reason.strip():
        raise InputError("Say why with --reason. It is kept with the record.")
    with project.store.trial() if dry_run else nullcontext():
        edits = edit(project, id, given, editing)
    if json:
        emit({"edits": edits})
    else:
        _print(edits, folder, stored=not dry_run)


def _edit_from_file(
    project: "Project", folder: Path, file: Path, editing: "Editing", dry_run: bool, json: bool
) -> None:
    from chiaroscuro.pipeline.operations.corrections import correct_from

    with project.store.trial() if dry_run else nullcontext():
        result = correct_from(project, file, editing)
    for messages in (result.warnings, result.problems):
        for message in messages[:MESSAGES_SHOWN]:
            notify(message)
        if len(messages) > MESSAGES_SHOWN:
            notify(f"There are {len(messages) - MESSAGES_SHOWN:,} more like these. --json lists them.")
    if json:
        emit(result)
    else:
        say(f"Read {plural(result.read, 'row')}: {listing(result.rows)}.")
        _print(result.edits, folder, stored=not dry_run)
    if result.problems:
        the_rest = "" if dry_run else " The others were."
        raise InputError(f"{len(result.problems):,} of the rows cannot be taken.{the_rest}")


@options.logged("repair", dry_run_spends=True)
def repair(
    ids: options.Ids,
    folder: options.Folder = options.HERE,
    reason: Annotated[str, Option(help="What is wrong, besides what the validators find.", metavar="WHY")] = "",
    keep_gold: KeepGold = False,
    dry_run: Annotated[bool, Option("--dry-run", help="Only show the edits. Storing them later is free.")] = False,
    json: options.Json = False,
    *,
    calling: options.Testing,
) -> None:
    """Have a model edit what the validators, the annotators' notes or you find wrong."""
    from chiaroscuro.pipeline.operations.repairing import repair
    from chiaroscuro.pipeline.project import Project

    project = Project.open(folder, model=calling.model, **calling.flags)
    result, budget = repair(project, ids, reason.strip(), keep_gold, dry_run)
    if json:
        emit(dict(result) | {"calls": budget.calls, "cost": budget.cost})
    else:
        for id, why in result.left.items():
            say(f"{id}: left as it is. {why}")
        say(f"{spent(budget)} Nothing was stored." if dry_run else spent(budget))
        _print(result.edits, folder, stored=not dry_run)
    if result.stopped:
        raise Stopped(result.stopped)


def _print(edits: Sequence["Edited"], folder: Path, stored: bool) -> None:
    releases: list[str] = []
    for edited in edits:
        _print_edit(edited, stored)
        releases.extend(edited.releases)
    if stored and releases:
        versions = ", ".join(dict.fromkeys(releases))
        say(f"What was released stays as it is ({versions}). `release --patch` makes a corrected version.")
    lost_gold = sum(1 for edited in edits if edited.lost_gold)
    if not lost_gold:
        return
    if stored:
        say(f"{plural(lost_gold, 'version goes', 'versions go')} back to review, since the gold was for the old text.")
        next_command("review export", folder)
    else:
        say(f"{plural(lost_gold, 'version')} would go back to review. --keep-gold says that the labels still hold.")


def _print_edit(edited: "Edited", stored: bool) -> None:
    if not edited.changes:
        outcome = "nothing changed"
    elif stored:
        outcome = "edited"
    else:
        outcome = "proposed"
    state = "" if edited.state == SceneState.ACCEPTED else f" The scene is {edited.state}."
    say(f"{edited.id}: {outcome}.{state}", "bold")
    for name, (old, new) in edited.changes.items():
        say(f"  {name} was: {old or '(empty)'}\n  {' ' * len(name)} now: {new or '(empty)'}")
    for violation in edited.violations:
        say(f"  {violation.validator}/{violation.code}: {violation.message}", "yellow")

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from chiaroscuro.cli import options
from chiaroscuro.cli.output import emit, listing, next_command, say, table
from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.report.sections import Cell
from chiaroscuro.pipeline.support.console import plural

if TYPE_CHECKING:
    from chiaroscuro.release.result import Released, TestSplit

REASONS_SHOWN = 30
IDS_SHOWN = 5


@options.reads_files
@options.logged("release")
def release(
    folder: options.Folder = options.HERE,
    out: Annotated[Path | None, Option(help="A new folder. releases/VERSION by default.", metavar="DIR")] = None,
    version: Annotated[str | None, Option(help="The next one by default.", metavar="V")] = None,
    size: Annotated[int | None, Option(help="The largest balanced set by default.", metavar="N")] = None,
    test_scenes: Annotated[
        int | None, Option(help="A balanced test split of this many scenes of your own.", metavar="N")
    ] = None,
    labels: Annotated[str | None, Option(help="gold, or generation for unreviewed scenes.", metavar="KIND")] = None,
    generator: Annotated[list[str] | None, Option(help="Only this generator's scenes.", metavar="M")] = None,
    prompt_hash: Annotated[list[str] | None, Option(help="Only scenes from these prompts.", metavar="HASH")] = None,
    paired: Annotated[bool, Option("--paired", help="Add a config with both versions of each scene.")] = False,
    variants: Annotated[Path | None, Option(help="Add configs from `probe variants`.", metavar="FILE")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Show what would change, and use no version.")] = False,
    patch: Annotated[bool, Option("--patch", help="Only what was edited, relabelled or dropped since.")] = False,
    hide_test_labels: Annotated[
        bool | None, Option("--hide-test-labels/--show-test-labels", help="As in the last release by default.")
    ] = None,
    hard: Annotated[
        list[Path] | None, Option(help="Add a config of scenes that these models fail.", metavar="PREDICTIONS")
    ] = None,
    seed: options.Seed = None,
    direct: options.Direct = False,
    json: options.Json = False,
) -> None:
    """Write a balanced, reproducible dataset folder that the Hub and `datasets` can load."""
    from chiaroscuro.flows.launch import run_release
    from chiaroscuro.release.result import Order, ReleaseOutcome

    settings = {
        "size": size,
        "test_scenes": test_scenes,
        "labels": labels,
        "generators": generator,
        "prompt_hashes": prompt_hash,
        "paired": paired or None,
    }
    if patch and any(settings.values()):
        raise InputError("A patch keeps the scenes and the configs of the last release, so it takes no size or filter.")
    order = Order(out=out, version=version, variants=variants, dry_run=dry_run, patch=patch, hard=tuple(hard or ()))
    flags = {"release": settings | {"hide_test_labels": hide_test_labels}, "seed": seed}
    result = run_release(folder, flags, order, direct)
    if json:
        emit(result)
        return
    if result.outcome == ReleaseOutcome.UNCHANGED:
        say(f"Nothing has changed since {result.version}, so there is no new version. It is in {result.folder}.")
        return
    _print_size(result, dry_run)
    _print_changes(result)
    _print_remarks(result, dry_run)
    if result.test:
        _print_test_split(result.test, is_hidden=result.key is not None)
    if not dry_run:
        _print_next_step(result, folder)


def _print_size(result: "Released", dry_run: bool) -> None:
    labelled = " with gold labels" if result.labels == "gold" else ", model-labelled"
    scenes = plural(result.scenes, "scene") + labelled
    if dry_run:
        say(f"Version {result.version} would have {scenes}. Nothing was written.", "bold")
    else:
        say(f"Version {result.version}: {scenes}, in {result.folder}.", "bold")
    rows: list[list[Cell]] = []
    for emotion, count in result.emotions.items():
        by_split = [counts[emotion] for counts in result.split_emotions.values()]
        rows.append([emotion, count, *by_split])
    rows.append(["Scenes", result.scenes, *result.splits.values()])
    table(["", "All", *result.splits], rows)


def _print_remarks(result: "Released", dry_run: bool) -> None:
    say(f"Left out: {listing(result.left_out).replace('_', ' ')}.")
    if left_out := result.imported_test_left_out:
        say(
            f"Among them {plural(len(left_out), 'imported test scene')}: {', '.join(left_out[:REASONS_SHOWN])}.",
            "yellow",
        )
        if len(left_out) > REASONS_SHOWN:
            say("  --json lists the rest.")
        say("Set release.keep_imported to true to keep an imported set whole.", "yellow")
    if result.wanted_next:
        say(f"To use every labelled scene, the set needs more of: {listing(result.wanted_next)}.")
        say(f"`build --scenes {result.size_with_all}` asks for them, and so does a build to any larger size.")
    if result.hard:
        say(f"The `hard` config has {plural(result.hard, 'scene')}.")
    if result.key and not dry_run:
        say(f"The test labels are only in {result.key}. Keep it private, and give it to `score` and `eval` with --key.")
    if public := result.changes.public_before:
        say(f"The labels of {plural(len(public), 'test scene')} were public before: {_first_few(public)}.", "yellow")
    _print_findings(result)
    for warning in result.warnings:
        say(warning, "yellow")


def _print_findings(result: "Released") -> None:
    if result.findings:
        say("The card has these findings of the audit:")
    elif result.key and list(result.splits) == ["test"]:
        say("The card has no audit, since every label is hidden.")
    elif result.key:
        say("The card's audit, which leaves out the hidden test split, has no finding.")
    else:
        say("The card's audit has no finding.")
    for finding in result.findings:
        say(f"  {finding}")


def _print_test_split(test: "TestSplit", is_hidden: bool) -> None:
    from chiaroscuro.release.judging import DISAGREEMENT

    imported = f", {test.imported:,} of them imported" if test.imported else ""
    say(f"\nThe test split has {plural(test.scenes, 'scene')}{imported}. Never public before: {test.never_public:,}.")
    models = f"between two models that differ on {DISAGREEMENT:.0%} of the labels"
    largest_possible_lead = 100 * DISAGREEMENT
    if test.least_lead > largest_possible_lead:
        say(f"It is too small to reliably tell any lead from chance, {models}.")
    else:
        say(f"It can tell a lead of about {test.least_lead:.0f} points of accuracy from chance, {models}.")
    if test.exposed:
        say(
            f"{plural(len(test.exposed), 'hidden test scene was', 'hidden test scenes were')} planned before this "
            f"project had a secret, so their labels can be worked out from the seed: {_first_few(test.exposed)}. "
            "--json lists them all. To replace them, `drop` them and build again.",
            "yellow",
        )
    private = " These are for you alone, and not on the card." if is_hidden else ""
    say(f"The test split by itself has these findings.{private}" if test.findings else "By itself it has no finding.")
    for finding in test.findings:
        say(f"  {finding}")


def _print_next_step(result: "Released", folder: Path) -> None:
    from chiaroscuro.pipeline.project import Project

    if any("invalid_rows" in finding for finding in result.findings):
        say("Some rows fail a validator. Correct or drop them, and make a `release --patch`, before you publish.")
        next_command("validate", folder)
        return
    command = f"publish {shlex.quote(str(result.folder))}"
    if not Project.open(folder).config.release.repo:
        command += " --repo OWNER/NAME"
    next_command(command, folder)


def _print_changes(result: "Released") -> None:
    changes = result.changes
    if not result.previous:
        return
    if not (result.added or result.removed or result.changed):
        say(f"Nothing has changed in the scenes and their labels since {result.previous}.", "yellow")
        return
    say(f"Since {result.previous}: {result.added:,} added, {result.removed:,} removed, {result.changed:,} changed.")
    if changes.added:
        say(f"  added: {_first_few(changes.added)}")
    for id, reason in list(changes.reasons.items())[:REASONS_SHOWN]:
        say(f"  {'removed' if id in changes.removed else 'changed'} {id} ({reason})")
    if len(changes.reasons) > REASONS_SHOWN:
        say("  --json lists the rest.")
    scores = "Test scores" if "test" in result.splits else "Scores"
    comparable = "comparable" if changes.scores_comparable else "not comparable"
    say(f"{scores} are {comparable} with those on {result.previous}.")


def _first_few(ids: list[str]) -> str:
    text = ", ".join(ids[:IDS_SHOWN])
    if len(ids) > IDS_SHOWN:
        text += f" and {len(ids) - IDS_SHOWN:,} more"
    return text

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from typer import Option

from chiaroscuro.cli import options as o
from chiaroscuro.cli.output import emit, listing, next_command, say, table
from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.report.sections import Cell
from chiaroscuro.pipeline.support.console import plural

if TYPE_CHECKING:
    from chiaroscuro.release.result import Released

LISTED = 30


@o.reads_files
@o.logged("release")
def release(
    folder: o.Folder = o.HERE,
    out: Annotated[Path | None, Option(help="A new folder. releases/VERSION by default.", metavar="DIR")] = None,
    version: Annotated[str | None, Option(help="The next one by default.", metavar="V")] = None,
    size: Annotated[int | None, Option(help="The largest balanced set by default.", metavar="N")] = None,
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
    seed: o.Seed = None,
    direct: o.Direct = False,
    json: o.Json = False,
) -> None:
    """Write a balanced, reproducible dataset folder that the Hub and `datasets` can load."""
    from chiaroscuro.flows.launch import run_release
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.release.result import Order

    settings = {
        "size": size,
        "labels": labels,
        "generators": generator,
        "prompt_hashes": prompt_hash,
        "paired": paired or None,
    }
    if patch and any(settings.values()):
        raise InputError("A patch keeps the scenes and the configs of the last release, so it takes no size or filter.")
    order = Order(out=out, version=version, variants=variants, dry_run=dry_run, patch=patch, hard=tuple(hard or ()))
    result = run_release(
        folder, {"release": settings | {"hide_test_labels": hide_test_labels}, "seed": seed}, order, direct
    )
    if json:
        return emit(result)
    if result.outcome == "unchanged":
        return say(f"Nothing has changed since {result.version}, so there is no new version. It is in {result.folder}.")
    scenes = plural(result.scenes, "scene") + (" with gold labels" if result.labels == "gold" else ", model-labelled")
    say(
        f"Version {result.version} would have {scenes}. Nothing was written."
        if dry_run
        else f"Version {result.version}: {scenes}, in {result.folder}.",
        "bold",
    )
    parts = result.split_emotions.values()
    rows: list[list[Cell]] = [[name, count, *(own[name] for own in parts)] for name, count in result.emotions.items()]
    table(["", "All", *result.splits], [*rows, ["Scenes", result.scenes, *result.splits.values()]])
    _print_changes(result)
    say(f"Left out: {listing(result.left_out).replace('_', ' ')}.")
    if result.wanted_next:
        say(f"To use every labelled scene, the set needs more of: {listing(result.wanted_next)}.")
        say(f"`build --scenes {result.size_with_all}` asks for them.")
    if result.hard:
        say(f"The `hard` config has {plural(result.hard, 'scene')}.")
    if result.key and not dry_run:
        say(f"The test labels are only in {result.key}. Keep it private, and give it to `score` and `eval` with --key.")
    if public := result.changes.public_before:
        say(f"The labels of {plural(len(public), 'test scene')} were public before: {_some(public)}.", "yellow")
    say("The card has these findings of the audit:" if result.findings else "The audit has no finding.")
    for finding in result.findings:
        say(f"  {finding}")
    for warning in result.warnings:
        say(warning, "yellow")
    if not dry_run:
        if any("invalid_rows" in finding for finding in result.findings):
            say("Some rows fail a validator. Correct or drop them, and make a `release --patch`, before you publish.")
            return next_command("validate", folder)
        repo = Project.open(folder).config.release.repo
        next_command(f"publish {shlex.quote(str(result.folder))}" + " --repo OWNER/NAME" * (not repo), folder)


def _print_changes(result: "Released") -> None:
    changes = result.changes
    if not result.previous:
        return
    if not (result.added or result.removed or result.changed):
        return say(f"Nothing has changed in the scenes and their labels since {result.previous}.", "yellow")
    say(f"Since {result.previous}: {result.added:,} added, {result.removed:,} removed, {result.changed:,} changed.")
    if changes.added:
        say(f"  added: {_some(changes.added)}")
    for id, reason in list(changes.reasons.items())[:LISTED]:
        say(f"  {'removed' if id in changes.removed else 'changed'} {id} ({reason})")
    if len(changes.reasons) > LISTED:
        say("  --json lists the rest.")
    scores = "Test scores" if "test" in result.splits else "Scores"
    say(f"{scores} are {'' if changes.scores_comparable else 'not '}comparable with those on {result.previous}.")


def _some(ids: list[str]) -> str:
    return ", ".join(ids[:5]) + f" and {len(ids) - 5:,} more" * (len(ids) > 5)

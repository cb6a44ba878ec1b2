import shlex
from pathlib import Path
from typing import Annotated

from typer import Option

from chiaroscuro.cli import options as o
from chiaroscuro.cli.output import emit, listing, next_command, say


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
    seed: o.Seed = None,
    direct: o.Direct = False,
    json: o.Json = False,
) -> None:
    """Write a balanced, reproducible dataset folder that the Hub and `datasets` can load."""
    from chiaroscuro.flows.launch import run_release

    settings = {
        "size": size,
        "labels": labels,
        "generators": generator,
        "prompt_hashes": prompt_hash,
        "paired": paired or None,
    }
    paths = [str(path) if path else None for path in (out, variants)]
    result = run_release(folder, {"release": settings, "seed": seed}, paths[0], version, paths[1], direct)
    if json:
        return emit(result)
    kind = "with gold labels" if result.labels == "gold" else "that are model-labelled"
    say(f"Version {result.version}: {result.scenes:,} scenes {kind}, in {result.folder}.", "bold")
    say(f"Emotions: {listing(result.emotions)}.")
    say(f"Splits: {listing(result.splits)}.")
    if result.previous:
        say(f"Since {result.previous}: {result.added:,} added, {result.removed:,} removed, {result.changed:,} changed.")
        if not (result.added or result.removed or result.changed):
            say(
                "The scenes and their labels are the same as before, so this version may not be worth publishing.",
                "yellow",
            )
    say(f"Left out: {listing(result.left_out).replace('_', ' ')}.")
    if result.wanted_next:
        say(f"To use every labelled scene, the set needs more of: {listing(result.wanted_next)}.")
        say(f"`build --scenes {result.size_with_all}` asks for them.")
    next_command(f"publish {shlex.quote(str(result.folder))} --repo OWNER/NAME", Path())

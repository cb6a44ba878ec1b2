from collections.abc import Iterable
from contextlib import nullcontext
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from chiaroscuro.cli.options import HERE, Folder, Json, check_outputs, logged, reads_files
from chiaroscuro.cli.output import emit, next_command, say
from chiaroscuro.decoding import named_encoding
from chiaroscuro.pipeline.support.console import plural

if TYPE_CHECKING:
    from chiaroscuro.pipeline.sources.report import Cut

CHARACTERS_SHOWN = 160


@reads_files
@logged("ingest")
def ingest(
    sources: Annotated[list[str], Argument(metavar="FILE…", help="Files, folders, globs, hf:OWNER/NAME or r/NAME.")],
    folder: Folder = HERE,
    body_column: Annotated[
        list[str] | None,
        Option(help="The text's column, by name or number. Repeat it to join several.", metavar="NAME"),
    ] = None,
    title_column: Annotated[str | None, Option(help="The title's column, by name or number.", metavar="NAME")] = None,
    subreddit: Annotated[list[str] | None, Option(help="Keep only these from a dump.", metavar="NAME")] = None,
    dry_run: Annotated[bool, Option("--dry-run", help="Store nothing, and show the deepest cuts.")] = False,
    dropped: Annotated[Path | None, Option(help="Write the dropped rows, with their reasons.", metavar="FILE")] = None,
    cuts: Annotated[Path | None, Option(help="Write what cleaning cut from each post.", metavar="FILE")] = None,
    json: Json = False,
) -> None:
    """Read posts into a project, clean and mask them, and count what is left out."""
    from chiaroscuro.pipeline.project import CONFIG_NAME, Project
    from chiaroscuro.pipeline.sources import ingest
    from chiaroscuro.pipeline.sources.report import reporting

    for table in (dropped, cuts):
        check_outputs(map(Path, sources), table=table)
    flags = {
        "body_column": body_column,
        "title_column": title_column,
        "subreddits": subreddit,
        "encoding": named_encoding.get(),
    }
    with TemporaryDirectory() as scratch, reporting(dropped, cuts) as report:
        is_new = not (folder / CONFIG_NAME).exists()
        project = Project.open(scratch if dry_run and is_new else folder, create=True, ingest=flags)
        watcher = report.watch if dry_run or dropped or cuts else None
        with project.store.trial() if dry_run else nullcontext():
            result = ingest.ingest(project, sources, watcher=watcher)
    if not dry_run:
        ingest.leave_samples_behind(project)
    if json:
        fields = dict(result)
        if dry_run:
            fields["cut_posts"] = report.cut_posts
            fields["deepest_cuts"] = [cut._asdict() for cut in report.deepest]
        emit(fields)
        return
    if dry_run:
        _print_cuts(report.deepest)
    say(str(result))
    _print_files(result.truncated, written=[path for path in (dropped, cuts) if path])
    if dry_run:
        say(
            f"Edits, updates or summaries are cut from {plural(report.cut_posts, 'post')}. This was a dry "
            "run, so nothing was stored or withdrawn."
        )
    elif result.kept:
        next_command("build --scenes N", folder)


def _print_cuts(cuts: Iterable["Cut"]) -> None:
    for cut in cuts:
        end_of_kept = " ".join(cut.kept.split())[-CHARACTERS_SHOWN:]
        start_of_cut = " ".join(cut.cut.split())[:CHARACTERS_SHOWN]
        say(f"{cut.place}: {cut.characters:,} characters cut, {len(cut.kept):,} kept", "bold")
        say(f"  ends: …{end_of_kept}\n  cut:  {start_of_cut}…")


def _print_files(truncated: Iterable[str], written: list[Path]) -> None:
    for place in truncated:
        say(f"INCOMPLETE: {place}.", "bold red")
    if written:
        say(f"Written: {', '.join(map(str, written))}.")

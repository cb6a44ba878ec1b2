from typing import Annotated

from typer import Argument, Option

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, next_command, say


def ingest(
    sources: Annotated[list[str], Argument(metavar="FILE…", help="Files, folders, globs, hf:OWNER/NAME or r/NAME.")],
    folder: Folder = HERE,
    body_column: Annotated[str | None, Option(help="The text's column, by name or number.", metavar="NAME")] = None,
    title_column: Annotated[str | None, Option(help="The title's column, by name or number.", metavar="NAME")] = None,
    subreddit: Annotated[list[str] | None, Option(help="Keep only these from a dump.", metavar="NAME")] = None,
    encoding: Annotated[str | None, Option(help="Use this if the guess is wrong.", metavar="NAME")] = None,
    json: Json = False,
) -> None:
    """Read posts into a project, clean and mask them, and count what is left out."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.sources import ingest

    flags = {"body_column": body_column, "title_column": title_column, "subreddits": subreddit, "encoding": encoding}
    project = Project.open(folder, create=True, ingest=flags)
    result = ingest.ingest(project, sources)
    ingest.leave_samples_behind(project)
    if json:
        return emit(result)
    say(str(result))
    for place in result.truncated:
        say(f"INCOMPLETE: {place}.", "bold red")
    if result.kept:
        next_command("build --scenes N", folder)

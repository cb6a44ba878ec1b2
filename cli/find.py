from typing import TYPE_CHECKING, Annotated

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json, Split
from chiaroscuro.cli.output import emit
from chiaroscuro.pipeline.support.console import notify, plural, printable

if TYPE_CHECKING:
    from chiaroscuro.pipeline.operations.finding import Match


def find(
    folder: Folder = HERE,
    text: Annotated[str | None, Option(help="In a sentence, a role or a note, in any case.", metavar="T")] = None,
    state: Annotated[str | None, Option(help="Such as accepted, invalid, disputed or gold.", metavar="S")] = None,
    generator: Annotated[str | None, Option(help="Written by this generator.", metavar="G")] = None,
    prompt_hash: Annotated[str | None, Option(help="Written from these prompts.", metavar="H")] = None,
    violation: Annotated[str | None, Option(help="As `validate` or `import` last found.", metavar="CODE")] = None,
    split: Split = None,
    noted: Annotated[bool, Option("--noted", help="With a note from an annotator.")] = False,
    posts: Annotated[bool, Option("--posts", help="Search the posts, not the scenes.")] = False,
    ids: Annotated[bool, Option("--ids", help="Print only the ids, for another command.")] = False,
    json: Json = False,
) -> None:
    """Search the scenes, in any state, or the posts. A match must fit all the filters."""
    from chiaroscuro.pipeline.operations.finding import PostMatch, Query, find_posts, find_scenes
    from chiaroscuro.pipeline.project import Project

    query = Query(
        text=text,
        state=state,
        generator=generator,
        prompt_hash=prompt_hash,
        violation=violation,
        noted=noted,
        split=split,
    )
    store = Project.open(folder).store
    matches = find_posts(store, query) if posts else find_scenes(store, query)
    count = 0
    for match in matches:
        count += 1
        if json:
            emit(match)
        elif ids:
            print(printable(match.id))
        elif isinstance(match, PostMatch):
            print(printable(f"{match.id}  {match.state}  {match.excerpt}"))
        else:
            print(printable(_describe(match)))
    if not (json or ids):
        notify(f"Found {plural(count, 'post' if posts else 'scene')}.")


def _describe(match: "Match") -> str:
    state = ", ".join([match.state, *match.violations])
    sentences = [f"{id}  {state}  {sentence or '(taken down)'}" for id, sentence in match.sentences.items()]
    notes = [f"    note: {note}" for note in match.notes]
    return "\n".join([*sentences, *notes])

from collections.abc import Iterable
from typing import TYPE_CHECKING, Annotated

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json, Split
from chiaroscuro.cli.output import emit
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.support.console import notify, plural, printable

if TYPE_CHECKING:
    from chiaroscuro.pipeline.operations.finding import Match
    from chiaroscuro.pipeline.project import Project


def find(
    folder: Folder = HERE,
    text: Annotated[str | None, Option(help="In a sentence, a role or a note, in any case.", metavar="T")] = None,
    state: Annotated[str | None, Option(help="Such as accepted, invalid, disputed or gold.", metavar="S")] = None,
    generator: Annotated[str | None, Option(help="Written by this generator.", metavar="G")] = None,
    prompt_hash: Annotated[str | None, Option(help="Written from these prompts.", metavar="H")] = None,
    violation: Annotated[str | None, Option(help="As `validate` or `import` last found.", metavar="CODE")] = None,
    way: Annotated[str | None, Option(help="With this way, in much the same words.", metavar="W")] = None,
    given_away: Annotated[
        int | None, Option(min=1, help="The N accepted scenes whose emotions words predict best.", metavar="N")
    ] = None,
    finding: Annotated[
        list[str] | None, Option(help="Those to replace for a finding of the audit. May be repeated.", metavar="CODE")
    ] = None,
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
        way=way,
        noted=noted,
        split=split,
    )
    project = Project.open(folder)
    matches: Iterable[Match | PostMatch]
    if posts and (given_away or finding):
        raise InputError("--given-away and --finding are about scenes, not posts. Leave --posts out.")
    if posts:
        matches = find_posts(project.store, query)
    else:
        matches = _narrowed(project, find_scenes(project.store, query), finding or [], given_away)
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


def _narrowed(
    project: "Project", matches: Iterable["Match"], codes: list[str], given_away: int | None
) -> Iterable["Match"]:
    """Apply the filters that need the audit's models, which are slow to load."""
    if codes:
        from chiaroscuro.evaluation.audit.culprits import culprits
        from chiaroscuro.pipeline.plan.balance import outside_quotas
        from chiaroscuro.pipeline.store import scenes

        kept_whole = outside_quotas(project)
        rows = [row for row in scenes.rows(project.store) if row.scene_id not in kept_whole]
        scene_ids = {scene_id for code in codes for scene_id in culprits(code, rows, project)}
        matches = [match for match in matches if match.scene_id in scene_ids]
    return _by_ease(project, matches)[:given_away] if given_away else matches


def _by_ease(project: "Project", matches: Iterable["Match"]) -> list["Match"]:
    """Return the accepted ones among the matches, those that words give away most first."""
    from chiaroscuro.evaluation.audit.cases import case_of
    from chiaroscuro.evaluation.audit.words import easiest_first
    from chiaroscuro.pipeline.store import scenes

    by_scene = {match.scene_id: match for match in matches}
    cases = [case_of(row, project.rules) for row in scenes.rows(project.store)]
    ranked = easiest_first([case for case in cases if case.is_opposite])
    return [by_scene[scene.scene_id] for scene in ranked if scene.scene_id in by_scene]

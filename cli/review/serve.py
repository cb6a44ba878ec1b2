"""`serve` runs the annotation page, and `links` makes links for a server that runs already."""

import sys
from contextlib import suppress
from typing import Annotated
from urllib.parse import urlsplit

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json, logged
from chiaroscuro.cli.output import emit, say
from chiaroscuro.cli.review.options import Annotators, BothVersions, Joining, Leaving, PerItem, names_in, team_flags
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.support.console import notify


@logged("review serve")
def serve(
    folder: Folder = HERE,
    annotators: Annotators = None,
    per_item: PerItem = None,
    both_versions: BothVersions = False,
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1.", metavar="N")] = 8765,
    public_url: Annotated[str | None, Option(help="Where your reverse proxy shows the page.", metavar="URL")] = None,
    revoke_links: Annotated[bool, Option("--revoke-links", help="Make all earlier links stop working.")] = False,
    json: Json = False,
) -> None:
    """Serve the annotation page, with private links for the annotators, the adjudicator and a crowd."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review import identity, web
    from chiaroscuro.pipeline.review.assignment import shortage
    from chiaroscuro.pipeline.review.links import issue_links

    public = urlsplit(public_url or "")
    if public_url and (public.scheme not in ("http", "https") or public.query or public.fragment):
        raise InputError("--public-url takes an address such as https://example.org/study/.")
    project = Project.open(folder, review=team_flags(annotators, per_item, both_versions))
    with web.listen(port) as listener:
        server = web.ReviewServer(project)
        for warning in filter(None, (*identity.same_person_warnings(project.store), shortage(project))):
            notify(warning)
        local_url = f"http://127.0.0.1:{listener.getsockname()[1]}"
        address = (public_url or local_url).rstrip("/") + "/"
        _print(issue_links(project, address, revoke_links), json)
        if not json:
            if crowd := project.config.review.crowd:
                say(f"Workers get the completion code {crowd.completion_code}. Check that the platform has the same.")
            say("Ctrl-C stops the server; every saved answer is kept.")
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            server.serve(listener, public.path.rstrip("/"))


@logged("review links")
def links(
    folder: Folder = HERE,
    annotators: Annotators = None,
    joining: Joining = None,
    leaving: Leaving = None,
    per_item: PerItem = None,
    json: Json = False,
) -> None:
    """Print new links for a running server, and change its team if you ask. Earlier links keep working."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review.assignment import assign
    from chiaroscuro.pipeline.review.links import issue_links
    from chiaroscuro.pipeline.review.team import with_changes
    from chiaroscuro.pipeline.store import remembered

    project = Project.open(folder, review=team_flags(annotators, per_item, both_versions=False))
    address = remembered.REVIEW_ADDRESS.get(project.store)
    if not address:
        raise InputError("No server has run for this project. Start one with `review serve`, which prints the links.")
    project = with_changes(project, names_in(joining), names_in(leaving))
    assign(project)
    _print(issue_links(project, address), json)


def _print(links: dict[str, str], json: bool) -> None:
    if json:
        emit({"links": links})
        return
    width = max(map(len, links), default=0)
    for name, link in links.items():
        say(f"{name:>{width}}  {link}")
    say("Give each person their own link only.")
    if "study link" in links:
        say("The study link ends where the platform puts each worker's id. For Prolific, add {{%PROLIFIC_PID%}}.")

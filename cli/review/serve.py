import sys
from contextlib import suppress
from typing import Annotated

from typer import Option

from chiaroscuro.cli.options import HERE, Folder, Json
from chiaroscuro.cli.output import emit, say
from chiaroscuro.cli.review.options import Annotators, BothVersions, PerItem, team_flags


def serve(
    folder: Folder = HERE,
    annotators: Annotators = None,
    per_item: PerItem = None,
    both_versions: BothVersions = False,
    port: Annotated[int, Option(min=0, max=65535, help="The port on 127.0.0.1.", metavar="N")] = 8765,
    revoke_links: Annotated[bool, Option("--revoke-links", help="Make all earlier links stop working.")] = False,
    json: Json = False,
) -> None:
    """Serve the annotation page, with a private link for each annotator and one for the adjudicator."""
    from chiaroscuro.pipeline.project import Project
    from chiaroscuro.pipeline.review import web

    project = Project.open(folder, review=team_flags(annotators, per_item, both_versions))
    with web.listen(port) as listener:
        address = f"http://127.0.0.1:{listener.getsockname()[1]}/#"
        links = {
            name or "adjudicator": address + token for name, token in web.issue_tokens(project, revoke_links).items()
        }
        if json:
            emit({"links": links})
        else:
            for name, link in links.items():
                say(f"{name:>{max(map(len, links))}}  {link}")
            say("Give each person their own link only. Ctrl-C stops the server; every saved answer is kept.")
        sys.stdout.flush()
        with suppress(KeyboardInterrupt):
            web.serve(project, listener)

"""Options that say who reviews what."""

from typing import Annotated, Any

from typer import Option

Annotators = Annotated[
    list[str] | None, Option("--annotators", help="The whole team, with commas between.", metavar="NAMES")
]
Joining = Annotated[list[str] | None, Option("--add", help="One more for the team.", metavar="NAME")]
Leaving = Annotated[list[str] | None, Option("--remove", help="One who leaves the team.", metavar="NAME")]
PerItem = Annotated[int | None, Option(help="How many annotators see each item. Two by default.", metavar="K")]
BothVersions = Annotated[bool, Option("--both-versions", help="Review both versions of each scene, not one.")]


def team_flags(annotators: list[str] | None, per_item: int | None, both_versions: bool) -> dict[str, Any]:
    return {"annotators": names_in(annotators) or None, "per_item": per_item, "both_versions": both_versions or None}


def names_in(given: list[str] | None) -> list[str]:
    typed_names = ",".join(given or ()).split(",")
    return [name.strip() for name in typed_names if name.strip()]

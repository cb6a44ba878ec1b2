"""Options that say who reviews what."""

from typing import Annotated, Any

from typer import Option

Annotators = Annotated[list[str] | None, Option("--annotators", help="Names, with commas between.", metavar="NAMES")]
PerItem = Annotated[int | None, Option(help="How many annotators see each item. Two by default.", metavar="K")]
BothVersions = Annotated[bool, Option("--both-versions", help="Review both versions of each scene, not one.")]


def team_flags(annotators: list[str] | None, per_item: int | None, both_versions: bool) -> dict[str, Any]:
    typed_names = ",".join(annotators or ()).split(",")
    names = [name.strip() for name in typed_names if name.strip()]
    return {"annotators": names or None, "per_item": per_item, "both_versions": both_versions or None}

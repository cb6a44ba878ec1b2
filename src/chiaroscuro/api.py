"""The public Python API."""

from collections.abc import Iterable
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.flows.build import Summary
from chiaroscuro.flows.launch import run_build
from chiaroscuro.pipeline.project import Project, packaged_rules
from chiaroscuro.pipeline.sources.origins import absolute
from chiaroscuro.pipeline.store import scenes as stored_scenes
from chiaroscuro.pipeline.store.database import store_errors
from chiaroscuro.pipeline.store.runs import recording
from chiaroscuro.taxonomy.records import Agent, Scene, Version, Violation
from chiaroscuro.validators import suite
from chiaroscuro.validators.rules import Profile
from chiaroscuro.validators.suite import Report

__all__ = [
    "Agent",
    "InputError",
    "Report",
    "Scene",
    "Stopped",
    "Summary",
    "Version",
    "Violation",
    "build",
    "scenes",
    "validate",
]


def validate(version: Version | str, *, profile: Profile = "strict", project: Path | str | None = None) -> Report:
    """Check a version, or a bare sentence, by the packaged rules or by a project's."""
    if profile not in ("paper", "strict"):
        raise InputError(f"Unknown profile '{profile}'. Use paper or strict.")
    rules = packaged_rules() if project is None else Project.open(project).rules
    if isinstance(version, str):
        version = Version(sentence=version)
    return suite.validate(version, rules, profile)


@store_errors()
def build(
    project: Path | str,
    scenes: int | None = None,
    *,
    sources: Iterable[Path | str] | Path | str = (),
    direct: bool = False,
    **settings: Any,
) -> Summary:
    """Bring a project to `scenes` balanced scenes. `settings` override keys of chiaroscuro.yaml.

    Raises InputError for bad input, and Stopped if the run ends short, with its work kept.
    """
    if isinstance(sources, Path | str):
        sources = [sources]
    absolute_sources = [absolute(source) for source in sources]
    options = settings | {"scenes": scenes, "sources": absolute_sources or None}
    with recording("build", options):
        return run_build(Path(project), options, direct)


@store_errors()
def scenes(project: Path | str) -> list[Scene]:
    """Return a project's accepted scenes, oldest first."""
    return list(stored_scenes.accepted(Project.open(project).store))

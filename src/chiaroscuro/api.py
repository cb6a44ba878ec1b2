"""The public Python API for making a set. Each function calls the operation that its command calls."""

from collections.abc import Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.flows.build import Summary
from chiaroscuro.flows.launch import run_build, run_release
from chiaroscuro.pipeline.config.sections import Release
from chiaroscuro.pipeline.files import flat
from chiaroscuro.pipeline.files.in_memory import as_file, as_list, is_path, with_label_names
from chiaroscuro.pipeline.operations.status import Overview, overview
from chiaroscuro.pipeline.project import Project, packaged_rules
from chiaroscuro.pipeline.sources import ingest as ingesting
from chiaroscuro.pipeline.sources.intake import Ingested
from chiaroscuro.pipeline.sources.origins import absolute
from chiaroscuro.pipeline.sources.topics import absolute_topics
from chiaroscuro.pipeline.store import scenes as stored_scenes
from chiaroscuro.pipeline.store.database import store_errors
from chiaroscuro.pipeline.store.runs import recording
from chiaroscuro.release.result import Order, Released
from chiaroscuro.taxonomy.records import Agent, Scene, Version, Violation
from chiaroscuro.validators import suite
from chiaroscuro.validators.rules import Profile
from chiaroscuro.validators.suite import Report

__all__ = [
    "Agent",
    "Ingested",
    "InputError",
    "Overview",
    "Released",
    "Report",
    "Scene",
    "Stopped",
    "Summary",
    "Version",
    "Violation",
    "build",
    "ingest",
    "make_release",
    "scenes",
    "status",
    "validate",
]

Location = Path | str
# A project, a release, a file, a `datasets.Dataset`, a data frame or a list of dicts.
Data = Any


def validate(
    version: Version | Mapping[str, Any] | str, *, profile: Profile = "strict", project: Location | None = None
) -> Report:
    """Check a version, a flat row or a bare sentence, by the packaged rules or by a project's."""
    if profile not in ("paper", "strict"):
        raise InputError(f"Unknown profile '{profile}'. Use paper or strict.")
    rules = packaged_rules() if project is None else Project.open(project).rules
    if isinstance(version, str):
        version = Version(sentence=version)
    elif not isinstance(version, Version):
        version = flat.row_of(with_label_names(dict(version), list(rules.taxonomy.with_contrasts().emotions))).version
    return suite.validate(version, rules, profile)


@store_errors()
def ingest(project: Location, sources: Data, **settings: Any) -> Ingested:
    """Read posts into a project, which is made if there is none. `settings` are keys of its section `ingest`."""
    opened = Project.open(project, create=True, ingest=settings)
    with recording("ingest", settings), ExitStack() as stack:
        names = [
            str(source) if is_path(source) else str(stack.enter_context(as_file(source, "the posts")))
            for source in as_list(sources)
        ]
        result = ingesting.ingest(opened, names)
        ingesting.leave_samples_behind(opened)
    return result


@store_errors()
def build(
    project: Location, scenes: int | None = None, *, sources: Data = (), direct: bool = False, **settings: Any
) -> Summary:
    """Bring a project to `scenes` balanced scenes. `settings` override keys of chiaroscuro.yaml.

    Raises InputError for bad input, and Stopped if the run ends short, with its work kept.
    """
    with ExitStack() as stack:
        names = [
            absolute(source if is_path(source) else stack.enter_context(as_file(source, "the posts")))
            for source in as_list(sources)
        ]
        topics = absolute_topics(str(settings["topics"])) if settings.get("topics") else None
        options = settings | {"scenes": scenes, "sources": names or None, "topics": topics}
        with recording("build", options):
            return run_build(Path(project), options, direct)


@store_errors()
def status(project: Location, *, by: str | None = None) -> Overview:
    """Return the balance, the yield and what has been spent. `by` is "generator" or "prompt"."""
    return overview(Project.open(project), by)


@store_errors()
def scenes(project: Location) -> list[Scene]:
    """Return a project's accepted scenes, oldest first."""
    return list(stored_scenes.accepted(Project.open(project).store))


@store_errors()
def make_release(project: Location, *, direct: bool = False, **settings: Any) -> Released:
    """Write a release. `settings` are the command's options, or keys of the section `release` or of the whole file."""
    order = Order(**{name: settings.pop(name) for name in Order.model_fields if name in settings})
    section = {name: settings.pop(name) for name in Release.model_fields if name in settings}
    options = settings | {"release": settings.get("release", {}) | section}
    if order.dry_run:
        return run_release(Path(project), options, order, direct)
    with recording("release", options):
        return run_release(Path(project), options, order, direct)

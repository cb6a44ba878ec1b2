"""The public Python API. Each function calls the operation that its command calls."""

import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import datasets

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.evaluation.audit.auditing import Audited, run_audit
from chiaroscuro.evaluation.benchmark import running
from chiaroscuro.evaluation.benchmark.predicting import AnswerFunction
from chiaroscuro.evaluation.benchmark.predictions import files_in
from chiaroscuro.evaluation.benchmark.running import Evaluation, Scores
from chiaroscuro.evaluation.rows import chosen, rows_and_project
from chiaroscuro.flows.build import Summary
from chiaroscuro.flows.launch import run_build, run_release
from chiaroscuro.pipeline.config.sections import Release
from chiaroscuro.pipeline.files import flat
from chiaroscuro.pipeline.files.in_memory import as_file, is_dataset_dict, is_path, with_label_names
from chiaroscuro.pipeline.operations.export import export
from chiaroscuro.pipeline.operations.status import Overview, overview
from chiaroscuro.pipeline.project import CONFIG_NAME, Project, packaged_rules
from chiaroscuro.pipeline.sources import ingest as ingesting
from chiaroscuro.pipeline.sources.intake import Ingested
from chiaroscuro.pipeline.sources.origins import absolute
from chiaroscuro.pipeline.sources.topics import absolute_topics
from chiaroscuro.pipeline.store import scenes as stored_scenes
from chiaroscuro.pipeline.store.database import store_errors
from chiaroscuro.pipeline.store.runs import recording
from chiaroscuro.release.data_files import as_dataset
from chiaroscuro.release.result import Order, Released
from chiaroscuro.taxonomy.records import Agent, Scene, Version, Violation
from chiaroscuro.validators import suite
from chiaroscuro.validators.rules import Profile
from chiaroscuro.validators.suite import Report

__all__ = [
    "Agent",
    "Audited",
    "Evaluation",
    "Ingested",
    "InputError",
    "Overview",
    "Released",
    "Report",
    "Scene",
    "Scores",
    "Stopped",
    "Summary",
    "Version",
    "Violation",
    "audit",
    "build",
    "evaluate",
    "ingest",
    "make_release",
    "rows",
    "scenes",
    "score",
    "status",
    "validate",
]

Location = Path | str
# A project, a release, a file, a `datasets.Dataset`, a data frame or a list of dicts.
Data = Any
Tested = str | AnswerFunction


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
            for source in _listed(sources)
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
            for source in _listed(sources)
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
def rows(
    data: Data, *, split: str | None = None, key: Location | None = None, project: Location | None = None
) -> datasets.Dataset:
    """Return the flat rows, with labels as names. Hidden labels are None, unless `key` is given."""
    with _file_of(data, project) as (file, folder):
        stream, _ = rows_and_project(file, folder, _path(key))
        return as_dataset(chosen(list(stream), split))


@store_errors()
def audit(
    data: Data, *, key: Location | None = None, by: str | None = None, project: Location | None = None
) -> Audited:
    """Check a whole set for imbalance, confounds, shortcuts and repetition."""
    if _is_project(data):
        return run_audit(None, _path(data), _path(key), by)[0]
    with _file_of(data, project) as (file, folder):
        return run_audit(file, folder, _path(key), by)[0]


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


@store_errors()
def evaluate(
    data: Data,
    model: Tested | Sequence[Tested],
    *,
    split: str | None = None,
    key: Location | None = None,
    only: Location | None = None,
    limit: int | None = None,
    all_emotions: bool = False,
    skip_unparsed: bool = False,
    project: Location | None = None,
    out: Location | None = None,
    **settings: Any,
) -> Evaluation:
    """Ask models and score them. A model is a name, or a function from the question to a reply or to two emotions.

    A named model's replies go into the ledger of `project`, which is the current folder by default.
    """
    models = [model] if isinstance(model, str) or callable(model) else list(model)
    with _file_of(data, project) as (file, folder), recording("eval", settings):
        if any(isinstance(tested, str) for tested in models):
            opened = Project.open(folder or Path(), create=True, **settings)
        else:
            opened = Project.open_or_default(folder, **settings)
        part = running.Part(file, split, _path(key), str(only) if only else None, limit)
        destination = _path(out) or opened.folder / "predictions" / part.name
        return running.evaluate(opened, part, models, (), destination, all_emotions, skip_unparsed)


@store_errors()
def score(
    data: Data,
    predictions: Data | Mapping[str, Data],
    *,
    split: str | None = None,
    key: Location | None = None,
    only: Location | None = None,
    skip_unparsed: bool = False,
    errors: Location | None = None,
    project: Location | None = None,
) -> Scores:
    """Score predictions: a file or a folder of them, rows, or a dict of either by the system's name."""
    with _file_of(data, project) as (file, folder), ExitStack() as stack:
        files: Mapping[str, Path] | list[Path]
        if isinstance(predictions, Mapping):
            files = {name: stack.enter_context(as_file(given, name)) for name, given in predictions.items()}
        else:
            files = files_in([stack.enter_context(as_file(given, "predictions")) for given in _listed(predictions)])
        part = running.Part(file, split, _path(key), str(only) if only else None)
        return running.score(Project.open_or_default(folder), part, files, skip_unparsed, _path(errors))


def _path(location: Location | None) -> Path | None:
    return Path(location).expanduser() if location else None


def _is_project(data: Data) -> bool:
    return is_path(data) and Path(data, CONFIG_NAME).expanduser().is_file()


def _listed(given: Data) -> list[Data]:
    """Return a list of paths and tables, given one of them or several. A list of dicts is one table."""
    is_one = is_path(given) or is_dataset_dict(given) or hasattr(given, "features") or hasattr(given, "columns")
    if is_one or not isinstance(given, Iterable):
        return [given]
    several = list(given)
    return [several] if several and isinstance(several[0], Mapping) and not is_dataset_dict(several[0]) else several


@contextmanager
def _file_of(data: Data, project: Location | None) -> Iterator[tuple[Path, Path | None]]:
    """Yield a file with the data's rows, and the folder of the project whose settings apply, if one is known."""
    if _is_project(data):
        with tempfile.TemporaryDirectory() as scratch:
            export(Project.open(data), Path(scratch, "scenes.jsonl"))
            yield Path(scratch, "scenes.jsonl"), _path(project or data)
        return
    emotions = list(Project.open_or_default(project).taxonomy.with_contrasts().emotions) if not is_path(data) else []
    with as_file(data, "the rows", emotions) as file:
        yield file, _path(project)

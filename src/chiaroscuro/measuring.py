"""The public Python API for reading and measuring a set. It stands apart because its libraries are slow to load."""

import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any

import datasets

from chiaroscuro.api import Data, Location
from chiaroscuro.evaluation.audit.auditing import Audited, run_audit
from chiaroscuro.evaluation.benchmark import running
from chiaroscuro.evaluation.benchmark.predicting import AnswerFunction
from chiaroscuro.evaluation.benchmark.predictions import files_in
from chiaroscuro.evaluation.benchmark.running import Evaluation, Scores
from chiaroscuro.evaluation.rows import chosen, rows_and_project
from chiaroscuro.pipeline.files.in_memory import as_file, as_list, is_path
from chiaroscuro.pipeline.operations.export import export
from chiaroscuro.pipeline.project import CONFIG_NAME, Project
from chiaroscuro.pipeline.store.database import store_errors
from chiaroscuro.pipeline.store.runs import recording
from chiaroscuro.release.data_files import as_dataset

__all__ = ["Audited", "Evaluation", "Scores", "audit", "evaluate", "rows", "score"]

Tested = str | AnswerFunction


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
            files = files_in([stack.enter_context(as_file(given, "predictions")) for given in as_list(predictions)])
        part = running.Part(file, split, _path(key), str(only) if only else None)
        return running.score(Project.open_or_default(folder), part, files, skip_unparsed, _path(errors))


def _path(location: Location | None) -> Path | None:
    return Path(location).expanduser() if location else None


def _is_project(data: Data) -> bool:
    return is_path(data) and Path(data, CONFIG_NAME).expanduser().is_file()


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

"""The recipe of an expansion: take in answers, grow by a step, then review, release and publish as far as is due."""

from pathlib import Path

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.flows import build, releasing
from chiaroscuro.flows.hooks import tell, telling_of_stops
from chiaroscuro.flows.runner import Runner
from chiaroscuro.pipeline.calls.halt import CANCELLED, is_cancelled
from chiaroscuro.pipeline.operations.status import status
from chiaroscuro.pipeline.plan.balance import lacking
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ItemState
from chiaroscuro.pipeline.review.exporting import DEFAULT_FOLDER as REVIEW_FOLDER
from chiaroscuro.pipeline.review.exporting import export_all
from chiaroscuro.pipeline.review.returned import Collected, collect_sheets
from chiaroscuro.pipeline.sources import origins
from chiaroscuro.pipeline.sources.ingest import configured_sources
from chiaroscuro.pipeline.store import releases, remembered, review, tallies
from chiaroscuro.pipeline.support.console import console, notify, plural
from chiaroscuro.release.result import DEFAULT_FOLDER, Order, Published, Publishing, Released, ReleaseOutcome
from chiaroscuro.taxonomy.records import Record

# How long a run that nobody watches waits for an endpoint that is down.
UNATTENDED_PATIENCE = 600


class Expansion(Record):
    sheets: Collected
    build: build.Summary
    review_files: list[Path]
    released: Released | None
    published: Published | None


def final_target(project: Project) -> int:
    """Return the size at which growth ends, or raise InputError if the settings allow no expansion."""
    config = project.config
    if config.expand.publish and not config.release.repo:
        raise InputError("expand.publish is on, but there is nowhere to publish. Set release.repo in chiaroscuro.yaml.")
    if target := config.expand.target or config.scenes:
        return target
    raise InputError("How far should the set grow? Give --target N, or set expand.target in chiaroscuro.yaml.")


def expand(runner: Runner, project: Project) -> Expansion:
    if "patience_seconds" not in project.config.model_fields_set and not console.is_terminal:
        project = project.with_config(project.config.overridden({"patience_seconds": UNATTENDED_PATIENCE}))
    with telling_of_stops(project):
        with project.writing():
            sheets = collect_sheets(project, _places_for_sheets(project))
            summary = _grow(runner, project)
            notify(f"{summary.scenes:,} of {plural(summary.target, 'scene')}, {summary.new_scenes:,} of them new.")
            if is_cancelled():
                raise Stopped(CANCELLED)
            files = runner.run(export_all, project)
            _tell_of_waiting(project, list(files), sheets)
            released = _release_if_due(runner, project)
            published = _publish_if_due(runner, project)
        if summary.stopped:
            raise Stopped(summary.stopped)
    return Expansion(sheets=sheets, build=summary, review_files=list(files), released=released, published=published)


def _places_for_sheets(project: Project) -> list[Path]:
    """Return the files in the folder for review, and in the sources that are folders."""
    files = [path for path in (project.folder / REVIEW_FOLDER).rglob("*") if path.is_file()]
    for source in configured_sources(project):
        if Path(source).is_dir():
            files += origins.files_of(source, may_be_empty=True)
    return files


def _grow(runner: Runner, project: Project) -> build.Summary:
    """Build one step's worth of scenes beyond those that are there, whatever size an earlier run had aimed for."""
    current = status(project)
    target = final_target(project)
    if current.scenes >= target:
        return build.Summary(**dict(current))
    size = _size_within_step(project, min(target, current.scenes + project.config.expand.step))
    try:
        return build.build(runner, project.with_config(project.config.overridden({"scenes": size})))
    except build.BuildStopped as stop:
        return stop.summary


def _size_within_step(project: Project, size: int) -> int:
    """Lower the size until a balanced set of that size needs no more new scenes than one step allows."""
    # Part of a larger set is not balanced for a smaller one, and evening it out must fit in the step too.
    while True:
        excess = lacking(project, size) - project.config.expand.step
        if excess <= 0:
            return size
        size -= excess


def _tell_of_waiting(project: Project, files: list[Path], sheets: Collected) -> None:
    items = review.counts(project.store)
    waiting = items.get(ItemState.WAITING, 0) + items.get(ItemState.TIEBREAK, 0)
    disputed = items.get(ItemState.DISPUTED, 0)
    if waiting or disputed:
        text = f"Items that wait for annotators: {waiting:,}. For the adjudicator: {disputed:,}."
        if sheets.refused:
            text += f" Not taken in whole: {', '.join(path.name for path in sheets.refused)}."
        tell(project, "waiting", text, waiting=waiting, disputed=disputed, files=[file.resolve() for file in files])


def _release_if_due(runner: Runner, project: Project) -> Released | None:
    store = project.store
    every = project.config.expand.release_every
    labelled = tallies.ever_labelled(store, gold=project.config.release.labels == "gold")
    if not every or labelled - remembered.LABELLED_AT_RELEASE.get(store) < every:
        return None
    released = releasing.release(runner, project, Order(needs_change=True))
    if released.outcome == ReleaseOutcome.UNCHANGED:
        return None
    text = f"Released version {released.version} with {plural(released.scenes, 'scene')} in {released.folder}."
    notify(text)
    tell(project, "released", text, version=released.version, scenes=released.scenes, folder=released.folder.resolve())
    return released


def _publish_if_due(runner: Runner, project: Project) -> Published | None:
    """Publish the latest release if the settings ask for that and it is not sent yet, whichever run made it."""
    store = project.store
    settings = project.config.release
    if not project.config.expand.publish or not settings.repo:
        return None
    versions = releases.versions(store)
    if not versions:
        return None
    latest = versions[-1]
    if remembered.PUBLISHED.get(store) == latest:
        return None
    folder = project.folder / DEFAULT_FOLDER / latest
    if not folder.is_dir():
        return None  # It was made by hand, somewhere else.
    if latest in releases.retracted(store):
        return None
    if releases.taken_down_in(store, latest):
        notify(f"Version {latest} holds a scene that was taken down, so it is not sent. Make a `release --patch`.")
        return None
    published = releasing.publish(runner, Publishing(folder=folder, repo=settings.repo, public=settings.public))
    remembered.PUBLISHED.set(store, latest)
    notify(f"Published version {published.tag} at {published.url}.")
    return published

"""The recipe of an expansion: one step of growth, then review, release and publishing as far as they are due."""

from pathlib import Path

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.flows import build, releasing
from chiaroscuro.flows.hooks import tell, telling_of_stops
from chiaroscuro.flows.runner import Runner
from chiaroscuro.pipeline.calls.halt import CANCELLED, is_cancelled
from chiaroscuro.pipeline.operations.status import status
from chiaroscuro.pipeline.plan.balance import counted
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.review.exporting import export_review
from chiaroscuro.pipeline.store import releases, review, scenes
from chiaroscuro.pipeline.support.console import console, notify, plural
from chiaroscuro.release.result import DEFAULT_FOLDER, Order, Published, Publishing, Released
from chiaroscuro.taxonomy.records import Record

# How long a run that nobody watches waits for an endpoint that is down.
UNATTENDED_PATIENCE = 600


class Expansion(Record):
    build: build.Summary
    review_files: list[Path]
    released: Released | None
    published: Published | None


def final_target(project: Project) -> int:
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
            summary = _grow(runner, project)
            notify(f"{summary.scenes:,} of {plural(summary.target, 'scene')}, {summary.new_scenes:,} of them new.")
            if is_cancelled():
                raise Stopped(CANCELLED)
            files = runner.run(export_review, project)
            _tell_of_waiting(project, list(files))
            released = _release_if_due(runner, project)
            published = _publish_if_due(runner, project)
        if summary.stopped:
            raise Stopped(summary.stopped)
    return Expansion(build=summary, review_files=list(files), released=released, published=published)


def _grow(runner: Runner, project: Project) -> build.Summary:
    """A step starts from the scenes that are there, whatever size an earlier run had set out to reach."""
    now, final, step = status(project), final_target(project), project.config.expand.step
    if now.scenes >= final:
        return build.Summary(**dict(now))
    size, accepted = min(final, now.scenes + step), scenes.factors(project.store, project.taxonomy)
    # Part of a larger set is not balanced for a smaller one, and evening it out must fit in the step too.
    while (excess := size - len(counted(project, accepted, size)) - step) > 0:
        size -= excess
    try:
        return build.build(runner, project.with_config(project.config.overridden({"scenes": size})))
    except build.BuildStopped as stop:
        return stop.summary


def _tell_of_waiting(project: Project, files: list[Path]) -> None:
    items = review.counts(project.store)
    waiting, disputed = items.get("waiting", 0) + items.get("tiebreak", 0), items.get("disputed", 0)
    if waiting or disputed:
        text = f"Items that wait for annotators: {waiting:,}. For the adjudicator: {disputed:,}."
        tell(project, "waiting", text, waiting=waiting, disputed=disputed, files=[file.resolve() for file in files])


def _release_if_due(runner: Runner, project: Project) -> Released | None:
    store, every = project.store, project.config.expand.release_every
    labelled = scenes.ever_labelled(store, gold=project.config.release.labels == "gold")
    if not every or labelled - store.get(releases.LABELLED, 0) < every:
        return None
    released = releasing.release(runner, project, Order(needs_change=True))
    if released.outcome == "unchanged":
        return None
    notify(text := f"Released version {released.version} with {plural(released.scenes, 'scene')} in {released.folder}.")
    tell(project, "released", text, version=released.version, scenes=released.scenes, folder=released.folder.resolve())
    return released


def _publish_if_due(runner: Runner, project: Project) -> Published | None:
    """Also when an earlier run released and then failed to publish."""
    store, settings = project.store, project.config.release
    latest = releases.versions(store)[-1:]
    if not (project.config.expand.publish and settings.repo and latest) or store.get("published") == latest[0]:
        return None
    folder = project.folder / DEFAULT_FOLDER / latest[0]
    if not folder.is_dir() or latest[0] in releases.retracted(store):
        return None  # It was made by hand, somewhere else, or is withdrawn.
    if releases.taken_down_in(store, latest[0]):
        notify(f"Version {latest[0]} holds a scene that was taken down, so it is not sent. Make a `release --patch`.")
        return None
    published = releasing.publish(runner, Publishing(folder=folder, repo=settings.repo, public=settings.public))
    store.set("published", latest[0])
    notify(f"Published version {published.tag} at {published.url}.")
    return published

"""The recipe of an expansion: one step of growth, then review, release and publishing as far as they are due."""

from dataclasses import replace
from pathlib import Path

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.flows import build, releasing
from chiaroscuro.flows.runner import Runner
from chiaroscuro.pipeline.operations.status import status
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.review.exporting import export_review
from chiaroscuro.pipeline.store import releases, scenes
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.release.result import DEFAULT_FOLDER, Order, Published, Publishing, Released
from chiaroscuro.taxonomy.records import Record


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
    with project.writing():
        now = status(project)
        # A step starts from what is there, so runs that stop short do not pile their steps up.
        size = max(min(final_target(project), now.scenes + project.config.expand.step), project.store.get("target", 0))
        try:
            summary = build.build(runner, replace(project, config=project.config.overridden({"scenes": size})))
        except build.BuildStopped as stop:
            summary = stop.summary
        files = runner.run("review", lambda: export_review(project))
        notify(f"{summary.scenes:,} of {summary.target:,} scenes, {summary.new_scenes:,} of them new.")
        released = _release_if_due(runner, project)
        published = _publish_if_due(runner, project)
    if summary.stopped:
        raise Stopped(summary.stopped)
    return Expansion(build=summary, review_files=list(files), released=released, published=published)


def _release_if_due(runner: Runner, project: Project) -> Released | None:
    store, every = project.store, project.config.expand.release_every
    labelled = scenes.ever_labelled(store, gold=project.config.release.labels == "gold")
    if not every or labelled - store.get("labelled_at_release", 0) < every:
        return None
    released = releasing.release(runner, project, Order())
    store.set("labelled_at_release", labelled)
    notify(f"Released version {released.version} with {released.scenes:,} scenes in {released.folder}.")
    return released


def _publish_if_due(runner: Runner, project: Project) -> Published | None:
    """Also when an earlier run released and then failed to publish."""
    store, settings = project.store, project.config.release
    latest = releases.versions(store)[-1:]
    if not (project.config.expand.publish and settings.repo and latest) or store.get("published") == latest[0]:
        return None
    folder = project.folder / DEFAULT_FOLDER / latest[0]
    if not folder.is_dir():
        return None  # It was made by hand, somewhere else.
    published = releasing.publish(runner, Publishing(folder=folder, repo=settings.repo, public=settings.public))
    store.set("published", latest[0])
    notify(f"Published version {published.tag} at {published.url}.")
    return published

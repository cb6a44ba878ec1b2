"""The recipes as Prefect flows. Their parameters are plain values, from which Prefect's UI makes a form."""

import time
from pathlib import Path
from typing import Any, Literal

from prefect import flow
from prefect.runtime import flow_run

from chiaroscuro.flows import build, expand, releasing
from chiaroscuro.flows.tasks import FLOW, as_flow
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import remembered
from chiaroscuro.pipeline.support.console import notify
from chiaroscuro.release.result import Order, Published, Publishing, Released

Options = dict[str, Any] | None


@flow(name="chiaroscuro-build", **FLOW)
def build_flow(
    project: str,
    options: Options = None,
    scenes: int | None = None,
    model: str | None = None,
    sources: list[str] | None = None,
    max_cost: float | None = None,
    max_calls: int | None = None,
    topics: str | None = None,
) -> build.Summary:
    """Bring a project to a number of balanced scenes.

    Args:
        project: The project's folder.
        options: Any other keys of chiaroscuro.yaml, for this run.
        scenes: The size of the balanced set wanted.
        model: The model that writes.
        sources: Posts to read first.
        max_cost: The most that this run may spend, in dollars.
        max_calls: The most calls that this run may make.
        topics: A file with a topic on each line, or everyday.
    """
    options = _with(options, scenes=scenes, model=model, sources=sources, topics=topics)
    options = _with(options, max_cost=max_cost, max_calls=max_calls)
    with as_flow("build", options) as runner:
        return build.build(runner, Project.open(project, create=True, **options))


@flow(name="chiaroscuro-release", **FLOW)
def release_flow(
    project: str,
    out: str | None = None,
    version: str | None = None,
    variants: str | None = None,
    options: Options = None,
    patch: bool = False,
    hard: list[str] | None = None,
    size: int | None = None,
    labels: Literal["gold", "generation"] | None = None,
    hide_test_labels: bool | None = None,
    test_scenes: int | None = None,
) -> Released:
    """Write a balanced dataset folder.

    Args:
        project: The project's folder.
        out: A new folder. releases/VERSION by default.
        version: The next one by default.
        variants: A file from `probe variants`.
        options: Any other keys of chiaroscuro.yaml, for this run.
        patch: Change only what was edited, relabelled or dropped.
        hard: Files of predictions, for a config of hard scenes.
        size: The largest balanced set by default.
        labels: gold, or generation for unreviewed scenes.
        hide_test_labels: As in the last release by default.
        test_scenes: A balanced test split of this many scenes of your own.
    """
    order = {"out": out, "version": version, "variants": variants, "patch": patch, "hard": hard or ()}
    options = _with_section(
        options, "release", size=size, labels=labels, hide_test_labels=hide_test_labels, test_scenes=test_scenes
    )
    with as_flow("release", options) as runner:
        return releasing.release(runner, Project.open(project, **options), Order.model_validate(order))


@flow(name="chiaroscuro-publish", **FLOW)
def publish_flow(
    folder: str,
    repo: str,
    public: bool = False,
    dry_run: bool = False,
    allow_older: bool = False,
    project: str | None = None,
    open_history: bool = False,
    overwrite_card: bool = False,
) -> Published:
    """Send a release to the Hugging Face Hub.

    Args:
        folder: A folder that `release` made.
        repo: The dataset on the Hub, as OWNER/NAME.
        public: Let everyone see it.
        dry_run: Only check what would be sent.
        allow_older: Let it replace a higher version.
        project: The project that made the release, if the folder is not in its `releases`.
        open_history: Go public although older versions show labels that are now hidden.
        overwrite_card: Replace edits that were made to the card on the Hub.
    """
    order = Publishing(
        folder=Path(folder),
        repo=repo,
        public=public,
        dry_run=dry_run,
        allow_older=allow_older,
        open_history=open_history,
        overwrite_card=overwrite_card,
        project=Path(project) if project else None,
    )
    with as_flow("publish", dict(order)) as runner:
        return releasing.publish(runner, order)


@flow(name="chiaroscuro-expand", **FLOW)
def expand_flow(
    project: str,
    options: Options = None,
    step: int | None = None,
    target: int | None = None,
    model: str | None = None,
    max_cost: float | None = None,
    max_calls: int | None = None,
) -> expand.Expansion | None:
    """Ingest what is new, grow the set by a step, export review items, and release if that is due.

    Args:
        project: The project's folder.
        options: Any other keys of chiaroscuro.yaml, for this run.
        step: How many scenes this run adds.
        target: The size at which growth ends.
        model: The model that writes.
        max_cost: The most that this run may spend, in dollars.
        max_calls: The most calls that this run may make.
    """
    options = _with_section(options, "expand", step=step, target=target)
    options = _with(options, model=model, max_cost=max_cost, max_calls=max_calls)
    with as_flow("expand", options) as runner:
        opened = Project.open(project, **options)
        # After an outage Prefect starts every run that it missed. One of them is enough, and each would spend.
        if flow_run.scheduled_start_time.timestamp() < remembered.EXPANDED_AT.get(opened.store):
            notify("A later run has made up for this one, so it does nothing.")
            return None
        remembered.EXPANDED_AT.set(opened.store, time.time())
        return expand.expand(runner, opened)


def _with(options: Options, **given: object) -> dict[str, Any]:
    """Return the options, overridden by those of the given values that are not None."""
    overrides = {name: value for name, value in given.items() if value is not None}
    return (options or {}) | overrides


def _with_section(options: Options, section: str, **given: object) -> dict[str, Any]:
    """Return the options, with the given values that are not None set inside one section of the settings."""
    options = options or {}
    return options | {section: _with(options.get(section), **given)}

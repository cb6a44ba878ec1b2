"""Bring posts into a project."""

from collections.abc import Sequence
from pathlib import Path

from chiaroscuro.data import NARRATIVES
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.sources import origins
from chiaroscuro.pipeline.sources.artefacts import replace_in_posts
from chiaroscuro.pipeline.sources.intake import Ingested, Intake, Watcher
from chiaroscuro.pipeline.sources.reddit import Subreddit
from chiaroscuro.pipeline.sources.topics import adopt_topics
from chiaroscuro.pipeline.store import attempts, decisions, posts, remembered, runs
from chiaroscuro.pipeline.support.console import notify, plural, progress


def ingest(
    project: Project, sources: Sequence[str], *, skip_unchanged: bool = False, watcher: Watcher | None = None
) -> Ingested:
    """Store the usable posts of these sources.

    With `skip_unchanged`, a file that was read before with the same settings is not read again.
    """
    may_be_empty = skip_unchanged and not posts.uses_samples(project.store)
    files = {source: origins.files_of(source, may_be_empty) for source in sources if not origins.is_remote(source)}
    with project.writing():
        remembered.SOURCES_WERE_GIVEN.set(project.store, True)
        intake = Intake(project, sample=False, watcher=watcher)
        for source in sources:
            _tell_of_notes(source)
            if name := origins.subreddit_of(source):
                _take_subreddit(intake, Subreddit(name, project.store), source)
            elif source not in files:
                with progress(source, None) as update:
                    intake.take(origins.hub_dataset(source), source, update)
            elif files[source]:
                intake.take_files(source, files[source], skip_unchanged)
        return intake.finish()


def _tell_of_notes(source: str) -> None:
    for path in origins.notes_in(source):
        notify(f"Skipped {path}, which by its name holds notes. If it is a post, rename it or name it as a source.")
        runs.note("files of notes skipped")


def _take_subreddit(intake: Intake, subreddit: Subreddit, source: str) -> None:
    with progress(source, None) as update:
        intake.take(subreddit.new_posts(), source, update)
    subreddit.remember()
    if subreddit.gap:
        intake.warn(subreddit.gap)


def configured_sources(project: Project) -> list[str]:
    """Return the sources in the project's settings, with each path taken from the project's folder."""
    return [
        source if origins.is_remote(source) else str(project.path(Path(source))) for source in project.config.sources
    ]


def ensure_posts(project: Project) -> None:
    """Read the project's topics and sources. If it has neither, fall back on the packaged narratives."""
    adopt_topics(project)
    if project.config.sources:
        result = ingest(project, configured_sources(project), skip_unchanged=True)
        if result.read:
            notify(str(result))
        if posts.uses_samples(project.store):
            raise InputError(f"No usable post is in {', '.join(project.config.sources)}. Name another source.")
    elif not posts.uses_samples(project.store):
        replace_in_posts(project)
    elif remembered.SOURCES_WERE_GIVEN.get(project.store):
        raise InputError(
            "The sources that were ingested gave no usable post. `ingest FILE --dropped dropped.csv` shows why. Mend "
            "that, or write from topics with --topics everyday."
        )
    elif not posts.counts(project.store):
        notify("No source was given, so the scenes come from the packaged, model-written narratives.")
        Intake(project, sample=True).take_files("", [NARRATIVES], skip_unchanged=False)


def leave_samples_behind(project: Project) -> None:
    """Once a project has posts of its own, set aside the scenes from the packaged narratives. The two never mix."""
    store = project.store
    if posts.uses_samples(store) or remembered.OWN_SOURCES.get(store):
        return
    with project.writing(), store.transaction():
        for slot in attempts.open_slots(store):
            attempts.release_post(store, slot)
        count = decisions.leave_samples_behind(store)
    if count:
        notify(
            f"Set aside, since the project now has its own posts: {plural(count, 'scene')} from the packaged "
            "narratives."
        )

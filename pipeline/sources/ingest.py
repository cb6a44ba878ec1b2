"""Bring posts into a project, and account for every row."""

from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from chiaroscuro.data import NARRATIVES
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Broken, Entry, Parsed
from chiaroscuro.pipeline.plan.post_picker import cue_finder, refresh_cues
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import Post
from chiaroscuro.pipeline.sources import columns, origins
from chiaroscuro.pipeline.sources.reddit import Subreddit
from chiaroscuro.pipeline.sources.screening import Screen
from chiaroscuro.pipeline.store import attempts, decisions, posts, standing
from chiaroscuro.pipeline.store import bands as band_index
from chiaroscuro.pipeline.support.console import notify, progress
from chiaroscuro.pipeline.support.phrases import words_of
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.pipeline.support.similarity import bands
from chiaroscuro.taxonomy.records import Record

SAMPLE_ROWS = 200
POSTS_A_TRANSACTION = 2000
BROKEN_LISTED = 100


class Ingested(Record):
    read: int
    kept: int
    dropped: dict[str, int]
    # Where the first broken records are, and which files end early.
    broken: tuple[str, ...]
    truncated: tuple[str, ...]

    def __str__(self) -> str:
        reasons = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in self.dropped.items())
        return f"Read {self.read:,} rows and kept {self.kept:,} posts." + (f" Dropped: {reasons}." if reasons else "")


def ingest(project: Project, sources: Sequence[str], *, skip_unchanged: bool = False) -> Ingested:
    """With `skip_unchanged`, a file that was read before with the same settings is not read again."""
    files = {source: origins.files_of(source) for source in sources if not origins.is_remote(source)}
    with project.writing():
        intake = _Intake(project, sample=False)
        for source in sources:
            if name := origins.subreddit_of(source):
                subreddit = Subreddit(name, project.store)
                with progress(source, None) as update:
                    intake.take(subreddit.new_posts(), source, update)
                subreddit.remember()
            elif source not in files:
                with progress(source, None) as update:
                    intake.take(origins.hub_dataset(source), source, update)
            else:
                intake.take_files(source, files[source], skip_unchanged)
    return intake.result()


def configured_sources(project: Project) -> list[str]:
    return [
        source if origins.is_remote(source) else str(project.path(Path(source))) for source in project.config.sources
    ]


def ensure_posts(project: Project) -> None:
    """Read the project's sources. If it has none, fall back on the packaged narratives."""
    if project.config.sources:
        result = ingest(project, configured_sources(project), skip_unchanged=True)
        if result.read:
            notify(str(result))
        if posts.uses_samples(project.store):
            raise InputError(f"No usable post is in {', '.join(project.config.sources)}. Name another source.")
    elif posts.uses_samples(project.store) and not posts.counts(project.store):
        notify("No source was given, so the scenes come from the packaged, model-written narratives.")
        _Intake(project, sample=True).take_files("", [NARRATIVES], skip_unchanged=False)


def leave_samples_behind(project: Project) -> None:
    """Scenes from the packaged narratives never mix with those from a project's own posts."""
    store = project.store
    if posts.uses_samples(store) or store.get(standing.OWN_SOURCES):
        return
    with project.writing(), store.transaction():
        for slot in attempts.open_slots(store):
            attempts.release_post(store, slot)
        count = decisions.leave_samples_behind(store)
    if count:
        notify(f"The {count} scenes made from the packaged narratives are set aside and no longer count.")


class _Intake:
    def __init__(self, project: Project, sample: bool) -> None:
        self._store, self._settings, self._sample = project.store, project.config.ingest, sample
        if sample:
            self._settings = type(self._settings)()
        self._screen, self._cues = Screen(self._settings), cue_finder(project.taxonomy)
        refresh_cues(self._store, project.taxonomy)
        self._kept, self._dropped = 0, Counter[str]()
        self._broken: list[str] = []
        self._truncated: list[str] = []
        self._announced: set[columns.Columns] = set()

    def result(self) -> Ingested:
        return Ingested(
            read=self._read,
            kept=self._kept,
            dropped=dict(self._dropped.most_common()),
            broken=tuple(self._broken),
            truncated=tuple(self._truncated),
        )

    @property
    def _read(self) -> int:
        return self._kept + self._dropped.total()

    def take_files(self, source: str, files: list[Path], skip_unchanged: bool) -> None:
        many, done, usable = len(files) > 1 or Path(source).is_dir(), 0, 0
        with progress("Reading", sum(file.stat().st_size for file in files)) as update:
            for file in files:
                stat = file.stat()
                mark = (
                    f"read:{digest(str(file.resolve()), stat.st_size, stat.st_mtime_ns, self._settings.model_dump())}"
                )
                if not (skip_unchanged and file.is_file() and self._store.get(mark)):
                    items = reading.read(
                        file,
                        columns.USUAL_NAMES,
                        encoding=self._settings.encoding,
                        one_of_many=many,
                        on_progress=lambda position, done=done: update(done + position, self._tally()),  # type: ignore[misc]
                    )
                    before = self._read
                    try:
                        self.take(items, str(file), None)
                        if self._read == before:
                            raise InputError(f"{file}: there are no rows in this file. Name a file of posts.")
                    except InputError as error:
                        if not many:
                            raise
                        self._note_broken(str(error), "unreadable_file")
                        continue
                    self._store.set(mark, True)
                done, usable = done + stat.st_size, usable + 1
                update(done, self._tally())
        if not usable:
            raise InputError(f"{source}: none of these {len(files)} files could be read. {self._broken[-1]}")

    def take(self, items: Iterator[Parsed], name: str, update: Callable[[float, str], None] | None) -> None:
        sample = list(islice(items, SAMPLE_ROWS))
        entries = [item for item in sample if isinstance(item, Entry)]
        if not entries:
            for bad in (item for item in sample if isinstance(item, Broken)):
                raise InputError(f"{bad.place}: {bad.cause}, and no record could be read. Download or save it again.")
            return
        chosen = columns.choose(entries, name, self._settings.body_column, self._settings.title_column)
        if not self._sample:
            self._announce(name, chosen, entries)
        batch: list[Post] = []
        try:
            for count, item in enumerate(chain(sample, items), 1):
                if post := self._screened(item, chosen):
                    batch.append(post)
                if len(batch) >= POSTS_A_TRANSACTION:
                    full, batch = batch, []
                    self._store_all(full)
                if update and count % 100 == 0:
                    update(0, self._tally())
        finally:
            # What was read before a refusal or an interruption is kept.
            self._store_all(batch)

    def _screened(self, item: Parsed, chosen: columns.Columns) -> Post | None:
        if isinstance(item, Entry) and chosen.body not in item.fields and item.fields.get("kind") is None:
            item = Broken(item.place, f"the column '{chosen.body}' is missing")
        if isinstance(item, Broken):
            self._note_broken(f"{item.place}: {item.cause}", "broken")
            if item.truncated:
                self._truncated.append(f"{item.place}: {item.cause}")
                notify(f"WARNING: {self._truncated[-1]}. All after this point is MISSING. Download it again.")
            return None
        post = self._screen.post_or_reason(item, chosen)
        if isinstance(post, Post):
            return post
        self._dropped[post] += 1
        return None

    def _store_all(self, batch: list[Post]) -> None:
        with self._store.transaction():
            for post in batch:
                if reason := self._add(post):
                    self._dropped[reason] += 1
                else:
                    self._kept += 1

    def _add(self, post: Post) -> str | None:
        store = self._store
        if reason := posts.known_as(store, post, self._sample):
            return reason
        own = bands(words_of(post.body[: band_index.COMPARED_CHARACTERS]))
        if not self._sample and band_index.has_post_like(store, post, own):
            return "near_duplicate"
        number = posts.add(store, post, self._cues(post), self._sample)
        if not self._sample:
            band_index.add(store, "post_bands", number, own)
        return None

    def _announce(self, name: str, chosen: columns.Columns, entries: list[Entry]) -> None:
        if chosen not in self._announced:
            self._announced.add(chosen)
            notify(f"{name}: {chosen}.")
            subreddits = {str(entry.fields["subreddit"]) for entry in entries if entry.fields.get("subreddit")}
            if len(subreddits) > 1 and not self._settings.subreddits:
                notify(f"{name} mixes subreddits, and all are read. Choose with --subreddit.")
            elif self._settings.subreddits and not subreddits:
                notify(f"{name} has no 'subreddit' column, so all of it is read.")

    def _note_broken(self, message: str, reason: str) -> None:
        self._dropped[reason] += 1
        if len(self._broken) < BROKEN_LISTED:
            self._broken.append(message)
            if len(self._broken) <= 5:
                notify(f"Skipped {message}")

    def _tally(self) -> str:
        return f"{self._read:,} read, {self._kept:,} kept"

"""Take the rows of a source into the store, and account for every one."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from itertools import chain, islice
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.sections import Ingest
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Broken, Entry, Parsed
from chiaroscuro.pipeline.plan.post_picker import cue_finder, refresh_cues
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import EXCERPT_CHARACTERS
from chiaroscuro.pipeline.sources import artefacts, columns, origins, topics
from chiaroscuro.pipeline.sources.screening import MAX_BODY, MIN_BODY_WORDS, Screen, Screened
from chiaroscuro.pipeline.sources.withdrawing import Removals, possible_ids
from chiaroscuro.pipeline.store import bands as band_index
from chiaroscuro.pipeline.store import posts, remembered, runs
from chiaroscuro.pipeline.store.outside_files import known_files
from chiaroscuro.pipeline.support.console import notify, plural, progress
from chiaroscuro.pipeline.support.phrases import words_of
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.pipeline.support.similarity import bands
from chiaroscuro.taxonomy.records import Record

SAMPLE_ROWS = 200
POSTS_A_TRANSACTION = 2000
BROKEN_LISTED = 100
SHOWN = 5


class Ingested(Record):
    read: int
    kept: int
    dropped: dict[str, int]
    # Where the first broken records are, and which files end early.
    broken: tuple[str, ...]
    truncated: tuple[str, ...]
    # The columns that were taken as removal flags, each with the number of rows that it marked.
    removal_flags: dict[str, int] = {}
    # Stored posts that the source now marks as removed, each with the scenes that came from it.
    withdrawn: dict[str, list[str]] = {}
    warnings: tuple[str, ...] = ()
    # Backups and batch files, which may still hold the withdrawn posts.
    files: tuple[Path, ...] = ()

    def __str__(self) -> str:
        summary = f"Read {plural(self.read, 'row')} and kept {plural(self.kept, 'post')}."
        if self.dropped:
            reasons = ", ".join(f"{count:,} {reason.replace('_', ' ')}" for reason, count in self.dropped.items())
            summary += f" Dropped: {reasons}."
        lines = [summary]
        if self.withdrawn:
            lines.append(
                f"Withdrawn, since the source now marks them as removed: {plural(len(self.withdrawn), 'stored post')}."
            )
        for path in self.files:
            lines.append(f"They may still be in {path}")
        used_posts = [post_id for post_id, scene_ids in self.withdrawn.items() if scene_ids]
        if used_posts:
            scene_ids = chain.from_iterable(self.withdrawn.values())
            lines.append(
                f"These scenes came from them, and still count: {', '.join(scene_ids)}. "
                f"To take them down too: chiaroscuro drop {' '.join(used_posts)} --reason WHY"
            )
        return "\n".join(lines)


# Told of each row: its place, why it was left out if it was, and what cleaning made of it if it is a post.
Watcher = Callable[[str, str | None, Screened | None], None]


class Intake:
    """One ingest, over any number of sources. With `sample`, the posts are the packaged narratives."""

    def __init__(self, project: Project, sample: bool, watcher: Watcher | None = None) -> None:
        self._project = project
        self._store = project.store
        self._sample = sample
        self._watcher = watcher
        self._settings = Ingest() if sample else project.config.ingest
        self._screen = Screen(self._settings)
        self._cues = cue_finder(project.taxonomy)
        refresh_cues(self._store, project.taxonomy)
        self._erased = posts.erased(self._store)
        self._erased_texts = band_index.ErasedPosts(project.store)
        self._removals = Removals()
        self._kept = 0
        self._dropped = Counter[str]()
        self._warnings: list[str] = []
        self._broken: list[str] = []
        self._truncated: list[str] = []
        self._announced: set[columns.Columns] = set()
        self._first_stories: list[str] = []

    def finish(self) -> Ingested:
        """Withdraw the stored posts that the sources marked as removed, and return the account."""
        for warning in artefacts.warnings_about(self._first_stories, self._settings.replace):
            self.warn(warning)
        artefacts.replace_in_posts(self._project)
        flags = self._screen.flags
        if flags:
            marked = ", ".join(f"{name} ({plural(count, 'row')})" for name, count in flags.items())
            notify(f"Taken as flags of removed posts: {marked}.")
        withdrawn = self._removals.apply(self._project)
        for reason, count in self._dropped.most_common():
            runs.note(f"left out as {reason.replace('_', ' ')}", count)
        return Ingested(
            read=self._read,
            kept=self._kept,
            dropped=dict(self._dropped.most_common()),
            broken=tuple(self._broken),
            truncated=tuple(self._truncated),
            removal_flags=flags,
            withdrawn=withdrawn,
            files=tuple(known_files(self._store, self._project.folder)) if withdrawn else (),
            warnings=tuple(self._warnings),
        )

    def warn(self, text: str) -> None:
        if len(self._warnings) < BROKEN_LISTED:
            self._warnings.append(text)
            if len(self._warnings) <= SHOWN:
                notify(f"WARNING: {text}")

    @property
    def _read(self) -> int:
        return self._kept + self._dropped.total()

    def take_files(self, source: str, files: list[Path], skip_unchanged: bool) -> None:
        """Take a source's files. One that cannot be read is an error, unless it is one of many."""
        one_of_many = len(files) > 1 or Path(source).is_dir()
        bytes_done = 0
        usable_files = 0
        with progress("Reading", sum(file.stat().st_size for file in files)) as update:

            def show_progress(position: int) -> None:
                update(bytes_done + position, self._tally())

            for file in files:
                stat = file.stat()
                fingerprint = digest(str(file.resolve()), stat.st_size, stat.st_mtime_ns, self._settings.model_dump())
                is_skipped = (
                    skip_unchanged and file.is_file() and remembered.FILE_WAS_READ.get(self._store, fingerprint)
                )
                if not is_skipped:
                    try:
                        self._take_file(file, one_of_many, show_progress)
                    except InputError as error:
                        if not one_of_many:
                            raise
                        self._note_broken(str(file), str(error), "unreadable_file")
                        continue
                    remembered.FILE_WAS_READ.set(self._store, fingerprint, True)
                    runs.note(None if self._sample else "source files read")
                bytes_done += stat.st_size
                usable_files += 1
                show_progress(0)
        # In an inbox that a schedule reads, a bad file is reported, and the posts that the store has go on serving.
        if not usable_files and (not skip_unchanged or posts.uses_samples(self._store)):
            raise InputError(f"{source}: none of these {len(files)} files could be read. {self._broken[-1]}")

    def _take_file(self, file: Path, one_of_many: bool, on_progress: Callable[[int], None]) -> None:
        if self._settings.min_words >= MIN_BODY_WORDS and topics.looks_like_topics(file):
            self._count(str(file), "list_of_topics")
            self.warn(f"{file} looks like a list of topics, and not like posts. Give it to `build --topics FILE`.")
            return
        items = reading.read(
            file,
            columns.USUAL_NAMES,
            encoding=self._settings.encoding,
            one_of_many=one_of_many,
            on_progress=on_progress,
        )
        read_before = self._read
        self.take(items, str(file), None)
        if self._read == read_before:
            raise InputError(f"{file}: there are no rows in this file. Name a file of posts.")

    def take(self, items: Iterator[Parsed], name: str, update: Callable[[float, str], None] | None) -> None:
        """Take the records of one file, dataset or subreddit. Its first rows decide which columns are read."""
        read_before = self._read
        items = self._only_posts(items)
        first_rows = list(islice(items, SAMPLE_ROWS))
        entries = [item for item in first_rows if isinstance(item, Entry)]
        broken = [item for item in first_rows if isinstance(item, Broken)]
        if broken and not entries and self._read == read_before:
            raise InputError(
                f"{broken[0].place}: {broken[0].cause}, and no record could be read. Download or save it again."
            )
        chosen = columns.Columns((), None, None)
        if entries:
            chosen = columns.choose(entries, name, self._settings.body_column or (), self._settings.title_column)
            self._announce(name, chosen, entries)

        is_alone = len(first_rows) == 1 and not origins.is_remote(name)
        batch: list[Screened] = []
        try:
            for count, item in enumerate(chain(first_rows, items), 1):
                if row := self._screened(item, chosen, is_alone):
                    batch.append(row)
                if len(batch) >= POSTS_A_TRANSACTION:
                    # It is emptied first, so that a batch that fails is not tried again below.
                    full_batch = batch
                    batch = []
                    self._store_all(full_batch)
                if update and count % 100 == 0:
                    update(0, self._tally())
        finally:
            # What was read before a refusal or an interruption is kept.
            self._store_all(batch)

    def _only_posts(self, items: Iterable[Parsed]) -> Iterator[Parsed]:
        for item in items:
            reason = self._screen.not_a_post(item) if isinstance(item, Entry) else None
            if reason:
                self._count(item.place, reason)
            else:
                yield item

    def _screened(self, item: Parsed, chosen: columns.Columns, is_alone: bool) -> Screened | None:
        """Return the record as a clean post, or count it as left out and return None."""
        if isinstance(item, Entry) and item.fields.keys().isdisjoint(chosen.body) and item.fields.get("kind") is None:
            item = Broken(item.place, f"the column '{chosen.body[0]}' is missing")
        if isinstance(item, Broken):
            self._note_broken(item.place, f"{item.place}: {item.cause}", "broken")
            if item.truncated:
                self._truncated.append(f"{item.place}: {item.cause}")
                notify(f"WARNING: {self._truncated[-1]}. All after this point is MISSING. Download it again.")
            return None
        row = self._screen.screened(item, chosen, is_alone)
        if row.reason == "removed":
            self._removals.note(row)
        elif row.length > MAX_BODY or (is_alone and len(row.whole) > 2 * EXCERPT_CHARACTERS):
            self.warn(
                f"{row.place}: read as one post of {row.length:,} characters. A model gets only "
                f"{EXCERPT_CHARACTERS:,} of them, so most of it is left out. If it holds many posts, give each a row "
                "or a file of its own."
            )
        if row.reason:
            self._count(row.place, row.reason, row)
            return None
        return row

    def _store_all(self, batch: list[Screened]) -> None:
        with self._store.transaction():
            for row in batch:
                reason = self._add(row)
                self._count(row.place, reason, row)
                if not reason and len(self._first_stories) < SAMPLE_ROWS:
                    self._first_stories.append(row.post.body)

    def _add(self, row: Screened) -> str | None:
        """Store a post and return None, or return the reason why it is left out."""
        store = self._store
        post = row.post
        reason = posts.known_as(store, post, self._sample)
        if reason == "duplicate":
            # The store may know the post but lack its text, if it came from a backup.
            was_put_back = posts.put_back(store, post, self._cues)
            return None if was_put_back else reason
        if reason:
            return reason
        if self._erased:
            erased_ids = self._erased.keys() & possible_ids(row)
            if erased_ids:
                return self._erased[min(erased_ids)]
            if erased_id := self._erased_texts.like(post.body):
                return self._erased[erased_id]
        post_bands = bands(words_of(post.body[: band_index.COMPARED_CHARACTERS]))
        if not self._sample and band_index.has_post_like(store, post, post_bands):
            return "near_duplicate"
        number = posts.add(store, post, self._cues(post), self._sample)
        if not self._sample:
            band_index.add(store, "post_bands", number, post_bands)
        return None

    def _count(self, place: str, reason: str | None, row: Screened | None = None) -> None:
        if reason:
            self._dropped[reason] += 1
        else:
            self._kept += 1
        if self._watcher:
            self._watcher(place, reason, row)

    def _announce(self, name: str, chosen: columns.Columns, entries: list[Entry]) -> None:
        """Tell the user which columns are read, once for each choice."""
        if self._sample or chosen in self._announced:
            return
        self._announced.add(chosen)
        notify(f"{name}: {chosen}.")
        subreddits = {str(entry.fields["subreddit"]) for entry in entries if entry.fields.get("subreddit")}
        if len(subreddits) > 1 and not self._settings.subreddits:
            notify(f"{name} mixes subreddits, and all are read. Choose with --subreddit.")
        elif self._settings.subreddits and not subreddits:
            notify(f"{name} has no 'subreddit' column, so all of it is read.")

    def _note_broken(self, place: str, message: str, reason: str) -> None:
        self._count(place, reason)
        if len(self._broken) < BROKEN_LISTED:
            self._broken.append(message)
            if len(self._broken) <= SHOWN:
                notify(f"Skipped {message}")

    def _tally(self) -> str:
        return f"{self._read:,} read, {self._kept:,} kept"

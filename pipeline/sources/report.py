"""What an ingest left out and what it cut, for the user to read."""

import heapq
import json
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from chiaroscuro.pipeline.files.writing import write_table
from chiaroscuro.pipeline.sources.screening import Screened
from chiaroscuro.pipeline.store.posts import ERASED

DEEPEST = 10
_DROPPED = ("place", "reason", "id", "title", "text")


class Cut(NamedTuple):
    characters: int
    place: str
    title: str
    kept: str
    cut: str


class IngestTrace:
    def __init__(self, dropped: IO[str] | None, cuts: IO[str] | None) -> None:
        self._dropped, self._cuts = dropped, cuts
        self.cut_posts, self.deepest = 0, list[Cut]()

    def watch(self, place: str, reason: str | None, row: Screened | None) -> None:
        if reason and self._dropped:
            # What its author withdrew is not copied anywhere.
            texts = (row.post.title, row.whole) if row and reason not in ERASED.values() else (None, None)
            line = dict(zip(_DROPPED, (place, reason, row and row.post.external_id, *texts), strict=True))
            print(json.dumps(line), file=self._dropped)
        if row and reason in (None, "duplicate") and (story := row.post.body) != row.whole:
            kept = set(story.split("\n"))
            lost = row.whole.removeprefix(story).strip() if row.whole.startswith(story) else None
            lost = lost or "\n".join(line for line in row.whole.split("\n") if line not in kept)
            cut = Cut(len(row.whole) - len(story), place, row.post.title, story, lost)
            self.cut_posts, self.deepest = self.cut_posts + 1, heapq.nlargest(DEEPEST, [*self.deepest, cut])
            if self._cuts:
                print(json.dumps(cut._asdict()), file=self._cuts)


@contextmanager
def reporting(dropped: Path | None, cuts: Path | None) -> Iterator[IngestTrace]:
    """The rows wait on disk, since a dump can drop millions."""
    with tempfile.TemporaryFile("w+") as dropped_rows, tempfile.TemporaryFile("w+") as cut_rows:
        yield IngestTrace(dropped_rows if dropped else None, cut_rows if cuts else None)
        for path, columns, rows in ((dropped, _DROPPED, dropped_rows), (cuts, Cut._fields, cut_rows)):
            if path:
                rows.seek(0)
                write_table(path, columns, map(json.loads, rows))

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
    """Watches an ingest, and writes each dropped row and each cut as a line of JSON."""

    def __init__(self, dropped: IO[str] | None, cuts: IO[str] | None) -> None:
        self._dropped = dropped
        self._cuts = cuts
        self.cut_posts = 0
        self.deepest: list[Cut] = []

    def watch(self, place: str, reason: str | None, row: Screened | None) -> None:
        if reason and self._dropped:
            print(json.dumps(_dropped_line(place, reason, row)), file=self._dropped)
        if row and reason in (None, "duplicate") and row.post.body != row.whole:
            self._note_cut(place, row)

    def _note_cut(self, place: str, row: Screened) -> None:
        story = row.post.body
        cut = Cut(len(row.whole) - len(story), place, row.post.title, story, _text_cut(row.whole, story))
        self.cut_posts += 1
        self.deepest = heapq.nlargest(DEEPEST, [*self.deepest, cut])
        if self._cuts:
            print(json.dumps(cut._asdict()), file=self._cuts)


def _dropped_line(place: str, reason: str, row: Screened | None) -> dict[str, str | None]:
    line = {"place": place, "reason": reason, "id": None, "title": None, "text": None}
    if row:
        line["id"] = row.post.external_id
        # What its author withdrew is not copied anywhere.
        if reason not in ERASED.values():
            line["title"] = row.post.title
            line["text"] = row.whole
    return line


def _text_cut(whole: str, story: str) -> str:
    """Return what followed the story or, if something was cut from inside it, the lines that differ."""
    if whole.startswith(story):
        ending = whole.removeprefix(story).strip()
        if ending:
            return ending
    kept_lines = set(story.split("\n"))
    return "\n".join(line for line in whole.split("\n") if line not in kept_lines)


@contextmanager
def reporting(dropped: Path | None, cuts: Path | None) -> Iterator[IngestTrace]:
    """Give a trace for an ingest, and afterwards write its dropped rows and its cuts to the files that are named."""
    # The rows wait on disk, since a dump can drop millions.
    with tempfile.TemporaryFile("w+") as dropped_rows, tempfile.TemporaryFile("w+") as cut_rows:
        yield IngestTrace(dropped_rows if dropped else None, cut_rows if cuts else None)
        if dropped:
            dropped_rows.seek(0)
            write_table(dropped, _DROPPED, map(json.loads, dropped_rows))
        if cuts:
            cut_rows.seek(0)
            write_table(cuts, Cut._fields, map(json.loads, cut_rows))

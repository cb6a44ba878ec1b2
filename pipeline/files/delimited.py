"""Rows of cells from CSV and TSV, with any usual separator."""

import csv
import io
import re
from collections import Counter, deque
from collections.abc import Container, Iterator
from itertools import islice
from typing import IO, NamedTuple

from chiaroscuro.pipeline.files.entries import MAX_RECORD, Broken, too_large
from chiaroscuro.pipeline.files.grids import HEADER_WITHIN, Cells, known_names

SEPARATORS = ("\t", ",", ";", "|")
_DECLARED = re.compile(r'"?sep=(.)"?\n', re.IGNORECASE)


class Separation(NamedTuple):
    """How well a separator splits a text into a table."""

    # How many usual column names it finds in the header.
    names: int
    # The share of rows that have the usual number of cells, if that is more than one.
    regularity: float
    separator: str
    width: int


def sniff(start: str, known: Container[str]) -> Separation:
    """Find the separator that shows a header, or else the one that gives the most regular table."""
    declared = _DECLARED.match(start)
    if declared:
        return _try_separator(declared[1], start, known)
    trials = [_try_separator(separator, start, known) for separator in SEPARATORS]
    best = max(trials, key=lambda trial: (trial.names, round(trial.regularity, 1)))
    if best.names or best.regularity >= 0.5:
        return best
    # In a single column, commas are part of the text.
    return _try_separator("\t", start, known)


def _try_separator(separator: str, start: str, known: Container[str]) -> Separation:
    sample = list(islice(rows(io.StringIO(start), "", separator, 0), 2 * HEADER_WITHIN))
    good_rows = [row.cells for row in sample if isinstance(row, Cells) and any(row.cells)]
    if not good_rows:
        return Separation(names=0, regularity=0, separator=separator, width=1)
    broken_rows = [row for row in sample if isinstance(row, Broken)]
    usual_width, usual_rows = Counter(map(len, good_rows)).most_common(1)[0]
    regularity = usual_rows / (len(good_rows) + len(broken_rows)) if usual_width > 1 else 0

    header = max(good_rows[:HEADER_WITHIN], key=lambda cells: known_names(cells, known))
    names = known_names(header, known)
    if names:
        return Separation(names, regularity, separator, len(header))
    # Separators in prose have a space after them. Those between cells seldom do.
    if separator != "\t" and start.count(f"{separator} ") == start.count(separator):
        regularity = 0
    return Separation(names, regularity, separator, usual_width)


class _Lines:
    """Lines for the CSV reader, with those of the current record kept so that they can be read again."""

    def __init__(self, text: IO[str], name: str) -> None:
        self._text = text
        self._name = name
        self.put_back: deque[str] = deque()
        self.current: list[str] = []
        self.first_number = 1
        self._size = 0

    def __iter__(self) -> Iterator[str]:
        return self

    def __next__(self) -> str:
        line = self.put_back.popleft() if self.put_back else self._text.readline(MAX_RECORD + 1)
        if not line:
            raise StopIteration
        self._size += len(line)
        if self._size > MAX_RECORD:
            raise too_large(f"{self._name}, line {self.first_number}")
        self.current.append(line)
        return line.replace("\x00", "").replace("\x1a", "")

    def advance(self, used: int) -> None:
        """End the current record after `used` lines, and put the rest back."""
        self.put_back.extendleft(reversed(self.current[used:]))
        self.first_number += used
        self.current = []
        self._size = 0


def rows(text: IO[str], name: str, separator: str, width: int) -> Iterator[Cells | Broken]:
    """Yield each row's cells. `width` is the number of cells to expect, or 0 if that is not known."""
    csv.field_size_limit(MAX_RECORD + 1)
    lines = _Lines(text, name)
    reader = csv.reader(lines, delimiter=separator, strict=True, skipinitialspace=True)
    while True:
        place = f"{name}, line {lines.first_number}"
        try:
            cells = next(reader)
        except StopIteration:
            return
        except csv.Error:
            # A stray quote must not swallow the rows after it, so only its own line is given up.
            line = lines.current[0].rstrip("\n")
            lines.advance(1)
            yield _despite_quotes(place, line, separator, width)
            continue
        declares_separator = lines.first_number == 1 and _DECLARED.match(lines.current[0])
        if not declares_separator:
            yield Cells(place, cells)
        lines.advance(len(lines.current))


def _despite_quotes(place: str, line: str, separator: str, width: int) -> Cells | Broken:
    """Read a line that the strict reader refused, if it still gives the right number of cells."""
    if separator == "\t":
        cells = line.split("\t")
        quotes_close = True
    else:
        cells = next(csv.reader([line], delimiter=separator, escapechar="\\", skipinitialspace=True))
        quotes_close = line.replace('\\"', "").count('"') % 2 == 0
    has_right_width = len(cells) == width or (not width and len(cells) > 1)
    if quotes_close and has_right_width:
        return Cells(place, cells)
    return Broken(place, "a quote is not closed, or not doubled inside quoted text")

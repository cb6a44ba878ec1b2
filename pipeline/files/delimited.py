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
    names: int
    # The share of rows that have the usual number of cells, if that is more than one.
    regularity: float
    separator: str
    width: int


def sniff(start: str, known: Container[str]) -> Separation:
    """The separator that shows a header, or else the one that gives the most regular table."""

    def trial(separator: str) -> Separation:
        read = list(islice(rows(io.StringIO(start), "", separator, 0), 2 * HEADER_WITHIN))
        good = [row.cells for row in read if isinstance(row, Cells) and any(row.cells)]
        width, times = (Counter(map(len, good)).most_common(1) or [(1, 0)])[0]
        header = max(good[:HEADER_WITHIN], key=lambda cells: known_names(cells, known), default=())
        names = known_names(header, known)
        regularity = times / max(len(good) + sum(isinstance(row, Broken) for row in read), 1) if width > 1 else 0
        # Separators in prose have a space after them. Those between cells seldom do.
        if separator != "\t" and not names and start.count(f"{separator} ") == start.count(separator):
            regularity = 0
        return Separation(names, regularity, separator, len(header) if names else width)

    declared = _DECLARED.match(start)
    best = max(map(trial, declared[1] if declared else SEPARATORS), key=lambda d: (d.names, round(d.regularity, 1)))
    # In a single column, commas are part of the text.
    return best if best.names or best.regularity >= 0.5 or declared else trial("\t")


class _Lines:
    """Lines for the CSV reader, with those of the current record kept so that they can be read again."""

    def __init__(self, text: IO[str], name: str) -> None:
        self._text, self._name = text, name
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
        self.put_back.extendleft(reversed(self.current[used:]))
        self.first_number += used
        self.current, self._size = [], 0


def rows(text: IO[str], name: str, separator: str, width: int) -> Iterator[Cells | Broken]:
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
        if not (lines.first_number == 1 and _DECLARED.match(lines.current[0])):
            yield Cells(place, cells)
        lines.advance(len(lines.current))


def _despite_quotes(place: str, line: str, separator: str, width: int) -> Cells | Broken:
    if separator == "\t":
        cells = line.split("\t")
    else:
        cells = next(csv.reader([line], delimiter=separator, escapechar="\\", skipinitialspace=True))
    closed = separator == "\t" or line.replace('\\"', "").count('"') % 2 == 0
    if closed and (len(cells) == width or (not width and len(cells) > 1)):
        return Cells(place, cells)
    return Broken(place, "a quote is not closed, or not doubled inside quoted text")

"""Records from rows of cells, as in CSV files and spreadsheets: find the header, if there is one."""

from collections import Counter
from collections.abc import Container, Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import Any, NamedTuple

from chiaroscuro.pipeline.files.entries import Broken, Entry, Parsed, as_text, column_name

HEADER_WITHIN = 30
LONGEST_NAME = 60


class Cells(NamedTuple):
    place: str
    cells: Sequence[Any]


def known_names(cells: Sequence[Any], known: Container[str]) -> int:
    """How many usual column names a row holds. A row with prose in it is no header."""
    texts = [as_text(cell) for cell in cells]
    if any(len(text) > 2 * LONGEST_NAME for text in texts):
        return 0
    return sum(column_name(text) in known for text in texts)


def filled(cells: Sequence[Any]) -> int:
    return sum(bool(as_text(cell)) for cell in cells)


def records(rows: Iterable[Cells | Broken], known: Container[str]) -> Iterator[Parsed]:
    """Without a header the columns are named 1, 2, 3 and so on."""
    remaining = (row for row in rows if isinstance(row, Broken) or any(map(as_text, row.cells)))
    first = list(islice(remaining, HEADER_WITHIN))
    start, header = _find_header([row.cells if isinstance(row, Cells) else () for row in first], known)
    names = _distinct([column_name(as_text(cell)) or str(i) for i, cell in enumerate(header, 1)])
    for row in chain(first[start:], remaining):
        if isinstance(row, Broken):
            yield row
        elif any(map(as_text, row.cells[len(names) :])):
            yield Broken(
                row.place, f"{len(row.cells)} cells where {len(names)} are expected; quote text with separators"
            )
        elif list(row.cells) != list(header):
            yield Entry(row.place, dict(zip(names, row.cells, strict=False)))


def _find_header(rows: list[Sequence[Any]], known: Container[str]) -> tuple[int, Sequence[Any]]:
    """Where the data starts, and the header."""
    if not rows:
        return 0, ()
    best = max(range(len(rows)), key=lambda i: (known_names(rows[i], known), -i))
    if known_names(rows[best], known):
        return best + 1, rows[best]
    width = Counter(len(row) for row in reversed(rows)).most_common(1)[0][0]
    usual = Counter(map(filled, reversed(rows))).most_common(1)[0][0]
    # A title above the table fills one short cell.
    start = next((i for i, row in enumerate(rows) if usual < 2 or filled(row) > 1 or _longest(row) > 200), 0)
    later = rows[start + 1 :]
    placeholder = any(as_text(cell).startswith("[") or as_text(cell).isdigit() for cell in rows[start])
    if later and not placeholder and _longest(rows[start]) <= 30 and max(map(_longest, later)) > LONGEST_NAME:
        return start + 1, rows[start]
    return start, [""] * width


def _longest(cells: Sequence[Any]) -> int:
    return max((len(as_text(cell)) for cell in cells), default=0)


def _distinct(names: list[str]) -> list[str]:
    """A repeated name gets a number in front, so that neither column hides the other."""
    return [f"{i + 1}_{name}" if name in names[:i] else name for i, name in enumerate(names)]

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
    """Count the usual column names in a row. A row with prose in it is no header, and counts none."""
    texts = [as_text(cell) for cell in cells]
    if any(len(text) > 2 * LONGEST_NAME for text in texts):
        return 0
    return sum(1 for text in texts if column_name(text) in known)


def _count_filled(cells: Sequence[Any]) -> int:
    return sum(1 for cell in cells if as_text(cell))


def records(rows: Iterable[Cells | Broken], known: Container[str]) -> Iterator[Parsed]:
    """Yield a record for each row of data. Without a header the columns are named 1, 2, 3 and so on."""
    remaining = (row for row in rows if isinstance(row, Broken) or any(map(as_text, row.cells)))
    top_rows = list(islice(remaining, HEADER_WITHIN))
    start, header = _find_header([row.cells if isinstance(row, Cells) else () for row in top_rows], known)
    names = _column_names(header)
    for row in chain(top_rows[start:], remaining):
        if isinstance(row, Broken):
            yield row
        elif any(map(as_text, row.cells[len(names) :])):
            yield Broken(
                row.place, f"{len(row.cells)} cells where {len(names)} are expected; quote text with separators"
            )
        elif list(row.cells) != list(header):  # Files that were joined repeat their header.
            yield Entry(row.place, dict(zip(names, row.cells, strict=False)))


def _find_header(rows: list[Sequence[Any]], known: Container[str]) -> tuple[int, Sequence[Any]]:
    """Return the index of the first row of data, and the header, whose cells are blank if the table has none."""
    if not rows:
        return 0, ()
    scores = [known_names(row, known) for row in rows]
    if max(scores) > 0:
        best = scores.index(max(scores))
        return best + 1, rows[best]
    start = _table_start(rows)
    if _looks_like_header(rows[start], rows[start + 1 :]):
        return start + 1, rows[start]
    usual_width = _commonest([len(row) for row in rows])
    return start, [""] * usual_width


def _table_start(rows: list[Sequence[Any]]) -> int:
    """Return the index of the first row that is not a title. A title above the table fills one short cell."""
    usually_filled = _commonest([_count_filled(row) for row in rows])
    if usually_filled < 2:
        return 0
    for index, row in enumerate(rows):
        if _count_filled(row) > 1 or _longest(row) > 200:
            return index
    return 0


def _looks_like_header(row: Sequence[Any], later_rows: list[Sequence[Any]]) -> bool:
    """Tell whether a row is short words above prose, and neither a number nor a placeholder such as [removed]."""
    if not later_rows:
        return False
    if any(text.startswith("[") or text.isdigit() for text in map(as_text, row)):
        return False
    return _longest(row) <= 30 and max(map(_longest, later_rows)) > LONGEST_NAME


def _commonest(values: list[int]) -> int:
    """Return the most frequent value. In a tie the later one wins, since titles come first."""
    value, _ = Counter(reversed(values)).most_common(1)[0]
    return value


def _longest(cells: Sequence[Any]) -> int:
    return max((len(as_text(cell)) for cell in cells), default=0)


def _column_names(header: Sequence[Any]) -> list[str]:
    """Name each column. A repeated name gets its number in front, so that neither column hides the other."""
    names = []
    seen = set()
    for number, cell in enumerate(header, 1):
        name = column_name(as_text(cell)) or str(number)
        names.append(f"{number}_{name}" if name in seen else name)
        seen.add(name)
    return names

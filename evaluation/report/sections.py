"""The parts of a report, apart from how they are shown."""

import math
import re
from collections.abc import Sequence

from chiaroscuro.taxonomy.records import Record

Cell = str | int | float | None


class Table(Record):
    header: Sequence[str]
    rows: Sequence[Sequence[Cell]]

    def texts(self) -> list[list[str]]:
        return [[_text(cell) for cell in row] for row in self.rows]

    def is_text(self, column: int) -> bool:
        """Say whether a column holds words, and so is set flush left. The first always does."""
        if column == 0:
            return True
        cells = (row[column] for row in self.rows)
        return any(isinstance(cell, str) and cell[:1].isalpha() for cell in cells)

    def as_markdown(self) -> str:
        header, *rows = (list(map(plain_markdown, row)) for row in (self.header, *self.texts()))
        alignments = ["---" if self.is_text(column) else "---:" for column in range(len(header))]
        lines = [header, alignments, *rows]
        return "\n".join(f"| {' | '.join(line)} |" for line in lines)


class Bars(Record):
    labels: Sequence[str]
    series: dict[str, Sequence[float]]
    axis: str
    # A dashed line, such as chance.
    reference: float | None = None
    intervals: Sequence[tuple[float, float]] | None = None


class Heatmap(Record):
    rows: Sequence[str]
    columns: Sequence[str]
    values: Sequence[Sequence[float]]
    row_axis: str = ""
    column_axis: str = ""


class Section(Record):
    title: str
    text: str = ""
    # Remarks that each stand alone.
    points: Sequence[str] = ()
    table: Table | None = None
    plot: Bars | Heatmap | None = None

    @property
    def slug(self) -> str:
        """The title as a file's name or a LaTeX label."""
        return re.sub(r"[^a-z0-9]+", "-", self.title.lower()).strip("-")

    def as_markdown(self) -> str:
        heading = f"### {plain_markdown(self.title)}" if self.title else ""
        table = self.table.as_markdown() if self.table else ""
        return "\n\n".join(filter(None, (heading, plain_markdown(self.text), table)))


def plain_markdown(text: str) -> str:
    """Escape a text so that Markdown shows it as it is, on one line."""
    escaped = re.sub(r"([\\`*\[\]<>|#~$&]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))
    # These mean something only at the start of a line: a list's mark or number, a rule, or an underline.
    return re.sub(r"^(\d*)([.)](?= |$)|(?<!\d)[-+=](?=[-+= ]|$))", r"\1\\\2", escaped)


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _text(cell: Cell) -> str:
    if cell is None:
        return "–"
    if isinstance(cell, float):
        return "–" if math.isnan(cell) else f"{cell:.2f}"
    if isinstance(cell, int):
        return f"{cell:,}"
    return cell

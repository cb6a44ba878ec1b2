"""The parts of a report, apart from how they are shown."""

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
        return not column or any(isinstance(cell := row[column], str) and cell[:1].isalpha() for row in self.rows)

    def as_markdown(self) -> str:
        lines = [[*map(plain_markdown, row)] for row in (self.header, *self.texts())]
        lines.insert(1, ["---" if self.is_text(column) else "---:" for column in range(len(self.header))])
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

    def as_markdown(self) -> str:
        heading = self.title and f"### {plain_markdown(self.title)}"
        table = self.table.as_markdown() if self.table else ""
        return "\n\n".join(filter(None, (heading, plain_markdown(self.text), table)))


def plain_markdown(text: str) -> str:
    """Text that Markdown shows as it is."""
    return re.sub(r"([\\`*\[\]<>|]|(?<!\w)_|_(?!\w))", r"\\\1", " ".join(text.split()))


def p_value(p: float) -> str:
    return "p < 0.001" if p < 0.001 else f"p = {p:.3f}"


def _text(cell: Cell) -> str:
    if isinstance(cell, float):
        return "–" if cell != cell else f"{cell:.2f}"
    return "–" if cell is None else f"{cell:,}" if isinstance(cell, int) else cell

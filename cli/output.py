"""Print results. Text from posts and models is never read as markup."""

import json
import shlex
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from pydantic_core import to_jsonable_python
from rich import box
from rich.console import Console
from rich.table import Table as Grid
from rich.text import Text

from chiaroscuro.evaluation.report.sections import Cell, Section, Table
from chiaroscuro.pipeline.support.console import dollars, plural, printable

if TYPE_CHECKING:
    from chiaroscuro.evaluation.asking import Respondent
    from chiaroscuro.pipeline.calls.budget import Budget

LONGEST_ID = 40
out = Console(markup=False, highlight=False, emoji=False)


def say(text: str | Text = "", style: str | None = None) -> None:
    out.print(printable(text) if isinstance(text, str) else text, style=style, soft_wrap=True)


def emit(result: Any) -> None:
    print(json.dumps(to_jsonable_python(result, inf_nan_mode="null")))


def table(header: Sequence[str], rows: Iterable[Sequence[Cell]]) -> None:
    content = Table(header=header, rows=list(rows))
    grid = Grid(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for index, name in enumerate(header):
        # The first column names the row, and an id is of no use in pieces.
        longest_word = max((len(word) for row in content.texts() for word in row[index].split()), default=0)
        grid.add_column(
            Text(printable(name)),
            justify="left" if content.is_text(index) else "right",
            overflow="fold",
            min_width=min(longest_word, LONGEST_ID) if index == 0 else None,
        )
    for row in content.texts():
        grid.add_row(*(Text(printable(cell)) for cell in row))
    # Cells must not be cut to fit the 80 columns that a pipe pretends to have.
    console = out if out.is_terminal else Console(width=200)
    console.print(grid)


def print_section(section: Section) -> None:
    say(f"\n{section.title}", "bold")
    if section.text:
        say(section.text)
    if section.table:
        table(section.table.header, section.table.rows)


def write_for_a_paper(
    latex: Path | None, tables: Sequence[Section], plots: Path | None = None, figures: Sequence[Section] = ()
) -> None:
    """Write what --latex and --plots ask for."""
    from chiaroscuro.evaluation.report.latex import as_latex
    from chiaroscuro.evaluation.report.page import write_plots
    from chiaroscuro.pipeline.files.writing import write_text

    if latex:
        write_text(latex, as_latex(tables))
    if plots:
        write_plots(plots, figures)


def listing(counts: Mapping[str, int], most: int | None = None) -> str:
    return ", ".join(f"{name} {count:,}" for name, count in list(counts.items())[:most]) or "none"


def spending(respondents: Sequence["Respondent"]) -> str:
    """Return a sentence on what the respondents spent from the budget that they share, or nothing without any."""
    return spent(respondents[0].budget) if respondents else ""


def spent(budget: "Budget") -> str:
    cost = dollars(None if budget.unpriced else budget.cost)
    return f"This run: {plural(budget.calls, 'call')}, {budget.tokens:,} tokens, cost {cost}."


def next_command(words: str, folder: Path) -> None:
    command = f"chiaroscuro {words}"
    if folder != Path():
        command += f" -p {shlex.quote(str(folder))}"
    say(f"Next: {command}", "bold")

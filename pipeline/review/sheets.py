"""Spreadsheets for annotators and for the adjudicator."""

from collections import defaultdict
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Broken, Entry, as_text
from chiaroscuro.pipeline.files.writing import add_rows, atomic, unguarded, workbook_of, write_table
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR
from chiaroscuro.pipeline.review.blind import BlindItem, unanswered
from chiaroscuro.pipeline.store import review
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import NEUTRAL, VALENCES


class ColumnsToFill(NamedTuple):
    """The names of the columns that people fill in."""

    label_a: str
    label_b: str
    # It is filled in instead of the labels, to skip or drop the item.
    way_out: str

    @property
    def labels(self) -> tuple[str, str]:
        return self.label_a, self.label_b


ANSWER_COLUMNS = ColumnsToFill("emotion_a", "emotion_b", "skip")
RULING_COLUMNS = ColumnsToFill("gold_a", "gold_b", "drop")
HEADER_NAMES = frozenset({"id", "sentence", *ANSWER_COLUMNS, *RULING_COLUMNS})
CELLS_A_DROP_DOWN = 500
_COLUMN_WIDTHS = {"sentence": 60, "options_a": 24, "options_b": 24}
_USUAL_WIDTH = 16
_INSTRUCTIONS = (
    "Each row is one sentence about two people. Pick the emotion that each most likely feels.",
    "Go by the situation alone, and do not discuss rows with other annotators.",
    "If a sentence is unclear, or no option fits, write why under 'skip'.",
    "You may sort rows, add columns and stop at any point. Leave the id and the sentence as they are.",
)
_RULING_INSTRUCTIONS = (
    "The annotators did not agree on these rows. Their answers stand side by side.",
    "Fill in gold_a and gold_b, or write why the scene should go under 'drop'.",
)


def columns_to_fill(person: str) -> ColumnsToFill:
    return RULING_COLUMNS if person == ADJUDICATOR else ANSWER_COLUMNS


def cells_of(entry: Entry) -> dict[str, str]:
    """Return the text of each cell in a row of a returned sheet, by its column."""
    return {column: unguarded(as_text(value)) for column, value in entry.fields.items()}


def write_sheet(project: Project, person: str, folder: Path, suffix: str) -> tuple[Path, int] | None:
    """Write what this person has yet to answer, if anything. Returns the file and its number of items."""
    items = unanswered(project, person)
    if not items:
        return None
    if person == ADJUDICATOR:
        rows = [_ruling_row(project, item) for item in items]
    else:
        rows = [_answer_row(item, person) for item in items]
    columns = _in_order(rows)
    path = _free_path(folder, person or "adjudication", suffix)
    if suffix == ".xlsx":
        with atomic(path) as partial:
            _workbook(project, columns, rows, items, person).save(partial)
    else:
        write_table(path, columns, rows)
    return path, len(rows)


def _answer_row(item: BlindItem, annotator: str) -> dict[str, str]:
    row = {"id": item.id, "sentence": item.sentence}
    for side, person in zip("ab", item.people, strict=True):
        row[f"person_{side}"] = person.role
        row[f"options_{side}"] = " / ".join(person.options)
        row[f"emotion_{side}"] = ""
    return row | {"skip": "", "note": "", "annotator": annotator}


def _ruling_row(project: Project, item: BlindItem) -> dict[str, str]:
    answers = sorted(review.latest(project.store, item.id).items())
    nobody_skipped = all(answer.labels for _, answer in answers)
    row = {"id": item.id, "sentence": item.sentence}
    for index, side in enumerate("ab"):
        row[f"person_{side}"] = item.people[index].role
        labels_given = set()
        for name, answer in answers:
            label = answer.labels[index] if answer.labels else "(skipped)"
            row[f"{side} by {name}"] = label
            labels_given.add(label)
        # Only what is undisputed is filled in, and never both, so an untouched row is no ruling.
        is_undisputed = nobody_skipped and len(labels_given) == 1
        row[f"gold_{side}"] = labels_given.pop() if is_undisputed else ""
    notes = "; ".join(f"{name}: {answer.note}" for name, answer in answers if answer.note)
    return row | {"drop": "", "note": "", "annotators_notes": notes}


def _in_order(rows: Sequence[dict[str, str]]) -> list[str]:
    """List all the rows' columns. Items have different annotators, and each new column goes beside its neighbour."""
    columns: list[str] = []
    for row in rows:
        position = 0
        for column in row:
            if column not in columns:
                columns.insert(position, column)
            position = columns.index(column) + 1
    return columns


def _free_path(folder: Path, name: str, suffix: str) -> Path:
    """Return a path for a new sheet, numbered if need be. A sheet that someone has written in is never overwritten."""
    path = folder / f"{name}{suffix}"
    number = 1
    while path.exists() and not is_untouched(path):
        number += 1
        path = folder / f"{name}-{number}{suffix}"
    return path


def is_untouched(path: Path) -> bool:
    try:
        for row in reading.read(path, HEADER_NAMES):
            if isinstance(row, Broken):
                return False
            filled = {column for column, cell in row.fields.items() if as_text(cell)}
            if filled & {*ANSWER_COLUMNS, "drop", "note"} or filled >= {"gold_a", "gold_b"}:
                return False
    except InputError:
        return False
    return True


def _workbook(
    project: Project, columns: list[str], rows: Sequence[dict[str, str]], items: Sequence[BlindItem], person: str
) -> Any:
    book = workbook_of(columns, rows)
    sheet = book.worksheets[0]
    sheet.title = "Items"
    sheet.freeze_panes = "C2"
    option_ranges = _add_instructions(book, project.taxonomy, person, items)
    label_columns = [columns.index(column) + 1 for column in columns_to_fill(person).labels]
    _add_drop_downs(sheet, label_columns, items, option_ranges)
    _style_columns(sheet, columns)
    return book


def _add_instructions(
    book: Any, taxonomy: Taxonomy, person: str, items: Sequence[BlindItem]
) -> dict[tuple[str, ...], str]:
    """Add a sheet of instructions and emotions. Returns each list of options with the range of cells that holds it."""
    instructions = _RULING_INSTRUCTIONS if person == ADJUDICATOR else _INSTRUCTIONS
    lines: list[list[str]] = [[line] for line in instructions]
    option_ranges = {}
    lists = {f"The {valence} emotions": taxonomy.names(valence) for valence in VALENCES}
    if any(NEUTRAL in shown.options for item in items for shown in item.people):
        taxonomy = taxonomy.with_contrasts()
        lists = {"The emotions": list(taxonomy.emotions)}
    for title, names in lists.items():
        lines += [[], [title, "Choose it when"]]
        first_row = len(lines) + 1
        lines += [[name, taxonomy.emotions[name].trigger] for name in names]
        option_ranges[tuple(names)] = f"Instructions!$A${first_row}:$A${len(lines)}"
    sheet = book.create_sheet("Instructions")
    add_rows(sheet, lines)
    sheet.column_dimensions["A"].width = 26
    sheet.column_dimensions["B"].width = 70
    return option_ranges


def _add_drop_downs(
    sheet: Any, label_columns: list[int], items: Sequence[BlindItem], option_ranges: dict[tuple[str, ...], str]
) -> None:
    """Colour each cell that takes a label, and give it a drop-down of that person's options."""
    from openpyxl.styles import PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    fill = PatternFill("solid", fgColor="FFF8DC")
    cells_by_range = defaultdict(list)
    for row_number, item in enumerate(items, 2):
        for column, person in zip(label_columns, item.people, strict=True):
            cell = sheet.cell(row_number, column)
            cell.fill = fill
            # An item from before an emotion was added offers fewer than the list has, and `import` holds it to those.
            option_range = next(cells for names, cells in option_ranges.items() if set(person.options) <= set(names))
            cells_by_range[option_range].append(cell.coordinate)
    # A drop-down gets its cells all at once, since openpyxl searches the earlier ones for each that is added.
    for option_range, coordinates in cells_by_range.items():
        for start in range(0, len(coordinates), CELLS_A_DROP_DOWN):
            cells = " ".join(coordinates[start : start + CELLS_A_DROP_DOWN])
            sheet.add_data_validation(
                DataValidation(type="list", formula1=option_range, allow_blank=True, showErrorMessage=True, sqref=cells)
            )


def _style_columns(sheet: Any, columns: list[str]) -> None:
    from openpyxl.styles import Alignment, Font

    wrapped = Alignment(wrap_text=True, vertical="top")
    for name, cells in zip(columns, sheet.iter_cols(), strict=True):
        header = cells[0]
        header.font = Font(bold=True)
        sheet.column_dimensions[header.column_letter].width = _COLUMN_WIDTHS.get(name, _USUAL_WIDTH)
        for cell in cells:
            cell.alignment = wrapped

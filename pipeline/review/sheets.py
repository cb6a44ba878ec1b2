"""Spreadsheets for annotators and for the adjudicator."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import count
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import reading
from chiaroscuro.pipeline.files.entries import Broken, as_text
from chiaroscuro.pipeline.files.writing import add_rows, atomic, workbook_of, write_table
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import ADJUDICATOR
from chiaroscuro.pipeline.review.blind import BlindItem, unanswered
from chiaroscuro.pipeline.store import review
from chiaroscuro.taxonomy.records import VALENCES

# The columns that people fill in: the two labels, and the way out.
ANSWER_COLUMNS = ("emotion_a", "emotion_b", "skip")
RULING_COLUMNS = ("gold_a", "gold_b", "drop")
HEADER_NAMES = frozenset({"id", "sentence", *ANSWER_COLUMNS, *RULING_COLUMNS})
CELLS_A_DROP_DOWN = 500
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


def write_sheet(project: Project, person: str, folder: Path, suffix: str) -> tuple[Path, int] | None:
    """Write what this person has yet to answer, if anything."""
    items = unanswered(project, person)
    if not items:
        return None
    rows = [_ruling_row(project, item) if person == ADJUDICATOR else _answer_row(item, person) for item in items]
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
        row |= {f"person_{side}": person.role, f"options_{side}": " / ".join(person.options), f"emotion_{side}": ""}
    return row | {"skip": "", "note": "", "annotator": annotator}


def _ruling_row(project: Project, item: BlindItem) -> dict[str, str]:
    answers = sorted(review.latest(project.store, item.id).items())
    row = {"id": item.id, "sentence": item.sentence}
    for index, (side, person) in enumerate(zip("ab", item.people, strict=True)):
        given = {name: answer.labels[index] if answer.labels else "(skipped)" for name, answer in answers}
        agreed = set(given.values()) - {"(skipped)"}
        row |= {f"person_{side}": person.role} | {f"{side} by {name}": label for name, label in given.items()}
        # Only what is undisputed is filled in, and never both, so an untouched row is no ruling.
        undisputed = len(agreed) == 1 and all(answer.labels for _, answer in answers)
        row[f"gold_{side}"] = agreed.pop() if undisputed else ""
    notes = "; ".join(f"{name}: {answer.note}" for name, answer in answers if answer.note)
    return row | {"drop": "", "note": "", "annotators_notes": notes}


def _in_order(rows: Sequence[dict[str, str]]) -> list[str]:
    """All the rows' columns. Items have different annotators, and each new column goes beside its neighbour."""
    columns: list[str] = []
    for row in rows:
        position = 0
        for column in row:
            if column not in columns:
                columns.insert(position, column)
            position = columns.index(column) + 1
    return columns


def _free_path(folder: Path, name: str, suffix: str) -> Path:
    """A sheet that someone has written in is never overwritten."""
    paths = (folder / f"{name}{f'-{number}' if number > 1 else ''}{suffix}" for number in count(1))
    return next(path for path in paths if not path.exists() or _is_untouched(path))


def _is_untouched(path: Path) -> bool:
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
    from openpyxl.styles import Alignment, Font, PatternFill
    from openpyxl.worksheet.datavalidation import DataValidation

    taxonomy, book = project.taxonomy, workbook_of(columns, rows)
    sheet, guide = book.worksheets[0], book.create_sheet("Instructions")
    sheet.title, sheet.freeze_panes = "Items", "C2"
    lines: list[list[str]] = [[line] for line in (_RULING_INSTRUCTIONS if person == ADJUDICATOR else _INSTRUCTIONS)]
    lists, offering = {}, defaultdict(list)
    fill, wrapped = PatternFill("solid", fgColor="FFF8DC"), Alignment(wrap_text=True, vertical="top")
    for valence in VALENCES:
        names = taxonomy.names(valence)
        lines += [[], [f"The {valence} emotions", "Choose it when"]]
        lists[tuple(names)] = f"Instructions!$A${len(lines) + 1}:$A${len(lines) + len(names)}"
        lines += [[name, taxonomy.emotions[name].trigger] for name in names]
    add_rows(guide, lines)
    guide.column_dimensions["A"].width, guide.column_dimensions["B"].width = 26, 70
    label_columns = (RULING_COLUMNS if person == ADJUDICATOR else ANSWER_COLUMNS)[:2]
    for number, item in enumerate(items, 2):
        for column, who in zip(label_columns, item.people, strict=True):
            cell = sheet.cell(number, columns.index(column) + 1)
            cell.fill = fill
            offering[lists[tuple(who.options)]].append(cell.coordinate)
    # A drop-down gets its cells all at once, since openpyxl searches the earlier ones for each that is added.
    for options, places in offering.items():
        for start in range(0, len(places), CELLS_A_DROP_DOWN):
            own = " ".join(places[start : start + CELLS_A_DROP_DOWN])
            sheet.add_data_validation(
                DataValidation(type="list", formula1=options, allow_blank=True, showErrorMessage=True, sqref=own)
            )
    for name, cells in zip(columns, sheet.iter_cols(), strict=True):
        sheet.column_dimensions[cells[0].column_letter].width = {"sentence": 60, "options_a": 24, "options_b": 24}.get(
            name, 16
        )
        cells[0].font = Font(bold=True)
        for cell in cells:
            cell.alignment = wrapped
    return book

"""Write tables whole or not at all, with text that stays text in a spreadsheet."""

import csv
import json
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError

FORMATS = (".jsonl", ".json", ".csv", ".tsv", ".xlsx", ".parquet")
_FORMULA = re.compile(r"'*\s*[=+\-@]")
Table = Iterable[Mapping[str, Any]]


@contextmanager
def atomic(path: Path) -> Iterator[Path]:
    """A temporary path that takes the place of `path` if all goes well."""
    path.parent.mkdir(parents=True, exist_ok=True)
    if path.exists() and not path.is_file():
        raise InputError(f"{path}: a folder or a device, not a file. Name a file to write.")
    partial = path.with_name(f".{path.name}.partial")
    partial.unlink(missing_ok=True)  # A killed run may have left one.
    try:
        yield partial
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def file_name(text: str) -> str:
    """A model's name, say, as a name that is safe in any folder."""
    return re.sub(r"[^\w.-]+", "-", text).strip(".-")[:120]


def write_text(path: Path, text: str) -> None:
    with atomic(path) as partial:
        partial.write_text(text, encoding="utf-8", newline="\n")


def format_of(path: Path) -> str:
    if path.suffix.lower() not in FORMATS:
        raise InputError(f"{path}: cannot tell the format from this name. End it in one of {', '.join(FORMATS)}.")
    return path.suffix.lower()


def write_table(path: Path, columns: Sequence[str], rows: Table) -> int:
    """Write in the format that the file's ending names, and return the number of rows."""
    suffix, count = format_of(path), 0

    def counted() -> Iterator[dict[str, Any]]:
        nonlocal count
        for row in rows:
            count += 1
            yield {column: row.get(column) for column in columns}

    with atomic(path) as partial:
        if suffix == ".parquet":
            import pyarrow.parquet

            pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(counted())), partial)
        elif suffix == ".xlsx":
            workbook_of(columns, counted()).save(partial)
        elif suffix in (".csv", ".tsv"):
            # With the byte-order mark, Excel shows accented names rightly.
            with partial.open("w", encoding="utf-8-sig", newline="") as file:
                writer = csv.writer(file, delimiter="\t" if suffix == ".tsv" else ",")
                writer.writerow(map(_guarded, columns))
                writer.writerows(map(_guarded, row.values()) for row in counted())
        else:
            with partial.open("w", encoding="utf-8", newline="\n") as file:
                if suffix == ".json":
                    file.write(json.dumps(list(counted()), ensure_ascii=False, indent=1) + "\n")
                else:
                    file.writelines(json.dumps(row, ensure_ascii=False) + "\n" for row in counted())
    return count


def workbook_of(columns: Sequence[str], rows: Table) -> Any:
    import openpyxl

    workbook = openpyxl.Workbook()
    add_rows(workbook.worksheets[0], [columns, *([row.get(column) for column in columns] for row in rows)])
    return workbook


def add_rows(sheet: Any, rows: Iterable[Sequence[Any]]) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    for number, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, str):
                sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub("", value)).data_type = "s"
            else:
                sheet.cell(number, column, value)


def _guarded(value: Any) -> Any:
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unguarded(text: str) -> str:
    """Undo the apostrophe that kept a CSV cell from running as a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text

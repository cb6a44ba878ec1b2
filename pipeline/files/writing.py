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
    """Give a temporary path to write to, which takes the place of `path` if all goes well."""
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
    """Turn any text, such as a model's name, into a file name that is safe in any folder."""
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
    suffix = format_of(path)
    count = 0

    def counted() -> Iterator[dict[str, Any]]:
        nonlocal count
        for row in rows:
            count += 1
            yield {column: row.get(column) for column in columns}

    with atomic(path) as partial:
        if suffix == ".parquet":
            _write_parquet(partial, counted())
        elif suffix == ".xlsx":
            workbook_of(columns, counted()).save(partial)
        elif suffix == ".csv":
            _write_delimited(partial, columns, counted(), ",")
        elif suffix == ".tsv":
            _write_delimited(partial, columns, counted(), "\t")
        elif suffix == ".json":
            _write_json(partial, counted())
        else:
            _write_json_lines(partial, counted())
    return count


def _write_parquet(path: Path, rows: Table) -> None:
    import pyarrow.parquet

    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(list(rows)), path)


def _write_delimited(path: Path, columns: Sequence[str], rows: Table, separator: str) -> None:
    # With the byte-order mark, Excel shows accented names rightly.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        writer = csv.writer(file, delimiter=separator)
        writer.writerow(map(_guarded, columns))
        for row in rows:
            writer.writerow(map(_guarded, row.values()))


def _write_json(path: Path, rows: Table) -> None:
    text = json.dumps(list(rows), ensure_ascii=False, indent=1)
    path.write_text(text + "\n", encoding="utf-8", newline="\n")


def _write_json_lines(path: Path, rows: Table) -> None:
    with path.open("w", encoding="utf-8", newline="\n") as file:
        for row in rows:
            file.write(json.dumps(row, ensure_ascii=False) + "\n")


def workbook_of(columns: Sequence[str], rows: Table) -> Any:
    import openpyxl

    lines: list[Sequence[Any]] = [columns]
    for row in rows:
        lines.append([row.get(column) for column in columns])
    workbook = openpyxl.Workbook()
    add_rows(workbook.worksheets[0], lines)
    return workbook


def add_rows(sheet: Any, rows: Iterable[Sequence[Any]]) -> None:
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    for number, values in enumerate(rows, 1):
        for column, value in enumerate(values, 1):
            if isinstance(value, str):
                cell = sheet.cell(number, column, ILLEGAL_CHARACTERS_RE.sub("", value))
                cell.data_type = "s"  # Otherwise text that begins with = would be a formula.
            else:
                sheet.cell(number, column, value)


def _guarded(value: Any) -> Any:
    """Put an apostrophe before text that a spreadsheet would run as a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def unguarded(text: str) -> str:
    """Undo the apostrophe that kept a CSV cell from running as a formula."""
    return text[1:] if text.startswith("'") and _FORMULA.match(text) else text

"""Records from Parquet and XLSX."""

import json
import warnings
import zipfile
from collections.abc import Container, Iterator
from itertools import chain, islice
from pathlib import Path
from typing import IO, Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import grids
from chiaroscuro.pipeline.files.entries import Parsed, entry

MAX_UNPACKED_WORKBOOK = 1_000_000_000
# Empty cells at the end of a row are not stored, but a short row must not look broken.
_PADDED_WIDTH = 64


def parquet(file: IO[bytes], name: str) -> Iterator[Parsed]:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(file)
        class_names = _class_names(table.schema_arrow.metadata)
        rows = chain.from_iterable(batch.to_pylist() for batch in table.iter_batches(batch_size=500))
        for number, row in enumerate(rows, 1):
            labels = {column: names.get(row[column]) for column, names in class_names.items() if column in row}
            yield entry(f"{name}, row {number}", row | labels)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name}: a damaged or incomplete Parquet file. Download it again.") from error


def class_names_in(path: Path, column: str) -> list[str]:
    import pyarrow.parquet

    return list(_class_names(pyarrow.parquet.read_schema(path).metadata).get(column, {}).values())


def _class_names(metadata: dict[bytes, bytes] | None) -> dict[str, dict[int, str]]:
    """Return each class-label column's names by number, which `datasets` stores beside the schema."""
    try:
        features = json.loads((metadata or {})[b"huggingface"])["info"]["features"]
        return {
            column: dict(enumerate(feature["names"]))
            for column, feature in features.items()
            if isinstance(feature, dict) and feature.get("_type") == "ClassLabel"
        }
    except (LookupError, TypeError, ValueError, AttributeError):
        return {}


def workbook(file: IO[bytes], name: str, known: Container[str]) -> Iterator[Parsed]:
    """Yield the records of those sheets of an XLSX file that hold its data."""
    import openpyxl

    try:
        _require_workbook(file, name)
        with warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        chosen = _sheets_with_data(sheets, name, known)
        for sheet in chosen:
            place = f"{name}, sheet '{sheet.title}'" if len(chosen) > 1 else name
            yield from grids.records(_rows(sheet, place), known)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"{name}: a damaged or incomplete XLSX or zip file. Save or download it again.") from error


def _require_workbook(file: IO[bytes], name: str) -> None:
    members = zipfile.ZipFile(file).infolist()
    if not any(member.filename == "xl/workbook.xml" for member in members):
        raise InputError(f"{name}: a zip archive that is no XLSX workbook. Unpack it, or save it as XLSX or CSV.")
    if sum(member.file_size for member in members) > MAX_UNPACKED_WORKBOOK:
        raise InputError(f"{name}: unpacks to over {MAX_UNPACKED_WORKBOOK:,} bytes, the limit. Save it as CSV.")


def _sheets_with_data(sheets: list[Any], name: str, known: Container[str]) -> list[Any]:
    """Return every sheet with as good a header as the best, or the fullest sheet if none has a header."""
    header_scores = []
    sizes = []
    for sheet in sheets:
        top_rows = [row.cells for row in islice(_rows(sheet, name), grids.HEADER_WITHIN)]
        header_scores.append(max((grids.known_names(cells, known) for cells in top_rows), default=0))
        sizes.append(len(str(top_rows)))
    best_score = max(header_scores)
    if best_score == 0:
        return [sheets[sizes.index(max(sizes))]]
    return [sheet for sheet, score in zip(sheets, header_scores, strict=True) if score == best_score]


def _rows(sheet: Any, name: str) -> Iterator[grids.Cells]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some writers state the wrong size.
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        texts = [unescape(cell).replace("\r\n", "\n") if isinstance(cell, str) else cell for cell in cells]
        padding = [None] * (_PADDED_WIDTH - len(texts))
        yield grids.Cells(f"{name}, row {number}", texts + padding)

"""Records from Parquet and XLSX."""

import json
import warnings
import zipfile
from collections.abc import Container, Iterator
from itertools import islice
from typing import IO, Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import grids
from chiaroscuro.pipeline.files.entries import Parsed, entry

MAX_UNPACKED_WORKBOOK = 1_000_000_000


def parquet(file: IO[bytes], name: str) -> Iterator[Parsed]:
    import pyarrow
    import pyarrow.parquet

    try:
        table = pyarrow.parquet.ParquetFile(file)
        classes, batches = _class_names(table.schema_arrow.metadata), table.iter_batches(batch_size=500)
        for number, row in enumerate((row for batch in batches for row in batch.to_pylist()), 1):
            named = {column: names.get(row[column]) for column, names in classes.items() if column in row}
            yield entry(f"{name}, row {number}", row | named)
    except (pyarrow.ArrowException, OSError) as error:
        raise InputError(f"{name}: a damaged or incomplete Parquet file. Download it again.") from error


def _class_names(metadata: dict[bytes, bytes] | None) -> dict[str, dict[int, str]]:
    """`datasets` stores a class label as a number, and its names beside the schema."""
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
    """Every sheet with as good a header as the best, or the largest sheet if none has one."""
    import openpyxl

    try:
        members = zipfile.ZipFile(file).infolist()
        if not any(member.filename == "xl/workbook.xml" for member in members):
            raise InputError(f"{name}: a zip archive that is no XLSX workbook. Unpack it, or save it as XLSX or CSV.")
        if sum(member.file_size for member in members) > MAX_UNPACKED_WORKBOOK:
            raise InputError(f"{name}: unpacks to over {MAX_UNPACKED_WORKBOOK:,} bytes, the limit. Save it as CSV.")
        with warnings.catch_warnings(action="ignore"):
            sheets = openpyxl.load_workbook(file, read_only=True, data_only=True).worksheets
        tops = [[row.cells for row in islice(_rows(sheet, name), grids.HEADER_WITHIN)] for sheet in sheets]
        scores = [max((grids.known_names(cells, known) for cells in top), default=0) for top in tops]
        chosen = [sheet for sheet, score in zip(sheets, scores, strict=True) if score and score == max(scores)]
        for sheet in chosen or [max(zip(sheets, tops, strict=True), key=lambda pair: len(str(pair[1])))[0]]:
            yield from grids.records(_rows(sheet, f"{name}, sheet '{sheet.title}'" if len(chosen) > 1 else name), known)
    except (zipfile.BadZipFile, KeyError, ValueError, SyntaxError) as error:
        raise InputError(f"{name}: a damaged or incomplete XLSX or zip file. Save or download it again.") from error


def _rows(sheet: Any, name: str) -> Iterator[grids.Cells]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # Some writers state the wrong size.
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        texts = [unescape(cell).replace("\r\n", "\n") if isinstance(cell, str) else cell for cell in cells]
        # Empty cells at the end of a row are not stored, but a short row must not look broken.
        yield grids.Cells(f"{name}, row {number}", texts + [None] * (64 - len(texts)))

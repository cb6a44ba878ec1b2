"""The one reader: a file of any known format, recognised by its content, as a stream of records."""

import io
import re
import shutil
import statistics
import tempfile
from collections.abc import Callable, Container, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, Any

from chiaroscuro.decoding import HEAD_BYTES, decoding
from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files import binary, delimited, grids, json_records, streams
from chiaroscuro.pipeline.files.entries import MAX_RECORD, Broken, Entry, Parsed, too_large

_PARQUET_START = b"PAR1"
_ZIP_START = b"PK\x03\x04"
# Web archives write the date and the address above the JSON.
_LEADING_REMARKS = re.compile(r"\A(?:[ \t]*//.*\n|\n)*")
_PROSE_SUFFIXES = {".txt", ".md", ".text", ""}


def read(
    path: Path,
    known: Container[str],
    *,
    encoding: str | None = None,
    one_of_many: bool = False,
    on_progress: Callable[[int], None] | None = None,
) -> Iterator[Parsed]:
    """Yield a file's records, and a `Broken` for each that cannot be read.

    `known` holds the usual column names, which is how a header is told from a title or from data.
    `on_progress` is told now and then how many bytes have been read.
    """
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    with file, decoding(str(path)):
        archive = streams.unpack(file, file.peek(8)[:8])
        stream: io.BufferedReader[Any] = io.BufferedReader(archive, 2**18) if archive else file
        head = stream.read(HEAD_BYTES)
        if head.startswith((_PARQUET_START, _ZIP_START)):
            items = _binary(stream, head, str(path), known)
        else:
            start, text = streams.as_text_stream(stream, head, str(path), encoding)
            items = _text(start, text, path, known, one_of_many)
        # The last record is held back, because in a damaged archive it may be only part of one.
        last: Parsed | None = None
        for count, item in enumerate(items, 1):
            if last:
                yield last
            last = item
            if on_progress and count % 500 == 0 and file.seekable():
                on_progress(file.tell())
        if archive and archive.damage:
            yield Broken(last.place if last else str(path), f"the archive is {archive.damage}", truncated=True)
        elif last:
            yield last


def read_whole(path: Path, known: Container[str]) -> Iterator[Entry]:
    """Yield the records of a file that costs too much to skip any of. A broken record is an error."""
    for item in read(path, known):
        if isinstance(item, Broken):
            raise InputError(f"{item.place}: {item.cause}. Correct or remove that record.")
        yield item


def _binary(stream: io.BufferedReader, head: bytes, name: str, known: Container[str]) -> Iterator[Parsed]:
    with tempfile.TemporaryFile() as copy:
        seekable: IO[bytes] = stream
        if not stream.seekable():
            copy.write(head)
            shutil.copyfileobj(stream, copy)
            seekable = copy
        seekable.seek(0)
        if head.startswith(_PARQUET_START):
            yield from binary.parquet(seekable, name)
        else:
            yield from binary.workbook(seekable, name, known)


def _text(start: str, text: IO[str], path: Path, known: Container[str], one_of_many: bool) -> Iterator[Parsed]:
    name = str(path)
    remarks = _LEADING_REMARKS.findall(start)[0]
    json_layout = json_records.layout(start[len(remarks) :])
    if json_layout:
        if remarks.strip():
            text.read(len(remarks))
        yield from json_records.read(text, json_layout, name, known)
        return
    separation = delimited.sniff(start, known)
    is_table = separation.names > 0 or (separation.separator == "\t" and separation.regularity > 0.8)
    may_be_prose = path.suffix.lower() in _PROSE_SUFFIXES and not is_table
    if may_be_prose and (one_of_many or _is_one_text(start, separation)):
        yield _whole_text(text, name)
        return
    yield from grids.records(delimited.rows(text, name, separation.separator, separation.width), known)


def _whole_text(text: IO[str], name: str) -> Entry:
    """Read a file as one record, whose title is the first line if that looks like a title."""
    content = text.read(MAX_RECORD + 1)
    if len(content) > MAX_RECORD:
        raise too_large(name)
    first_line, _, rest = content.strip().partition("\n")
    if rest.strip() and len(first_line) <= 300 and not first_line.rstrip().endswith((".", ",")):
        return Entry(name, {"title": first_line, "text": rest})
    return Entry(name, {"title": "", "text": content})


def _is_one_text(start: str, separation: delimited.Separation) -> bool:
    """Tell whether a file holds a single text, and not a table or a text on each line."""
    if not start.strip():
        return False
    lines = start.strip().split("\n")
    has_a_text_a_line = len(lines) > 3 and all(lines) and statistics.median(map(len, lines)) > 100
    is_table = len(lines) > 2 and separation.regularity > 0.8
    return not has_a_text_a_line and not is_table


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    with path.open("rb") as file, decoding(str(path)):
        _, text = streams.as_text_stream(file, file.read(HEAD_BYTES), str(path), None)
        yield text


def read_text(path: Path) -> str:
    with open_text(path) as text:
        return text.read(MAX_RECORD)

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

_PROSE_SUFFIXES = {".txt", ".md", ".text", ""}


def read(
    path: Path,
    known: Container[str],
    *,
    encoding: str | None = None,
    one_of_many: bool = False,
    on_progress: Callable[[int], None] | None = None,
) -> Iterator[Parsed]:
    """`known` holds the usual column names, which is how a header is told from a title or from data."""
    try:
        file = path.open("rb")
    except OSError as error:
        raise InputError(f"{path}: {error.strerror}. Check the path.") from None
    with file, decoding(str(path)):
        archive = streams.unpack(file, file.peek(8)[:8])
        stream: io.BufferedReader[Any] = io.BufferedReader(archive, 2**18) if archive else file
        head, count = stream.read(HEAD_BYTES), 0
        if head.startswith((b"PAR1", b"PK\x03\x04")):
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
    """For files whose records cost too much to skip: a broken one is an error."""
    for item in read(path, known):
        if isinstance(item, Broken):
            raise InputError(f"{item.place}: {item.cause}. Correct or remove that record.")
        yield item


def _binary(stream: io.BufferedReader, head: bytes, name: str, known: Container[str]) -> Iterator[Parsed]:
    with tempfile.TemporaryFile() as copy:
        seekable: IO[bytes] = stream if stream.seekable() else copy
        if seekable is copy:
            copy.write(head)
            shutil.copyfileobj(stream, copy)
        seekable.seek(0)
        yield from (
            binary.parquet(seekable, name) if head.startswith(b"PAR1") else binary.workbook(seekable, name, known)
        )


def _text(start: str, text: IO[str], path: Path, known: Container[str], one_of_many: bool) -> Iterator[Parsed]:
    # Web archives write the date and the address above the JSON.
    name, remarks = str(path), re.findall(r"\A(?:[ \t]*//.*\n|\n)*", start)[0]
    if kind := json_records.layout(start[len(remarks) :]):
        text.read(len(remarks) if remarks.strip() else 0)
        yield from json_records.read(text, kind, name, known)
        return
    separation = delimited.sniff(start, known)
    is_table = separation.names or (separation.separator == "\t" and separation.regularity > 0.8)
    if path.suffix.lower() in _PROSE_SUFFIXES and not is_table and (one_of_many or _is_one_text(start, separation)):
        content = text.read(MAX_RECORD + 1)
        if len(content) > MAX_RECORD:
            raise too_large(name)
        first, _, rest = content.strip().partition("\n")
        titled = rest.strip() and len(first) <= 300 and not first.rstrip().endswith((".", ","))
        yield Entry(name, {"title": first, "text": rest} if titled else {"title": "", "text": content})
        return
    yield from grids.records(delimited.rows(text, name, separation.separator, separation.width), known)


def _is_one_text(start: str, separation: delimited.Separation) -> bool:
    """As against a table, or a text on each line."""
    lines = start.strip().split("\n")
    a_text_a_line = len(lines) > 3 and all(lines) and statistics.median(map(len, lines)) > 100
    return bool(start.strip()) and not a_text_a_line and not (len(lines) > 2 and separation.regularity > 0.8)


@contextmanager
def open_text(path: Path) -> Iterator[IO[str]]:
    with path.open("rb") as file, decoding(str(path)):
        yield streams.as_text_stream(file, file.read(HEAD_BYTES), str(path), None)[1]


def read_text(path: Path) -> str:
    with open_text(path) as text:
        return text.read(MAX_RECORD)

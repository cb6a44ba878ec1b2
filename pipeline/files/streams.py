"""From a file's bytes to its text: undo compression, and refuse what is no data."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from typing import IO, Any

from chiaroscuro.decoding import encoding_of, named_encoding
from chiaroscuro.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

# The format is told from this much of the text.
_START_BYTES = 256 * 1024
_NOT_DATA = {
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`, or download the raw file",
    rb"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b": "an HTML page, not the data. "
    "Download the raw file instead of the page that shows it",
    rb"%PDF-": "a PDF. Export the rows as CSV or JSONL",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain XLSX or CSV",
    rb"SQLite format 3": "a SQLite database. Export the table as CSV",
    rb"(?s).{257}ustar": "a tar archive. Unpack it and name the folder",
}


class Unpacked(io.RawIOBase):
    """A compressed stream that ends at the damage, so that all before it is kept."""

    def __init__(self, archive: Any) -> None:
        self._archive = archive
        self.damage: str | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if self.damage:
            return 0
        try:
            chunk = self._archive.read1(len(buffer))
        except EOFError:
            self.damage = "cut short"
            return 0
        except (OSError, zlib.error, lzma.LZMAError, zstd.ZstdError):
            self.damage = "damaged"
            return 0
        buffer[: len(chunk)] = chunk
        return len(chunk)


class Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, since pipes and archives cannot seek."""

    def __init__(self, head: bytes, rest: io.BufferedReader) -> None:
        self._head = io.BytesIO(head)
        self._rest = rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        size = self._head.readinto(buffer)
        if size:
            return size
        return self._rest.readinto1(buffer)


def unpack(file: IO[bytes], head: bytes) -> Unpacked | None:
    """Return a stream of what a compressed file holds, or None if its first bytes show no compression."""
    if head.startswith(b"\x1f\x8b"):
        return Unpacked(gzip.GzipFile(fileobj=file))
    if re.match(rb"BZh\d", head):
        return Unpacked(bz2.BZ2File(file))
    if head.startswith(b"\xfd7zXZ"):
        return Unpacked(lzma.LZMAFile(file))
    if re.match(rb"\x28\xb5\x2f\xfd|[\x50-\x5f]\x2a\x4d\x18", head):
        # Pushshift dumps use a 2 GB window, which zstd refuses unless it is told.
        return Unpacked(zstd.ZstdFile(file, options={zstd.DecompressionParameter.window_log_max: 31}))
    return None


def as_text_stream(stream: io.BufferedReader, head: bytes, name: str, encoding: str | None) -> tuple[str, IO[str]]:
    """Return the start of the text, and a stream of all of it. `head` is what was already read from `stream`."""
    for pattern, cause in _NOT_DATA.items():
        if re.match(pattern, head.removeprefix(codecs.BOM_UTF8)[:4096]):
            raise InputError(f"{name}: this is {cause}.")
    encoding = encoding_of(head, name, encoding or named_encoding.get())
    start = codecs.getincrementaldecoder(encoding)().decode(head[:_START_BYTES])
    text = io.TextIOWrapper(io.BufferedReader(Rejoined(head, stream)), encoding, newline=None)
    return start.replace("\r\n", "\n").replace("\r", "\n"), text

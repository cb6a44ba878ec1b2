"""From a file's bytes to its text: undo compression, refuse what is no data, and find the encoding."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import sys
import zlib
from typing import IO, Any

from chiaroscuro.errors import InputError

if sys.version_info >= (3, 14):
    from compression import zstd
else:
    from backports import zstd

HEAD_BYTES = 256 * 1024
_NOT_DATA = {
    rb"version https://git-lfs": "a Git LFS pointer, not the data. Run `git lfs pull`, or download the raw file",
    rb"(?is)\s*(<\?xml[^>]*>\s*)?(<!--.*?-->\s*)?<(!doctype html|html|head|body)\b": "an HTML page, not the data. "
    "Download the raw file instead of the page that shows it",
    rb"%PDF-": "a PDF. Export the rows as CSV or JSONL",
    rb"\xd0\xcf\x11\xe0": "an old or password-protected Office file. Save it as plain XLSX or CSV",
    rb"SQLite format 3": "a SQLite database. Export the table as CSV",
    rb"(?s).{257}ustar": "a tar archive. Unpack it and name the folder",
}
_BOMS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}
# What text looks like in the wrong code page: a capital or a symbol inside a word.
_ODD = re.compile(r"[a-z][À-Þ]|[A-Za-z][^\w\x00-\x7f’—–…][a-z]|[ŠŽšžŒŸƒ‡†‰ˆ˜¤¦¬\ufffd\u2500-\u25ff]|\s[ÒÔÐÑ]")


class Unpacked(io.RawIOBase):
    """A compressed stream that ends at the damage, so that all before it is kept."""

    def __init__(self, archive: Any) -> None:
        self._archive = archive
        self.damage: str | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            chunk = b"" if self.damage else self._archive.read1(len(buffer))
        except (EOFError, OSError, zlib.error, lzma.LZMAError, zstd.ZstdError) as error:
            self.damage, chunk = "cut short" if isinstance(error, EOFError) else "damaged", b""
        buffer[: len(chunk)] = chunk
        return len(chunk)


class Rejoined(io.RawIOBase):
    """A stream with its first bytes put back, since pipes and archives cannot seek."""

    def __init__(self, head: bytes, rest: io.BufferedReader) -> None:
        self._head, self._rest = io.BytesIO(head), rest

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        return self._head.readinto(buffer) or self._rest.readinto1(buffer)


def unpack(file: IO[bytes], head: bytes) -> Unpacked | None:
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
    """The start of the text, and a stream of all of it."""
    for pattern, cause in _NOT_DATA.items():
        if re.match(pattern, head.removeprefix(codecs.BOM_UTF8)[:4096]):
            raise InputError(f"{name}: this is {cause}.")
    encoding = encoding or _guess_encoding(head)
    try:
        start = head.decode(encoding, "ignore")
    except LookupError:
        raise InputError(f"Unknown encoding '{encoding}'. Use a name such as utf-8 or cp1252.") from None
    if len(re.findall(r"[\x00-\x08\x0e-\x19\x1c-\x1f]", start[:8192])) > max(len(start[:8192]) // 50, 1):
        raise InputError(f"{name}: a binary file of no known format. Save the rows as CSV, JSONL, Parquet or XLSX.")
    errors = "chiaroscuro_cp1252" if encoding.startswith("utf-8") else "replace"
    text = io.TextIOWrapper(io.BufferedReader(Rejoined(head, stream)), encoding, errors, newline=None)
    return start.replace("\r\n", "\n").replace("\r", "\n"), text


def _guess_encoding(head: bytes) -> str:
    for mark, encoding in _BOMS.items():
        if head.startswith(mark):
            return encoding
    even, odd = head[0:2000:2].count(0), head[1:2000:2].count(0)
    if max(even, odd) > len(head[:2000]) / 3 and min(even, odd) < max(even, odd) / 10:
        return "utf-16-be" if even > odd else "utf-16-le"
    as_utf8 = head.decode("utf-8", "replace").rstrip("\ufffd")
    if as_utf8.count("\ufffd") <= len(re.findall(r"[^\x00-\x7f\ufffd]", as_utf8)):
        return "utf-8-sig"
    return min(("cp1252", "mac_roman", "cp850"), key=lambda page: len(_ODD.findall(head.decode(page, "replace"))))


def _stray_byte_as_cp1252(error: UnicodeError) -> tuple[str, int]:
    """Files that were appended to from Windows turn from UTF-8 to cp1252 part of the way through."""
    assert isinstance(error, UnicodeDecodeError)
    return error.object[error.start : error.end].decode("cp1252", "replace"), error.end


codecs.register_error("chiaroscuro_cp1252", _stray_byte_as_cp1252)

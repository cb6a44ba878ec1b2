"""Bytes to text, for every file that a user gives. chardet names the encoding, and no byte is ever replaced."""

import codecs
import sys
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from chiaroscuro.errors import InputError

# The encoding is told from this much of a file's start.
HEAD_BYTES = 4_000_000
# What the user named with --encoding, for the length of a command.
named_encoding = ContextVar[str | None]("named_encoding", default=None)


def encoding_of(head: bytes, name: str, named: str | None = None) -> str:
    """Return the encoding of the file that starts with these bytes, and tell the user if it is not UTF-8."""
    try:
        "a".encode(named or "utf-8")
    except (LookupError, ValueError):
        raise InputError(f"Unknown encoding '{named}'. Use a name such as utf-8 or cp1252.") from None
    encoding = _choose_encoding(head, named)
    if not encoding:
        raise InputError(f"{name}: a binary file of no known format. Save it as UTF-8 text, Parquet or XLSX.")
    if not codecs.lookup(encoding).name.startswith("utf-8"):
        remedy = "save it as UTF-8"
        if not name.endswith((".yaml", ".yml")):
            remedy += " or give --encoding"
        print(f"{name}: read as {encoding}, not UTF-8. If accents or quotes look wrong, {remedy}.", file=sys.stderr)
    return encoding


def _choose_encoding(head: bytes, named: str | None) -> str | None:
    import chardet

    # A few bytes are held back, so that chardet knows that the head may end inside a character.
    detected = chardet.detect(head, max_bytes=HEAD_BYTES - 4, prefer_superset=True, compat_names=False)["encoding"]
    # A named encoding does not apply to Unicode files, since one command may read ours beside the user's.
    if detected and detected.startswith("utf"):
        return detected
    if named:
        return named
    if detected and head.isascii():
        return "utf-8"
    return detected


@contextmanager
def decoding(name: str) -> Iterator[None]:
    """Turn a decoding error inside the block into a message that shows the bytes."""
    try:
        yield
    except UnicodeDecodeError as error:
        around = error.object[max(error.start - 30, 0) : error.end + 10]
        near = ascii(around)[2:-1]  # without the b'' around it
        raise InputError(
            f"{name}: the bytes in '{near}' are not {error.encoding.replace('charmap', 'in its encoding')}. Give "
            "--encoding, or save the whole file as UTF-8."
        ) from None

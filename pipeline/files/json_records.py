"""Records from JSON in its usual layouts: lines, an array, columns, or a Reddit listing."""

import json
import re
from collections.abc import Container, Iterator
from enum import StrEnum
from typing import IO, Any, NamedTuple

from pydantic_core import from_json

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.entries import (
    MAX_DEPTH,
    MAX_RECORD,
    Broken,
    Parsed,
    column_name,
    entry,
    too_deep,
    too_large,
)

# An object cannot be streamed as lines and arrays can, so it is read whole.
MAX_DOCUMENT = 100_000_000
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,]*")
_NEXT_OBJECT = re.compile(r"\}\s*,\s*(?=\{)")


class JsonLayout(StrEnum):
    LINES = "lines"
    ARRAY = "array"
    DOCUMENT = "document"


class _Located(NamedTuple):
    """A JSON value, and where in the file it is."""

    place: str
    value: Any


def layout(start: str) -> JsonLayout | None:
    """Tell from the start of a text how its JSON is laid out. Returns None if it is not JSON."""
    if re.match(r"\s*\[\s*([\[{\]]|\"|$)", start):
        return JsonLayout.ARRAY
    lines = [line.rstrip(", \t") for line in start.split("\n", 40)[:40] if line.strip()]
    whole_objects = sum(1 for line in lines if line.startswith("{") and line.endswith("}"))
    # The last line may be cut short, so it need not count.
    if len(lines) > 1 and whole_objects >= (len(lines) - 1) / 2:
        return JsonLayout.LINES
    if re.match(r"\s*\{\s*[\"'}]", start):
        return JsonLayout.DOCUMENT
    return None


def read(text: IO[str], kind: JsonLayout, name: str, known: Container[str]) -> Iterator[Parsed]:
    readers = {JsonLayout.LINES: _lines, JsonLayout.ARRAY: _array, JsonLayout.DOCUMENT: _document}
    for item in readers[kind](text, name):
        if isinstance(item, Broken):
            yield item
        else:
            yield from records(item.place, item.value, known)


def records(place: str, value: Any, known: Container[str]) -> Iterator[Parsed]:
    """Yield the records in one JSON value, however they are wrapped."""
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from records(f"{place}, item {number}", item, known)
    elif not isinstance(value, dict):
        yield Broken(place, "not a JSON object")
    elif "kind" in value and isinstance(value.get("data"), dict):
        # Reddit's API wraps every post, and every list of posts, in this way.
        if value["kind"] == "Listing":
            yield from records(place, value["data"].get("children", []), known)
        else:
            yield entry(place, value["data"] | {"kind": value["kind"]})
    elif isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        yield from records(place, _rows_under_header(value["columns"], value["data"]), known)
    elif _is_stored_by_column(value, known):
        yield from records(place, _rows_from_columns(value), known)
    else:
        yield from _unwrapped(place, value, known)


def _rows_under_header(header: list[Any], rows: list[Any]) -> list[dict[str, Any]]:
    names = [str(name) for name in header]
    return [dict(zip(names, cells, strict=False)) for cells in rows if isinstance(cells, list)]


def _is_stored_by_column(value: dict[str, Any], known: Container[str]) -> bool:
    if not all(isinstance(inner, list | dict) for inner in value.values()):
        return False
    return any(column_name(key) in known and _is_column(inner, known) for key, inner in value.items())


def _rows_from_columns(table: dict[str, Any]) -> list[dict[str, Any]]:
    """Turn columns into rows. A column is a list of cells, or an object that holds them by row key."""
    columns = {}
    row_keys: dict[Any, None] = {}
    for name, cells in table.items():
        columns[name] = dict(enumerate(cells)) if isinstance(cells, list) else cells
        row_keys.update(dict.fromkeys(columns[name]))
    rows = []
    for key in row_keys:
        rows.append({name: cells.get(key) for name, cells in columns.items()})
    return rows


def _unwrapped(place: str, value: dict[str, Any], known: Container[str]) -> Iterator[Parsed]:
    """Yield an object as a record, or the records inside it if it only wraps them."""
    record = entry(place, value)
    if any(key in known and not isinstance(cell, list | dict) for key, cell in record.fields.items()):
        yield record
        return

    holders = {key: inner for key, inner in value.items() if _holds_records(inner, known)}
    if len(holders) == 1:
        [nested] = holders.values()
        if isinstance(nested, dict):
            outer_fields = {key: cell for key, cell in value.items() if key not in holders}
            yield from records(place, outer_fields | nested, known)
            return
    if holders:
        for key, inner in holders.items():
            yield from records(f"{place}, '{key[:30]}'", inner, known)
        return

    lists = [inner for inner in value.values() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
    if len(lists) == 1:
        yield from records(place, lists[0], known)
    else:
        yield record


def _is_column(cells: list[Any] | dict[str, Any], known: Container[str]) -> bool:
    if isinstance(cells, dict):
        return not any(column_name(key) in known for key in list(cells)[:50])
    return not any(isinstance(cell, dict) for cell in cells[:50])


def _holds_records(value: Any, known: Container[str]) -> bool:
    if isinstance(value, list):
        return any(_holds_records(item, known) for item in value[:5])
    if isinstance(value, dict):
        return any(column_name(key) in known or _holds_records(inner, known) for key, inner in value.items())
    return False


def _parse(text: str, place: str) -> Any:
    try:
        return from_json(text)
    except ValueError as error:
        if "recursion limit" in str(error):
            raise too_deep(place) from None
    # Real dumps hold lone surrogates and raw control characters, which only this parser takes.
    try:
        return _DECODER.decode(text)
    except RecursionError:
        raise too_deep(place) from None


def _lines(text: IO[str], name: str) -> Iterator[_Located | Broken]:
    number = 0
    while line := text.readline(MAX_RECORD + 1):
        number += 1
        place = f"{name}, line {number}"
        if len(line) > MAX_RECORD:
            raise too_large(place)
        line = line.strip("\ufeff\x00\x1a \t\n,")
        if not line:
            continue
        try:
            yield _Located(place, _parse(line, place))
        except ValueError as error:
            yield Broken(place, f"not valid JSON ({getattr(error, 'msg', error)})")


def _document(text: IO[str], name: str) -> Iterator[_Located | Broken]:
    content = text.read(MAX_DOCUMENT + 1)
    if len(content) > MAX_DOCUMENT:
        raise InputError(f"{name}: one JSON object over the limit of {MAX_DOCUMENT:,} characters. Save it as JSONL.")
    position = _skip_separators(content, 0)
    while position < len(content):
        is_first = not content[:position].strip()
        place = name if is_first else f"{name}, character {position + 1}"
        try:
            value, end = _decode(content, position, place)
        except json.JSONDecodeError as error:
            yield Broken(f"{name}, line {error.lineno}", f"not valid JSON ({error.msg})", truncated=position > 0)
            return
        yield _Located(place, value)
        position = _skip_separators(content, end)


def _array(text: IO[str], name: str) -> Iterator[_Located | Broken]:
    """Yield an array's items, holding only a few records' worth of its text at a time."""
    buffer = text.read(2 * MAX_RECORD)
    position = buffer.index("[") + 1
    number = 0
    while True:
        buffer, position = _refilled(buffer, position, text)
        position = _skip_separators(buffer, position)
        if buffer.startswith("]", position):
            position = _skip_separators(buffer, position + 1)
            if buffer.startswith("[", position):
                # Appending scripts leave one array after another.
                position += 1
                continue
            if buffer[position:].strip("\x1a\x00 \n"):
                yield Broken(f"{name}, after item {number}", "text follows the JSON array", truncated=True)
            return

        number += 1
        place = f"{name}, item {number}"
        try:
            value, end = _decode(buffer, position, place)
        except json.JSONDecodeError as error:
            next_object = _NEXT_OBJECT.search(buffer, max(error.pos - 1, position))
            if next_object:
                yield Broken(place, f"not valid JSON ({error.msg})")
                position = next_object.end()
                continue
            if len(buffer) - position >= MAX_RECORD:
                raise too_large(place) from None
            yield Broken(place, "the JSON array is cut short or damaged", truncated=True)
            return
        if end - position > MAX_RECORD:
            raise too_large(place)
        yield _Located(place, value)
        position = end


def _refilled(buffer: str, position: int, text: IO[str]) -> tuple[str, int]:
    """Return a buffer that holds a whole record after the position, if the text goes on, and the position in it."""
    if len(buffer) - position >= MAX_RECORD:
        return buffer, position
    more = text.read(MAX_RECORD)
    if not more:
        return buffer, position
    return buffer[position:] + more, 0


def _decode(buffer: str, position: int, place: str) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(buffer, position)
    except RecursionError:
        raise too_deep(place) from None
    brackets = buffer.count("[", position, end) + buffer.count("{", position, end)
    if brackets > MAX_DEPTH:
        _parse(buffer[position:end], place)  # Only that parser enforces the limit on depth.
    return value, end


def _skip_separators(buffer: str, position: int) -> int:
    between = _BETWEEN.match(buffer, position)
    return between.end() if between else position

"""Records from JSON in its usual layouts: lines, an array, columns, or a Reddit listing."""

import json
import re
from collections.abc import Container, Iterator
from typing import IO, Any

from pydantic_core import from_json

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.entries import MAX_RECORD, Broken, Parsed, column_name, entry, too_deep, too_large

# An object cannot be streamed as lines and arrays can, so it is read whole.
MAX_DOCUMENT = 100_000_000
_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r"[\s,]*")
_NEXT_OBJECT = re.compile(r"\}\s*,\s*(?=\{)")


def layout(start: str) -> str | None:
    if re.match(r"\s*\[\s*([\[{\]]|\"|$)", start):
        return "array"
    lines = [line.rstrip(", \t") for line in start.split("\n", 40)[:40] if line.strip()]
    whole = sum(line.startswith("{") and line.endswith("}") for line in lines)
    if len(lines) > 1 and 2 * whole >= len(lines) - 1 and whole:
        return "lines"
    return "document" if re.match(r"\s*\{\s*[\"'}]", start) else None


def read(text: IO[str], kind: str, name: str, known: Container[str]) -> Iterator[Parsed]:
    values = {"lines": _lines, "array": _array, "document": _document}[kind](text, name)
    for value in values:
        if isinstance(value, Broken):
            yield value
        else:
            yield from records(*value, known)


def records(place: str, value: Any, known: Container[str]) -> Iterator[Parsed]:
    """The records in one JSON value, however they are wrapped."""
    if isinstance(value, list):
        for number, item in enumerate(value, 1):
            yield from records(f"{place}, item {number}", item, known)
    elif not isinstance(value, dict):
        yield Broken(place, "not a JSON object")
    elif "kind" in value and isinstance(value.get("data"), dict):
        if value["kind"] == "Listing":
            yield from records(place, value["data"].get("children", []), known)
        else:
            yield entry(place, value["data"] | {"kind": value["kind"]})
    elif isinstance(value.get("columns"), list) and isinstance(value.get("data"), list):
        rows = [dict(zip(map(str, value["columns"]), row, strict=False)) for row in value["data"] if type(row) is list]
        yield from records(place, rows, known)
    elif all(isinstance(inner, list | dict) for inner in value.values()) and any(
        column_name(key) in known and _is_column(inner, known) for key, inner in value.items()
    ):
        columns = {key: dict(enumerate(cells)) if isinstance(cells, list) else cells for key, cells in value.items()}
        keys = dict.fromkeys(key for cells in columns.values() for key in cells)
        yield from records(place, [{name: cells.get(key) for name, cells in columns.items()} for key in keys], known)
    else:
        yield from _unwrapped(place, value, known)


def _unwrapped(place: str, value: dict[str, Any], known: Container[str]) -> Iterator[Parsed]:
    own = entry(place, value)
    if any(key in known and not isinstance(cell, list | dict) for key, cell in own.fields.items()):
        yield own
        return
    holders = {key: inner for key, inner in value.items() if _holds_records(inner, known)}
    if len(holders) == 1 and isinstance(inner := next(iter(holders.values())), dict):
        yield from records(place, {k: v for k, v in value.items() if k not in holders} | inner, known)
    elif holders:
        for key, inner in holders.items():
            yield from records(f"{place}, '{key[:30]}'", inner, known)
    else:
        lists = [inner for inner in value.values() if isinstance(inner, list) and inner and isinstance(inner[0], dict)]
        yield from records(place, lists[0], known) if len(lists) == 1 else [own]


def _is_column(cells: list[Any] | dict[str, Any], known: Container[str]) -> bool:
    if isinstance(cells, dict):
        return not any(column_name(key) in known for key in list(cells)[:50])
    return not any(isinstance(cell, dict) for cell in cells[:50])


def _holds_records(value: Any, known: Container[str]) -> bool:
    if isinstance(value, list):
        return any(_holds_records(item, known) for item in value[:5])
    return isinstance(value, dict) and any(
        column_name(key) in known or _holds_records(inner, known) for key, inner in value.items()
    )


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


def _lines(text: IO[str], name: str) -> Iterator[tuple[str, Any] | Broken]:
    for number, line in enumerate(iter(lambda: text.readline(MAX_RECORD + 1), ""), 1):
        place = f"{name}, line {number}"
        if len(line) > MAX_RECORD:
            raise too_large(place)
        if line := line.strip("\ufeff\x00\x1a \t\n,"):
            try:
                yield place, _parse(line, place)
            except ValueError as error:
                yield Broken(place, f"not valid JSON ({getattr(error, 'msg', error)})")


def _document(text: IO[str], name: str) -> Iterator[tuple[str, Any] | Broken]:
    content = text.read(MAX_DOCUMENT + 1)
    if len(content) > MAX_DOCUMENT:
        raise InputError(f"{name}: one JSON object over the limit of {MAX_DOCUMENT:,} characters. Save it as JSONL.")
    position = 0
    while (position := _skip(content, position)) < len(content):
        place = name if not content[:position].strip() else f"{name}, character {position + 1}"
        try:
            value, end = _decode(content, position, place)
        except json.JSONDecodeError as error:
            yield Broken(f"{name}, line {error.lineno}", f"not valid JSON ({error.msg})", truncated=position > 0)
            return
        yield place, value
        position = end


def _array(text: IO[str], name: str) -> Iterator[tuple[str, Any] | Broken]:
    buffer = text.read(2 * MAX_RECORD)
    position, number = buffer.index("[") + 1, 0
    while True:
        if len(buffer) - position < MAX_RECORD and (more := text.read(MAX_RECORD)):
            buffer, position = buffer[position:] + more, 0
        position = _skip(buffer, position)
        if buffer[position : position + 1] == "]":
            # Appending scripts leave one array after another.
            position = _skip(buffer, position + 1)
            if buffer[position : position + 1] != "[":
                if buffer[position:].strip("\x1a\x00 \n"):
                    yield Broken(f"{name}, after item {number}", "text follows the JSON array", truncated=True)
                return
            position += 1
            continue
        number += 1
        place = f"{name}, item {number}"
        try:
            value, end = _decode(buffer, position, place)
        except json.JSONDecodeError as error:
            following = _NEXT_OBJECT.search(buffer, max(error.pos - 1, position))
            if not following and len(buffer) - position >= MAX_RECORD:
                raise too_large(place) from None
            cause = f"not valid JSON ({error.msg})" if following else "the JSON array is cut short or damaged"
            yield Broken(place, cause, truncated=not following)
            if not following:
                return
            position = following.end()
            continue
        if end - position > MAX_RECORD:
            raise too_large(place)
        yield place, value
        position = end


def _decode(buffer: str, position: int, place: str) -> tuple[Any, int]:
    try:
        value, end = _DECODER.raw_decode(buffer, position)
    except RecursionError:
        raise too_deep(place) from None
    if buffer.count("[", position, end) + buffer.count("{", position, end) > 200:
        _parse(buffer[position:end], place)  # for its depth limit
    return value, end


def _skip(buffer: str, position: int) -> int:
    between = _BETWEEN.match(buffer, position)
    return between.end() if between else position

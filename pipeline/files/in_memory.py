"""Give tables that are in memory to the operations, which read files."""

import json
import tempfile
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.flat import is_emotion
from chiaroscuro.pipeline.files.writing import file_name


def is_path(data: object) -> bool:
    return isinstance(data, str | Path)


def is_dataset_dict(data: object) -> bool:
    return isinstance(data, Mapping) and hasattr(data, "column_names")


@contextmanager
def as_file(data: Any, name: str, label_names: Sequence[str] = ()) -> Iterator[Path]:
    """Yield a path as it is, and a table as a temporary file. Messages call that file `name`."""
    if is_path(data):
        yield Path(data).expanduser()
        return
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, f"{file_name(name)}.jsonl")
        with path.open("w", encoding="utf-8") as file:
            for record in records_in(data):
                print(json.dumps(with_label_names(record, label_names), default=str), file=file)
        try:
            yield path
        except InputError as error:
            raise InputError(str(error).replace(f"{path}, line", f"{name}, row").replace(str(path), name)) from None


def records_in(data: Any) -> Iterator[dict[str, Any]]:
    """Yield the rows of a `datasets` table or dict of them, of a data frame, or of a list of dicts."""
    if is_dataset_dict(data):
        for part in data.values():
            yield from records_in(part)
    elif hasattr(data, "features"):
        names = {column: kind.names for column, kind in (data.features or {}).items() if hasattr(kind, "names")}
        for row in data:
            yield row | {column: names[column][row[column]] for column in names if row[column] not in (None, -1)}
    elif hasattr(data, "to_dicts"):
        yield from data.to_dicts()
    elif hasattr(data, "to_json"):
        # Pandas knows its own kinds of gap and of time.
        yield from json.loads(data.to_json(orient="records", date_format="iso"))
    elif isinstance(data, Sequence) and all(isinstance(row, Mapping) for row in data):
        yield from map(dict, data)
    else:
        raise InputError(
            f"A {type(data).__name__} is no table. Give a path, a Dataset, a data frame or a list of dicts."
        )


def with_label_names(record: Mapping[str, Any], label_names: Sequence[str]) -> dict[str, Any]:
    """A row that was taken out of a release's table has numbers for its labels, in the order of the taxonomy."""
    by_number: dict[float, str] = dict(enumerate(label_names))
    return {
        column: by_number.get(value, value) if is_emotion(str(column)) and isinstance(value, int | float) else value
        for column, value in record.items()
    }


def as_list(given: Any) -> list[Any]:
    """Return a list of paths and tables, given one of them or several. A list of dicts is one table."""
    is_one = is_path(given) or is_dataset_dict(given) or hasattr(given, "features") or hasattr(given, "columns")
    if is_one or not isinstance(given, Iterable):
        return [given]
    several = list(given)
    return [several] if several and isinstance(several[0], Mapping) and not is_dataset_dict(several[0]) else several

"""What every reader yields, and the limits that they share."""

import re
from collections.abc import Container, Mapping
from functools import lru_cache
from typing import Any, NamedTuple

from chiaroscuro.errors import InputError

MAX_RECORD = 4_000_000
MAX_DEPTH = 200


class Entry(NamedTuple):
    """A record. Its keys are in the form that `column_name` gives."""

    place: str
    fields: dict[str, Any]


class Broken(NamedTuple):
    """A record that could not be read."""

    place: str
    cause: str
    # The rest of the file is lost, not just this record.
    truncated: bool = False


Parsed = Entry | Broken


@lru_cache(maxsize=4096)
def column_name(name: object) -> str:
    return re.sub(r"[\W_]+", "_", str(name).lower()).strip("_")


def entry(place: str, fields: Mapping[Any, Any]) -> Entry:
    return Entry(place, {column_name(key): value for key, value in fields.items()})


def as_text(value: object) -> str:
    """Return a cell as text. Spreadsheets turn 7 into 7.0, and data frames write a gap as NaN."""
    if value is None or value != value:  # Only NaN differs from itself.
        return ""
    if isinstance(value, float) and value.is_integer():
        return str(int(value))
    return str(value).strip()


def too_large(place: str) -> InputError:
    return InputError(
        f"{place}: a record is over the limit of {MAX_RECORD:,} characters. "
        "Look there for a quote that never closes or for missing line ends."
    )


def too_deep(place: str) -> InputError:
    return InputError(f"{place}: nested deeper than the limit of {MAX_DEPTH} levels. Remove or flatten that record.")


def is_review_row(fields: Container[str]) -> bool:
    """Tell a row of an annotator's or the adjudicator's sheet by its columns."""
    return "id" in fields and "person_a" in fields and ("emotion_a" in fields or "gold_a" in fields)

"""What a returned file says about one item, whichever tool it came from."""

from enum import StrEnum
from typing import NamedTuple


class RowResult(StrEnum):
    """What became of an answer, or of a row that should have held one."""

    NEW = "new"
    CHANGED = "changed"
    UNCHANGED = "unchanged"
    # The person has given a later answer, which stays.
    OUTDATED = "outdated"
    BLANK = "blank"
    HALF_FILLED = "half_filled"
    # The item's post was taken down.
    WITHDRAWN = "withdrawn"
    PROBLEM = "problem"


class Returned(NamedTuple):
    place: str
    id: str
    sentence: str
    roles: tuple[str, str]
    person: str
    # The two labels as they were typed, by the name of their column.
    cells: dict[str, str]
    skipped: bool
    note: str
    seconds: float | None = None
    # When it was given, if the file says.
    given: str | None = None

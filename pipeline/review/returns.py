"""What a returned file says about one item, whichever tool it came from."""

from typing import NamedTuple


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

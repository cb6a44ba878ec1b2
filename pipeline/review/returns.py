"""What a returned file says about one item, whichever tool it came from."""

from typing import NamedTuple


class Returned(NamedTuple):
    place: str
    id: str
    sentence: str
    # None if the file does not say whose answer this is.
    person: str | None
    # The two labels as they were typed, by the name of their column.
    cells: dict[str, str]
    skipped: bool
    note: str

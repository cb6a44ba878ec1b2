"""What `release` reports."""

from pathlib import Path

from chiaroscuro.taxonomy.records import Record

DEFAULT_FOLDER = Path("releases")


class Released(Record):
    version: str
    folder: Path
    scenes: int
    labels: str
    splits: dict[str, int]
    emotions: dict[str, int]
    left_out: dict[str, int]
    wanted_next: dict[str, int]
    size_with_all: int
    previous: str | None
    added: int
    removed: int
    changed: int

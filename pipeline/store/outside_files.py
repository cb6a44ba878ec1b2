"""The files of ours, outside the store, that hold posts or what was written from them."""

from pathlib import Path

from chiaroscuro.pipeline.store import remembered
from chiaroscuro.pipeline.store.database import Store


def remember_file(store: Store, path: Path) -> None:
    """Batch files and backups hold posts and what was written from them, so a takedown must be able to name them."""
    files = remembered.OUTSIDE_FILES.get(store)
    if path.absolute() not in files:
        remembered.OUTSIDE_FILES.set(store, [*files, path.absolute()])


def known_files(store: Store) -> list[Path]:
    return [path for path in remembered.OUTSIDE_FILES.get(store) if path.is_file()]

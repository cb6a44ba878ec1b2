"""The files of ours, outside the store, that hold posts or what was written from them."""

from pathlib import Path

from chiaroscuro.pipeline.store import remembered
from chiaroscuro.pipeline.store.database import Store


def remember_file(store: Store, path: Path) -> None:
    """Batch files and backups hold posts and what was written from them, so a takedown must be able to name them."""
    files = remembered.OUTSIDE_FILES.get(store)
    if path not in files:
        remembered.OUTSIDE_FILES.set(store, [*files, path])


def known_files(store: Store, project_folder: Path) -> list[Path]:
    paths = [project_folder.absolute() / path for path in remembered.OUTSIDE_FILES.get(store)]
    return [path for path in paths if path.is_file()]

"""The files of ours, outside the store, that hold posts or what was written from them."""

from pathlib import Path

from chiaroscuro.pipeline.store.database import Store

_FILES = "batch_files"


def remember_file(store: Store, path: Path) -> None:
    """Batch files and backups hold posts and what was written from them, so a takedown must be able to name them."""
    store.set(_FILES, list(dict.fromkeys([*store.get(_FILES, []), str(path.absolute())])))


def known_files(store: Store) -> list[Path]:
    return [path for path in map(Path, store.get(_FILES, [])) if path.is_file()]

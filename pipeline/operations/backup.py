"""Copy a project's store to a file of the user's."""

from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import STORE_NAME, Project
from chiaroscuro.pipeline.store import copying
from chiaroscuro.pipeline.store.outside_files import remember_file


def back_up(project: Project, out: Path, without_posts: bool) -> None:
    store_path = (project.folder / STORE_NAME).resolve()
    store_files = (store_path, Path(f"{store_path}-wal"), Path(f"{store_path}-shm"))
    if out.resolve() in store_files or Path(f"{out}-wal").exists():
        raise InputError(f"{out}: this is a store that is in use. Name another file.")
    if out.is_file() and out.stat().st_size and not copying.is_store(out):
        raise InputError(f"{out}: this file is no earlier backup, and would be overwritten. Name another.")
    copying.copy(project.store, out, without_posts)
    if not project.store.is_read_only:
        remember_file(project.store, out)

"""Copy a project's store to a file of the user's."""

from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.project import CONFIG_NAME, STORE_NAME, Project
from chiaroscuro.pipeline.store import copying, remembered
from chiaroscuro.pipeline.store.outside_files import known_files, remember_file


def back_up(project: Project, out: Path, without_posts: bool) -> None:
    store_path = (project.folder / STORE_NAME).resolve()
    store_files = (store_path, Path(f"{store_path}-wal"), Path(f"{store_path}-shm"))
    if out.resolve() in store_files or Path(f"{out}-wal").exists():
        raise InputError(f"{out}: this is a store that is in use. Name another file.")
    if out.is_file() and out.stat().st_size and not _is_earlier_backup(project, out):
        raise InputError(
            f"{out}: this file is no earlier backup of this project, and would be overwritten. Name another."
        )
    copy_store(project, out, out, without_posts)
    if not project.store.is_read_only:
        remember_file(project.store, project.relative(out))


def copy_store(project: Project, target: Path, backup: Path, without_posts: bool) -> None:
    """Copy the store. A project that is restored from the copy knows of `backup`, and names it in a takedown."""
    outside_files = dict.fromkeys([*known_files(project.store, project.folder), backup.absolute()])
    copying.copy(project.store, target, without_posts, list(outside_files))


def _is_earlier_backup(project: Project, path: Path) -> bool:
    if path.name == STORE_NAME and path.with_name(CONFIG_NAME).exists():
        return False  # It was restored, and is a project now.
    project_id = copying.project_id_in(path)
    if project_id == "":
        # An older format has no id, so it must be a file that this project wrote.
        return path.resolve() in [known.resolve() for known in known_files(project.store, project.folder)]
    return project_id == remembered.PROJECT_ID.get(project.store)

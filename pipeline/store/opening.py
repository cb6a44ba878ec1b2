"""Open the store, and bring an older one up to date."""

import atexit
import os
import secrets
import sqlite3
from collections.abc import Sequence
from contextlib import closing
from pathlib import Path
from weakref import WeakSet

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.writing import atomic
from chiaroscuro.pipeline.store import releases, remembered, review, standing
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.support.console import notify

# Script n takes a store from format n - 1 to n. Once released, a script never changes.
MIGRATIONS = tuple(Path(__file__).with_name("migrations") / f"{number}.sql" for number in (1, 2, 3))
# Set when a project is made, this becomes its secret, so that another project can be given the same plan.
SECRET_VARIABLE = "CHIAROSCURO_SECRET"
_OPEN = WeakSet[Store]()


@atexit.register
def _close_all() -> None:
    """Only closing moves the write-ahead log into the store's own file, which is the one that people copy."""
    for store in list(_OPEN):
        store.close()


def connect(address: str) -> Store:
    store = sqlite3.connect(address, timeout=60, isolation_level=None, factory=Store, check_same_thread=False, uri=True)
    store.row_factory = sqlite3.Row
    return store


def open_store(path: Path | None, migrations: Sequence[Path] = MIGRATIONS) -> Store:
    """Open the store at this path, and upgrade it if it is old. Without a path, the store is in memory."""
    if path and not _is_writable(path):
        return _open_to_read(path, migrations)
    store = connect(path.absolute().as_uri() if path else ":memory:")
    _OPEN.add(store)
    is_old = _is_old(store, path, migrations)
    store.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
    # Hash indexes are written all over, and slow down badly once they outgrow the default 2 MB.
    store.execute("PRAGMA cache_size = -32000")
    if is_old:
        _migrate(store, path, migrations)
    return store


def _is_writable(path: Path) -> bool:
    return all(os.access(place, os.W_OK) for place in (path.parent, path) if place.exists())


def backups_of(path: Path) -> list[Path]:
    return sorted(path.parent.glob(f"{path.name}.v*.bak"))


def _open_to_read(path: Path, migrations: Sequence[Path]) -> Store:
    # SQLite wants to make its log even to read. Where there is none, nobody is writing, and it may do without.
    mode = "mode=ro" if Path(f"{path}-wal").exists() else "immutable=1"
    store = connect(f"{path.absolute().as_uri()}?{mode}" if path.exists() else ":memory:")
    if _is_old(store, path, migrations):
        store = moved_to_memory(store)
        _migrate(store, None, migrations)
    store.forbid_writing()
    return store


def moved_to_memory(store: Store) -> Store:
    """Close a store that may not be written to, and return a copy that may."""
    in_memory = connect(":memory:")
    store.backup(in_memory)
    store.close()
    return in_memory


def _is_old(store: Store, path: Path | None, migrations: Sequence[Path]) -> bool:
    version: int = store.value("PRAGMA user_version")
    if version > len(migrations):
        raise InputError(f"{path}: written by a newer chiaroscuro (store version {version}). Upgrade chiaroscuro.")
    return version < len(migrations)


def _migrate(store: Store, path: Path | None, migrations: Sequence[Path]) -> None:
    with store.transaction():
        # Read again under the lock: another process may have been first.
        version = store.value("PRAGMA user_version")
        backup = None
        if path and 0 < version < len(migrations):
            backup = Path(f"{path}.v{version}.bak")
            _back_up(path, backup)
        for script in migrations[version:]:
            _run_script(store, script)
        if not remembered.SECRET.get(store):
            remembered.SECRET.set(store, os.environ.get(SECRET_VARIABLE) or secrets.token_hex(16))
        if not remembered.PROJECT_ID.get(store):
            remembered.PROJECT_ID.set(store, secrets.token_hex(8))
        if path:
            releases.recover_options(store, path.parent)
        standing.refresh_all(store)
        store.execute(f"PRAGMA user_version = {len(migrations)}")
    if backup:
        notify(f"Upgraded the store to format {len(migrations)}. The old one is kept as {backup}.")
        moved = review.moved_columns(store)
        if version == 1 and moved:
            notify(moved)


def _run_script(store: Store, script: Path) -> None:
    """Run a script one statement at a time, because `executescript` would end the transaction."""
    statement = ""
    for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
        statement += line
        if sqlite3.complete_statement(statement):
            store.execute(statement)
            statement = ""


def _back_up(path: Path, target: Path) -> None:
    """Copy the store through a connection of its own, since the one that holds the lock cannot be copied from."""
    with atomic(target) as partial, closing(sqlite3.connect(path)) as source, closing(sqlite3.connect(partial)) as copy:
        source.backup(copy)
        copy.execute("PRAGMA journal_mode = DELETE")

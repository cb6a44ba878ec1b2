"""Open the store, and bring an older one up to date."""

import json
import sqlite3
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError

# Script n takes a store from version n to n + 1. Once released, a script never changes.
MIGRATIONS = (Path(__file__).with_name("schema.sql"),)


class Store(sqlite3.Connection):
    @contextmanager
    def transaction(self) -> Iterator[None]:
        if self.in_transaction:
            yield
            return
        self.execute("BEGIN IMMEDIATE")
        try:
            yield
            self.commit()
        except BaseException:
            self.rollback()
            raise

    def value(self, query: str, *parameters: object) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(query, parameters)]

    def counts(self, query: str, *parameters: object) -> dict[str, int]:
        return {row[0]: row[1] for row in self.execute(query, parameters)}

    def get(self, key: str, default: Any = None) -> Any:
        stored = self.value("SELECT value FROM meta WHERE key = ?", key)
        return default if stored is None else json.loads(stored)

    def set(self, key: str, value: object) -> None:
        self.execute("INSERT OR REPLACE INTO meta VALUES (?, ?)", (key, json.dumps(value)))


def open_store(path: Path | str, migrations: Sequence[Path] = MIGRATIONS) -> Store:
    store = sqlite3.connect(path, timeout=60, isolation_level=None, factory=Store, check_same_thread=False)
    store.row_factory = sqlite3.Row
    try:
        version = store.value("PRAGMA user_version")
    except sqlite3.OperationalError:
        raise
    except sqlite3.DatabaseError:
        raise InputError(f"{path}: not a chiaroscuro store, or damaged. Restore it from a backup.") from None
    if version > len(migrations):
        raise InputError(f"{path}: written by a newer chiaroscuro (store version {version}). Upgrade chiaroscuro.")
    store.executescript("PRAGMA journal_mode = WAL; PRAGMA synchronous = NORMAL; PRAGMA foreign_keys = ON")
    # Hash indexes are written all over, and slow down badly once they outgrow the default 2 MB.
    store.execute("PRAGMA cache_size = -32000")
    if version < len(migrations):
        if version:
            with closing(sqlite3.connect(f"{path}.v{version}.bak")) as backup:
                store.backup(backup)
        _migrate(store, migrations)
    return store


def _migrate(store: Store, migrations: Sequence[Path]) -> None:
    with store.transaction():
        # Read again under the lock: another process may have been first.
        for script in migrations[store.value("PRAGMA user_version") :]:
            statement = ""
            for line in script.read_text(encoding="utf-8").splitlines(keepends=True):
                statement += line
                if sqlite3.complete_statement(statement):
                    store.execute(statement)
                    statement = ""
        store.execute(f"PRAGMA user_version = {len(migrations)}")

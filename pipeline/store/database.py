"""A connection to the store, and what its errors mean to a user."""

import sqlite3
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from chiaroscuro.errors import InputError, Stopped


class Store(sqlite3.Connection):
    @property
    def is_read_only(self) -> bool:
        return bool(self.value("PRAGMA query_only"))

    def forbid_writing(self) -> None:
        self.execute("PRAGMA query_only = ON")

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

    @contextmanager
    def trial(self) -> Iterator[None]:
        """A transaction that is always undone."""
        self.execute("BEGIN")
        try:
            yield
        finally:
            self.rollback()

    def value(self, query: str, *parameters: object) -> Any:
        row = self.execute(query, parameters).fetchone()
        return row[0] if row else None

    def column(self, query: str, *parameters: object) -> list[Any]:
        return [row[0] for row in self.execute(query, parameters)]

    def counts(self, query: str, *parameters: object) -> dict[str, int]:
        return {row[0]: row[1] for row in self.execute(query, parameters)}

    def make_durable(self) -> None:
        """From here on, what is committed survives a power cut. People's answers cannot be bought again."""
        if not self.in_transaction:
            self.execute("PRAGMA synchronous = FULL")


@contextmanager
def store_errors() -> Iterator[None]:
    try:
        yield
    except sqlite3.OperationalError as error:
        raise Stopped(
            f"Could not use the store ({error}). Check the disk's space and permissions, then run the same command."
        ) from None
    except sqlite3.DatabaseError as error:
        if type(error) is not sqlite3.DatabaseError:
            raise  # Its subclasses are mistakes of ours.
        raise InputError(
            f"The project's store.sqlite is damaged, or is no store ({error}). Restore it from a backup."
        ) from None

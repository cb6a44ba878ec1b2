"""A consistent copy of a store, while others write to it."""

import sqlite3
from contextlib import closing, suppress
from pathlib import Path

from chiaroscuro.pipeline.files.writing import atomic
from chiaroscuro.pipeline.store import remembered
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.opening import connect

# An attempt cannot go on without its post. The posts' hashes stay, so that `ingest` can put each text back.
_WITHOUT_POSTS = """
    UPDATE posts SET state = 'fresh' WHERE state = 'used' AND id IN (SELECT post_id FROM attempts WHERE state = 'open');
    UPDATE attempts SET state = 'retired' WHERE state = 'open';
    UPDATE posts SET title = '', body = '', state = iif(state = 'fresh', 'absent', state)
    WHERE NOT sample AND state != 'topic';
    DELETE FROM meta WHERE key LIKE 'read:%';
    VACUUM;
"""


def copy(store: Store, target: Path, without_posts: bool, outside_files: list[Path]) -> None:
    """Copy the store. The copy is told of `outside_files`, in place of the paths that the store has."""
    with atomic(target) as partial:
        partial.touch(0o600)
        with closing(connect(partial.absolute().as_uri())) as copied:
            store.backup(copied)
            copied.execute("PRAGMA journal_mode = DELETE")
            remembered.OUTSIDE_FILES.set(copied, outside_files)
            if without_posts:
                copied.executescript(_WITHOUT_POSTS)


def project_id_in(path: Path) -> str | None:
    """The id of the project that this file is a store of. It is empty for an older store, and None for no store."""
    with suppress(sqlite3.DatabaseError), closing(connect(f"{path.absolute().as_uri()}?immutable=1")) as store:
        return remembered.PROJECT_ID.get(store)
    return None

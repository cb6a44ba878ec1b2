"""A consistent copy of a store, while others write to it."""

from contextlib import closing
from pathlib import Path

from chiaroscuro.pipeline.files.writing import atomic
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


def copy(store: Store, target: Path, without_posts: bool) -> None:
    with atomic(target) as partial:
        partial.touch(0o600)
        with closing(connect(partial.absolute().as_uri())) as copied:
            store.backup(copied)
            copied.execute("PRAGMA journal_mode = DELETE")
            if without_posts:
                copied.executescript(_WITHOUT_POSTS)


def is_store(path: Path) -> bool:
    with path.open("rb") as file:
        return file.read(15) == b"SQLite format 3"

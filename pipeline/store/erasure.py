"""A takedown, and a post that was withdrawn at its source: the only things that erase."""

import json
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.store import ledger
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.opening import backups_of, connect

READERS_WAIT_MS = 3000
_SCENES = "SELECT id FROM scenes WHERE source_id = :post"
_VERSIONS = f"SELECT id FROM versions WHERE scene_id IN ({_SCENES})"
_IN_ANY_FORMAT = (
    "UPDATE posts SET state = 'dropped', reason = :reason, title = '', body = '', cues = '' WHERE id = :post",
    # Format 1 deleted the attempts that it gave up, so a reply without an attempt may be of any post.
    f"""UPDATE calls SET text = '' WHERE subject IN (SELECT id FROM attempts WHERE post_id = :post)
        OR subject IN ('preview-' || :post, 's' || :post) OR {ledger.VERSION_OF.format("subject")} IN ({_VERSIONS})
        OR (stage IN ('draft', 'render', 'repair', 'judge') AND subject GLOB 's???????????'
            AND subject NOT IN (SELECT id FROM attempts UNION ALL SELECT id FROM versions))""",
    "UPDATE attempts SET outcome = NULL, state = iif(state = 'open', 'retired', state) WHERE post_id = :post",
    f"UPDATE answers SET note = '' WHERE item_id IN (SELECT id FROM items WHERE scene_id IN ({_SCENES}))",
)
_IN_FORMAT_1 = (
    f"UPDATE versions SET version = :blank WHERE scene_id IN ({_SCENES})",
    "UPDATE scenes SET state = 'dropped', reason = :reason WHERE source_id = :post",
)
_IN_FORMAT_2 = (
    f"UPDATE revisions SET version = :blank, reason = '' WHERE version_id IN ({_VERSIONS})",
    f"UPDATE drops SET reason = :reason WHERE scene_id IN ({_SCENES})",
    # A stopped run quotes one failed attempt, after its id.
    "UPDATE runs SET stopped = substr(stopped, 1, instr(stopped, '`).') + 2) WHERE EXISTS "
    "(SELECT 1 FROM attempts WHERE post_id = :post AND instr(stopped, id || '`).'))",
)


def erase(store: Store, post_id: str, reason: str) -> None:
    """The hashes stay, so that the post is not taken in again. So do the labels and the token counts."""
    values = {"post": post_id, "reason": reason, "blank": json.dumps({"sentence": "", "agents": [{}, {}]})}
    with store.transaction():
        for statement in _IN_ANY_FORMAT + (_IN_FORMAT_1 if store.value("PRAGMA user_version") == 1 else _IN_FORMAT_2):
            store.execute(statement, values)


def withdraw(store: Store, path: Path, post_ids: Sequence[str]) -> None:
    """Erase posts that their source marks as removed. Their scenes stay until the maintainer drops them."""
    named = "IN (SELECT value FROM json_each(?))"
    statements = (
        "UPDATE posts SET state = 'withdrawn', title = '', body = '', cues = '' WHERE state != 'dropped' AND "
        f"id {named}",
        f"UPDATE attempts SET state = 'retired' WHERE state = 'open' AND post_id {named}",
    )
    with ExitStack() as opened:
        backups = [opened.enter_context(closing(connect(file.absolute().as_uri()))) for file in backups_of(path)]
        for own in (*backups, store):
            with own.transaction():
                for statement in statements:
                    own.execute(statement, (json.dumps(post_ids),))
            purge(own)


def erase_from_backups(path: Path, post_id: str, reason: str) -> None:
    for file in backups_of(path):
        with closing(connect(file.absolute().as_uri())) as backup:
            erase(backup, post_id, reason)
            purge(backup)


def purge(store: Store) -> None:
    """Erased text lingers in free pages and in the log until both are rewritten."""
    store.executescript(f"VACUUM; PRAGMA busy_timeout = {READERS_WAIT_MS}")
    if store.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise Stopped(
            "The post is out of the project, but its text is still in the store's file, because another program is "
            "reading it. Close that program, then run the same command."
        )

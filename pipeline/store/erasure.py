"""A takedown, a post that was withdrawn at its source, and a worker's withdrawal: the only things that erase."""

import json
from collections.abc import Iterator, Sequence
from contextlib import closing
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import Stopped
from chiaroscuro.pipeline.store import attempts, scenes, workers
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.opening import backups_of, connect
from chiaroscuro.pipeline.support.similarity import run_hashes

READERS_WAIT_MS = 3000
_SCENES = "SELECT id FROM scenes WHERE source_id = :post"
_ATTEMPTS = "SELECT id FROM attempts WHERE post_id = :post"
_VERSIONS = f"SELECT id FROM versions WHERE scene_id IN ({_SCENES})"

_IN_ANY_FORMAT = (
    "UPDATE posts SET state = 'dropped', reason = :reason, title = '', body = '', cues = '' WHERE id = :post",
    f"UPDATE calls SET text = '' WHERE subject IN ({_ATTEMPTS}) OR subject IN ({_VERSIONS})",
    "UPDATE calls SET text = '' WHERE subject IN (SELECT value FROM json_each(:subjects))",
    # In earlier formats a preview's replies were stored under its post's id.
    "UPDATE calls SET text = '' WHERE subject IN ('preview-' || :post, 's' || :post)",
    # Format 1 deleted the attempts that it gave up, so a reply that is of no attempt or trial may be of any post.
    """UPDATE calls SET text = '' WHERE stage IN ('draft', 'render', 'repair', 'judge') AND subject GLOB 's???????????'
        AND subject NOT IN (SELECT id FROM attempts UNION ALL SELECT id FROM versions)
        AND subject NOT IN (SELECT value FROM json_each(:other_trials))""",
    "UPDATE attempts SET outcome = NULL, state = iif(state = 'open', 'retired', state) WHERE post_id = :post",
    f"UPDATE answers SET note = '' WHERE item_id IN (SELECT id FROM items WHERE scene_id IN ({_SCENES}))",
)
_ONLY_IN_FORMAT_1 = (
    f"UPDATE versions SET version = :blank WHERE scene_id IN ({_SCENES})",
    "UPDATE scenes SET state = 'dropped', reason = :reason WHERE source_id = :post",
)
_SINCE_FORMAT_2 = (
    f"UPDATE revisions SET version = :blank, reason = '' WHERE version_id IN ({_VERSIONS})",
    f"UPDATE drops SET reason = :reason WHERE scene_id IN ({_SCENES})",
)
_SINCE_FORMAT_3 = (f"DELETE FROM quotes WHERE attempt_id IN ({_ATTEMPTS})",)
_OF_A_WORKER = (
    "DELETE FROM answers WHERE person = :name",
    "DELETE FROM assignments WHERE annotator = :name",
    "DELETE FROM links WHERE person = :name",
    "DELETE FROM voids WHERE person = :name",
    # Which scenes were practised on stays known, since their labels were shown.
    "UPDATE checks SET right_labels = NULL WHERE worker = :name",
    "UPDATE workers SET external_id = name, consent = NULL WHERE name = :name",
)


class Traces(NamedTuple):
    """What came of a post. The store knows this, and tells it to its backups, whose older formats do not."""

    post_id: str
    # The ledger's subjects that are about its scenes.
    subjects: list[str]
    # What the log quotes of its failed attempts.
    quotes: list[str]
    # Its scenes' ways, which later attempts may have been shown.
    ways: set[str]
    # The trials of other posts, whose replies stay.
    other_trials: list[str]


def traces_of(store: Store, post_id: str) -> Traces:
    post = {"post": post_id}
    subjects = store.execute(f"SELECT DISTINCT subject FROM calls WHERE scene_id IN ({_SCENES})", post)
    quotes = store.execute(f"SELECT text FROM quotes WHERE attempt_id IN ({_ATTEMPTS})", post)
    other_trials = store.column("SELECT attempt_id FROM trials WHERE post_id != ?", post_id)
    ways = set()
    for scene_id in scenes.of_post(store, post_id):
        for row in scenes.rows_of(store, scene_id):
            ways |= {agent.way for agent in row.version.agents if agent.way}
    return Traces(post_id, [subject for (subject,) in subjects], [text for (text,) in quotes], ways, other_trials)


def erase(store: Store, traces: Traces, reason: str) -> None:
    """Erase a post and all that was written from it, in a store of any format.

    The hashes stay, so that the post is not taken in again. So do the labels and the token counts.
    """
    store_format = store.value("PRAGMA user_version")
    statements = list(_IN_ANY_FORMAT)
    statements += _ONLY_IN_FORMAT_1 if store_format == 1 else _SINCE_FORMAT_2
    if store_format >= 3:
        statements += _SINCE_FORMAT_3
    values = {
        "post": traces.post_id,
        "subjects": json.dumps(traces.subjects),
        "other_trials": json.dumps(traces.other_trials),
        "reason": reason,
        "blank": json.dumps({"sentence": "", "agents": [{}, {}]}),
    }
    with store.transaction():
        if store_format >= 3:
            _keep_run_hashes(store, [traces.post_id])
        for statement in statements:
            store.execute(statement, values)
        if store_format >= 3:
            attempts.stop_showing(store, traces.ways)
        if store_format >= 2:
            store.executemany("UPDATE runs SET stopped = replace(stopped, ?, '')", [(text,) for text in traces.quotes])


def erase_from_backups(path: Path, traces: Traces, reason: str) -> None:
    for backup in _opened_backups(path):
        erase(backup, traces, reason)
        purge(backup)


def withdraw(store: Store, path: Path, post_ids: Sequence[str]) -> None:
    """Erase posts that their source marks as removed. Their scenes stay until the maintainer drops them."""
    for backup in _opened_backups(path):
        _withdraw_from(backup, post_ids)
    _keep_run_hashes(store, post_ids)
    _withdraw_from(store, post_ids)


def _withdraw_from(store: Store, post_ids: Sequence[str]) -> None:
    ids = (json.dumps(post_ids),)
    with store.transaction():
        store.execute(
            "UPDATE posts SET state = 'withdrawn', title = '', body = '', cues = '' "
            "WHERE state != 'dropped' AND id IN (SELECT value FROM json_each(?))",
            ids,
        )
        store.execute(
            "UPDATE attempts SET state = 'retired' "
            "WHERE state = 'open' AND post_id IN (SELECT value FROM json_each(?))",
            ids,
        )
    purge(store)


def erase_worker(store: Store, path: Path, name: str) -> None:
    """Erase a worker's id, consent and answers, here and in the copies that an upgrade made."""
    for backup in _opened_backups(path):
        if backup.value("PRAGMA user_version") >= 2:
            _erase_worker_from(backup, name)
            purge(backup)
    with store.transaction():
        # This takes their answers out of the standing, while they can still be found.
        workers.withdraw(store, name)
        _erase_worker_from(store, name)
        store.execute("DELETE FROM on_screen WHERE person = ?", (name,))
    purge(store)


def _erase_worker_from(store: Store, name: str) -> None:
    with store.transaction():
        for statement in _OF_A_WORKER:
            store.execute(statement, {"name": name})


def _keep_run_hashes(store: Store, post_ids: Sequence[str]) -> None:
    for post_id in post_ids:
        hashes = run_hashes(store.value("SELECT body FROM posts WHERE id = ?", post_id) or "")
        store.executemany("INSERT OR IGNORE INTO erased_runs VALUES (?, ?)", [(post_id, hash) for hash in hashes])


def _opened_backups(path: Path) -> Iterator[Store]:
    """The copies that were made of this store before each upgrade."""
    for file in backups_of(path):
        with closing(connect(file.absolute().as_uri())) as backup:
            yield backup


def purge(store: Store) -> None:
    """Erased text lingers in free pages and in the log until both are rewritten."""
    store.executescript(f"VACUUM; PRAGMA busy_timeout = {READERS_WAIT_MS}")
    if store.value("PRAGMA wal_checkpoint(TRUNCATE)"):
        raise Stopped(
            "It is out of the project, but its text is still in the store's file, because another program is "
            "reading it. Close that program, then run the same command."
        )

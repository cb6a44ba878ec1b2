"""The posts of a project."""

import json
from collections.abc import Callable, Iterator, Sequence
from functools import cache

from chiaroscuro.pipeline.records import Post, PostState
from chiaroscuro.pipeline.store import remembered
from chiaroscuro.pipeline.store.database import Store

# The states of a post whose text is gone, each with the reason why a copy of it is left out.
ERASED: dict[str, str] = {PostState.DROPPED: "taken_down", PostState.WITHDRAWN: "removed"}
_COLUMNS = "id, title, body, origin, external_id, state = 'topic' AS is_topic"
_POST = f"SELECT {_COLUMNS} FROM posts"


def add(store: Store, post: Post, cues: str, sample: bool) -> int:
    cursor = store.execute(
        "INSERT INTO posts (id, state, sample, cues, external_id, origin, title, body) "
        "VALUES (?, 'fresh', ?, ?, ?, ?, ?, ?)",
        (post.id, sample, cues, post.external_id, post.origin, post.title, post.body),
    )
    return cursor.lastrowid or 0


def set_topics(store: Store, listed: Sequence[Post]) -> None:
    """Make these the topics to write from. Earlier ones stay stored, since attempts refer to them."""
    with store.transaction():
        store.executemany(
            "INSERT OR IGNORE INTO posts (id, state, sample, cues, origin, title, body) "
            "VALUES (?, 'topic', 0, '', ?, '', ?)",
            [(topic.id, topic.origin, topic.body) for topic in listed],
        )
        remembered.TOPICS.set(store, [topic.id for topic in listed])


def topics(store: Store) -> list[Post]:
    return [by_id(store, topic_id) for topic_id in remembered.TOPICS.get(store)]


def put_back(store: Store, post: Post, cues: Callable[[Post], str]) -> bool:
    """Give a post its text again, if it comes from a backup that left the text out."""
    if not store.value("SELECT 1 FROM posts WHERE id = ? AND body = '' AND state IN ('absent', 'used')", post.id):
        return False
    store.execute(
        "UPDATE posts SET title = ?, body = ?, cues = ?, state = iif(state = 'used', state, 'fresh') WHERE id = ?",
        (post.title, post.body, cues(post), post.id),
    )
    return True


def known_as(store: Store, post: Post, sample: bool) -> str | None:
    """The reason to leave out a post whose very text the store has seen, or None if the text is new."""
    row = store.execute("SELECT state, sample FROM posts WHERE id = ?", (post.id,)).fetchone()
    if row is None:
        return None
    if row["sample"] and not sample:
        # The user has named the packaged narratives as a source of their own.
        store.execute("UPDATE posts SET sample = 0 WHERE id = ?", (post.id,))
    return ERASED.get(row["state"], "duplicate")


def erased(store: Store) -> dict[str, str]:
    rows = store.execute("SELECT id, state FROM posts WHERE state IN ('dropped', 'withdrawn')")
    return {id: ERASED[state] for id, state in rows}


def headers(store: Store) -> Iterator[Post]:
    """The project's own posts that were not erased, each with an empty body, which saves reading it."""
    query = """
        SELECT id, title, '' AS body, origin, external_id FROM posts
        WHERE state NOT IN ('dropped', 'withdrawn', 'topic') AND NOT sample
    """
    return (Post(**row) for row in store.execute(query))


def by_id(store: Store, id: str) -> Post:
    return Post(**store.execute(f"{_POST} WHERE id = ?", (id,)).fetchone())


def by_number(store: Store, number: int) -> Post:
    return Post(**store.execute(f"{_POST} WHERE number = ?", (number,)).fetchone())


def uses_samples(store: Store) -> bool:
    """Whether the project has never had a post or a topic of its own."""
    return not store.value("SELECT 1 FROM posts WHERE NOT sample")


def named(store: Store, id: str) -> list[str]:
    """The posts that have this id, here or in their source."""
    return store.column("SELECT id FROM posts WHERE ? IN (id, external_id) AND state != 'topic'", id)


def is_free(store: Store, id: str) -> bool:
    """Whether an attempt may begin with this post or topic."""
    query = "SELECT 1 FROM posts WHERE id = ? AND state = 'fresh' AND sample = ?"
    return bool(store.value(query, id, uses_samples(store))) or id in remembered.TOPICS.get(store)


def is_taken_down(store: Store, id: str | None) -> bool:
    return bool(store.value("SELECT 1 FROM posts WHERE id = ? AND state = 'dropped'", id))


def taken_down_scenes(store: Store) -> set[str]:
    return set(store.column("SELECT s.id FROM scenes s JOIN posts p ON p.id = source_id WHERE p.state = 'dropped'"))


def fresh(store: Store) -> list[tuple[int, frozenset[str]]]:
    """The number and cues of each post that may still be used."""
    # Many posts have the same cues, and share one set.
    shared = cache(lambda cues: frozenset(cues.split()))
    rows = store.execute("SELECT number, cues FROM posts WHERE state = 'fresh' AND sample = ?", (uses_samples(store),))
    return sorted((number, shared(cues)) for number, cues in rows)


def counts(store: Store) -> dict[str, int]:
    query = "SELECT state, count(*) FROM posts WHERE sample = ? AND state != 'topic' GROUP BY state"
    return store.counts(query, uses_samples(store))


def set_cues(store: Store, cues: Callable[[Post], str]) -> None:
    for number in store.column("SELECT number FROM posts WHERE state = 'fresh'"):
        store.execute("UPDATE posts SET cues = ? WHERE number = ?", (cues(by_number(store, number)), number))


def everything(store: Store) -> Iterator[tuple[Post, str]]:
    """Each post in use, with its state."""
    query = f"SELECT state, {_COLUMNS} FROM posts WHERE sample = ? AND state != 'topic' ORDER BY number"
    for row in store.execute(query, (uses_samples(store),)):
        yield Post(**{field: row[field] for field in Post.model_fields}), row["state"]


def are_from_reddit(store: Store, ids: Sequence[str]) -> bool:
    """Whether most of these posts were read from Reddit, or use the words of its AITA forum."""
    query = """
        SELECT avg(origin LIKE '%reddit%' OR title || body GLOB '*AITA*' OR title || body GLOB '*WIBTA*') > 0.5
        FROM posts WHERE body != '' AND id IN (SELECT value FROM json_each(?))
    """
    return bool(store.value(query, json.dumps(ids)))


def fresh_with(store: Store, text: str) -> list[Post]:
    query = "SELECT id FROM posts WHERE state = 'fresh' AND instr(title || ' ' || body, ?)"
    return [by_id(store, post_id) for post_id in store.column(query, text)]


def set_text(store: Store, post_id: str, title: str, body: str) -> None:
    store.execute("UPDATE posts SET title = ?, body = ? WHERE id = ?", (title, body, post_id))

"""Apply a source's removals to the posts that are stored already."""

from collections import defaultdict
from collections.abc import Iterator
from typing import NamedTuple

from chiaroscuro.pipeline.project import STORE_NAME, Project
from chiaroscuro.pipeline.records import Post
from chiaroscuro.pipeline.sources.afterwords import possible_stories
from chiaroscuro.pipeline.sources.markers import is_notice
from chiaroscuro.pipeline.sources.screening import Screened
from chiaroscuro.pipeline.store import erasure, posts, scenes
from chiaroscuro.pipeline.support.phrases import words_of
from chiaroscuro.pipeline.support.seeds import digest


def possible_ids(row: Screened) -> Iterator[str]:
    """Yield each id that this post may be stored under.

    An id is a hash of the story, which an earlier release or an earlier copy may have cut elsewhere.
    """
    return (digest(words_of(story)) for story in possible_stories(row.whole))


class _RemovedRow(NamedTuple):
    # None if the row has no title left.
    title_hash: str | None
    file: str


class Removals:
    """The rows that were marked as removed. They are applied at the end, so that the order of rows does not matter."""

    def __init__(self) -> None:
        self._external_ids_by_post_id: dict[str, set[str | None]] = defaultdict(set)
        self._rows_by_external_id: dict[str, list[_RemovedRow]] = defaultdict(list)

    def note(self, row: Screened) -> None:
        post = row.post
        for post_id in {post.id, *possible_ids(row)}:
            self._external_ids_by_post_id[post_id].add(post.external_id)
        if post.external_id:
            has_title = post.title and not is_notice(post.title, "")
            title_hash = _title_hash(post) if has_title else None
            self._rows_by_external_id[post.external_id].append(_RemovedRow(title_hash, _file(post)))

    def apply(self, project: Project) -> dict[str, list[str]]:
        """Withdraw the stored posts that the removed rows stand for. Returns each with the scenes that came from it."""
        if not self._external_ids_by_post_id:
            return {}
        store = project.store
        post_ids = [post.id for post in posts.headers(store) if self._has_text_of(post) or self._has_id_of(post)]
        # A dry run holds a transaction that it will undo, and an erasure could not be undone.
        if post_ids and not store.in_transaction:
            erasure.withdraw(store, project.folder / STORE_NAME, post_ids)
        return {post_id: scenes.of_post(store, post_id) for post_id in post_ids}

    def _has_text_of(self, post: Post) -> bool:
        # The same text under another id is a repost, which may well stand.
        for external_id in self._external_ids_by_post_id.get(post.id, ()):
            if external_id is None or post.external_id is None or external_id == post.external_id:
                return True
        return False

    def _has_id_of(self, post: Post) -> bool:
        """Match by the source's id, which must do where a removed row has lost its text."""
        if not post.external_id:
            return False
        # A short id, or a number, may be just a row's place in some file.
        id_is_unique = len(post.external_id) > 4 and not post.external_id.isdigit()
        for row in self._rows_by_external_id.get(post.external_id, ()):
            if row.title_hash and post.title:
                if row.title_hash == _title_hash(post):
                    return True
            elif id_is_unique or row.file == _file(post):
                return True
        return False


def _title_hash(post: Post) -> str:
    return digest(words_of(post.title))


def _file(post: Post) -> str:
    return post.origin.partition(", ")[0]

"""Apply a source's removals to the posts that are stored already."""

from collections import defaultdict
from collections.abc import Iterator

from chiaroscuro.pipeline.project import STORE_NAME, Project
from chiaroscuro.pipeline.records import Post
from chiaroscuro.pipeline.sources.afterwords import possible_stories
from chiaroscuro.pipeline.sources.markers import is_notice
from chiaroscuro.pipeline.sources.screening import Screened
from chiaroscuro.pipeline.store import erasure, posts, scenes
from chiaroscuro.pipeline.support.phrases import words_of
from chiaroscuro.pipeline.support.seeds import digest


def possible_ids(row: Screened) -> Iterator[str]:
    """A post's id is a hash of its story, which an earlier release or an earlier copy may have cut elsewhere."""
    return (digest(words_of(story)) for story in possible_stories(row.whole))


class Removals:
    """The rows that were marked as removed. They are applied at the end, so that the order of rows does not matter."""

    def __init__(self) -> None:
        self._by_text = defaultdict[str, set[str | None]](set)
        self._by_id = defaultdict[str, list[tuple[str, str]]](list)

    def note(self, row: Screened) -> None:
        post = row.post
        for id in {post.id, *possible_ids(row)}:
            self._by_text[id].add(post.external_id)
        if post.external_id:
            title = "" if is_notice(post.title, "") else post.title
            self._by_id[post.external_id].append((title and digest(words_of(title)), _file(post)))

    def apply(self, project: Project) -> dict[str, list[str]]:
        """Returns the posts that were withdrawn, each with the scenes that came from it."""
        store = project.store
        found = [post.id for post in posts.headers(store) if self._covers(post)] if self._by_text else []
        # A dry run holds a transaction that it will undo, and an erasure could not be undone.
        if found and not store.in_transaction:
            erasure.withdraw(store, project.folder / STORE_NAME, found)
        return {id: scenes.of_post(store, id) for id in found}

    def _covers(self, post: Post) -> bool:
        own = post.external_id
        # The same text under another id is a repost, which may well stand.
        if any(None in (own, other) or own == other for other in self._by_text.get(post.id, ())):
            return True
        # The text is gone, so the id must do. A short number may be just a row's place in some file.
        return any(
            title == digest(words_of(post.title))
            if title and post.title
            else file == _file(post) or (len(own or "") > 4 and not (own or "").isdigit())
            for title, file in self._by_id.get(own or "", ())
        )


def _file(post: Post) -> str:
    return post.origin.partition(", ")[0]

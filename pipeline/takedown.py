"""Remove a scene from the set, or erase a post with all that came of it."""

import json

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.export import DEFAULT_EXPORT, export
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.taxonomy.records import Record


class Dropped(Record):
    scenes: list[str]
    posts: list[str]
    # Releases that hold one of the scenes. They never change, so a new one must replace them.
    releases: list[str]


def drop(project: Project, id: str, reason: str, with_post: bool) -> Dropped:
    """`id` names a scene, a version or a post; a post also goes by its id in the source."""
    store = project.store
    with project.writing():
        scene_id = scenes.resolve(store, id)
        if scene_id and with_post:
            id = store.value("SELECT source_id FROM scenes WHERE id = ?", scene_id) or id
        posts = (
            [] if scene_id and not with_post else store.column("SELECT id FROM posts WHERE ? IN (id, external_id)", id)
        )
        if len(posts) > 1:
            raise InputError(f"Several posts have the id '{id}' in their source. Name one of: {', '.join(posts[:10])}.")
        if not posts and (with_post or not scene_id):
            kind = "post" if with_post else "scene or post"
            raise InputError(f"There is no {kind} for '{id}' in this project. `export` lists the ids.")
        ids = store.column("SELECT id FROM scenes WHERE source_id = ?", posts[0]) if posts else [scene_id or id]
        with store.transaction():
            for one in ids:
                scenes.set_state(store, one, "dropped", reason)
            for post in posts:
                _erase(store, post, reason)
        if posts:
            # Deleted text lingers in free pages and in the log until both are rewritten.
            store.executescript("VACUUM; PRAGMA wal_checkpoint(TRUNCATE)")
        if (project.folder / DEFAULT_EXPORT).exists():
            export(project, project.folder / DEFAULT_EXPORT)
    query = "SELECT DISTINCT release FROM released WHERE scene_id IN (SELECT value FROM json_each(?))"
    return Dropped(scenes=ids, posts=posts, releases=store.column(query, json.dumps(ids)))


def _erase(store: Store, post_id: str, reason: str) -> None:
    """The hashes stay, so that the post is not taken in again. So do the token counts."""
    own = {"post": post_id, "reason": reason, "blank": json.dumps({"sentence": "", "agents": [{}, {}]})}
    for statement in (
        "UPDATE posts SET state = 'dropped', reason = :reason, title = '', body = '', cues = '' WHERE id = :post",
        "UPDATE calls SET text = '' WHERE subject IN (SELECT id FROM attempts WHERE post_id = :post) "
        "OR subject = 'preview-' || :post "
        "OR subject IN (SELECT v.id FROM versions v JOIN scenes s ON s.id = scene_id WHERE source_id = :post)",
        "DELETE FROM attempts WHERE post_id = :post AND state = 'open'",
        "UPDATE attempts SET outcome = NULL WHERE post_id = :post",
        "UPDATE versions SET version = :blank WHERE scene_id IN (SELECT id FROM scenes WHERE source_id = :post)",
    ):
        store.execute(statement, own)

"""Remove a scene from the set, or erase a post with all that came of it."""

import mmap
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.operations.export import refresh_export
from chiaroscuro.pipeline.project import STORE_NAME, Project
from chiaroscuro.pipeline.store import decisions, erasure, posts, releases, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.outside_files import known_files
from chiaroscuro.taxonomy.records import Record

# A release is put together in a folder with this prefix, which a kill leaves behind.
UNFINISHED_RELEASE = ".release-"


class Dropped(Record):
    scenes: list[str]
    posts: list[str]
    # Releases that hold one of the scenes. They never change, so a new one must replace them.
    releases: list[str]
    # Files that may still hold the erased text: batch files, and those in the project's folder that quote it.
    files: list[Path]
    # Those of `scenes` and of `posts` that were gone already.
    dropped_before: list[str] = []
    erased_before: list[str] = []


def drop(project: Project, ids: Sequence[str], reason: str, with_post: bool) -> Dropped:
    """An id names a scene, a version, a review item or a post. A post also goes by its id in the source."""
    store = project.store
    with project.writing():
        named = [_named(store, id, with_post) for id in ids]
        found = list(dict.fromkeys(post for post, _ in named if post))
        ids = list(dict.fromkeys(id for _, own in named for id in own))
        dropped = [id for id in ids if scenes.standing_of(store, id).state == "dropped"]
        gone = [post for post in found if posts.is_taken_down(store, post)]
        texts = [posts.by_id(store, post).body for post in found]
        erased = (row for post, own in named if post for id in own for row in scenes.rows_of(store, id))
        texts += [one.version.sentence for row in erased for one in scenes.revisions_of(store, row.id)]
        with store.transaction():
            for post in found:
                erasure.erase(store, post, reason)
            for one in ids:
                decisions.set_dropped(store, one, True, reason)
        refresh_export(project)
        files = _clear_up(project, found, reason, texts) if found else []
    held = releases.standing_with(store, ids)
    return Dropped(scenes=ids, posts=found, releases=held, files=files, dropped_before=dropped, erased_before=gone)


def _named(store: Store, id: str, with_post: bool) -> tuple[str | None, list[str]]:
    """The post to erase, if any, and the scenes to drop."""
    scene_id = scenes.resolve(store, id)
    if scene_id and not with_post:
        return None, [scene_id]
    found = posts.named(store, (scene_id and scenes.rows_of(store, scene_id)[0].provenance.source_id) or id)
    if len(found) > 1:
        raise InputError(f"Several posts have the id '{id}' in their source. Name one of: {', '.join(found[:10])}.")
    if not found and scene_id:
        raise InputError(f"'{id}' has no post in this project, so nothing was dropped. Drop it without --post.")
    if not found:
        raise InputError(f"There is no scene or post for '{id}' here, so nothing was dropped. `find` lists the ids.")
    return found[0], scenes.of_post(store, found[0])


def _clear_up(project: Project, post_ids: Sequence[str], reason: str, texts: Iterable[str]) -> list[Path]:
    """Erase the copies that are ours alone, and list the files that only the user can decide about."""
    for post in post_ids:
        erasure.erase_from_backups(project.folder / STORE_NAME, post, reason)
    erasure.purge(project.store)
    for folder in list(project.folder.rglob(f"{UNFINISHED_RELEASE}*/")):
        shutil.rmtree(folder)
    # Plain words look the same in JSON, in CSV and in Markdown.
    runs = [max(re.findall(r"[A-Za-z0-9 ]{0,80}", text), key=len).encode() for text in texts if text]
    own = (
        path for path in sorted(project.folder.rglob("*")) if path.is_file() and not path.name.startswith(STORE_NAME)
    )
    quoting = [path.absolute() for path in own if _quotes(path, runs)]
    return list(dict.fromkeys([*quoting, *known_files(project.store)]))


def _quotes(path: Path, runs: Sequence[bytes]) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(run) >= 0 for run in runs if len(run) > 20)

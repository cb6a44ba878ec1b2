"""Remove a scene from the set, or erase a post with all that came of it."""

import mmap
import re
import shutil
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.operations.export import refresh_export
from chiaroscuro.pipeline.project import STORE_NAME, Project
from chiaroscuro.pipeline.records import SceneState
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


class _DropTarget(NamedTuple):
    """What one id stands for: the post to erase, if any, and the scenes to drop."""

    post_id: str | None
    scene_ids: list[str]


def drop(project: Project, ids: Sequence[str], reason: str, with_post: bool) -> Dropped:
    """Drop scenes, and erase posts with all that came of them. `with_post` also erases each scene's post.

    An id names a scene, a version, a review item or a post. A post also goes by its id in the source.
    """
    store = project.store
    with project.writing():
        targets = [_target_of(store, id, with_post) for id in ids]
        post_ids = list(dict.fromkeys(target.post_id for target in targets if target.post_id))
        scene_ids = list(dict.fromkeys(chain.from_iterable(target.scene_ids for target in targets)))
        dropped_before = [id for id in scene_ids if scenes.standing_of(store, id).state == SceneState.DROPPED]
        erased_before = [id for id in post_ids if posts.is_taken_down(store, id)]
        erased_texts = _texts_of(store, post_ids)
        traces = [erasure.traces_of(store, post_id) for post_id in post_ids]
        with store.transaction():
            for of_post in traces:
                erasure.erase(store, of_post, reason)
            for scene_id in scene_ids:
                decisions.set_dropped(store, scene_id, True, reason)
        refresh_export(project)
        files = _clear_up(project, traces, reason, erased_texts) if post_ids else []
    return Dropped(
        scenes=scene_ids,
        posts=post_ids,
        releases=releases.standing_with(store, scene_ids),
        files=files,
        dropped_before=dropped_before,
        erased_before=erased_before,
    )


def _target_of(store: Store, id: str, with_post: bool) -> _DropTarget:
    scene_id = scenes.resolve(store, id)
    if scene_id and not with_post:
        return _DropTarget(None, [scene_id])
    source_id = scenes.rows_of(store, scene_id)[0].provenance.source_id if scene_id else None
    post_ids = posts.named(store, source_id or id)
    if len(post_ids) > 1:
        raise InputError(f"Several posts have the id '{id}' in their source. Name one of: {', '.join(post_ids[:10])}.")
    if not post_ids and scene_id:
        raise InputError(f"'{id}' has no post in this project, so nothing was dropped. Drop it without --post.")
    if not post_ids:
        raise InputError(f"There is no scene or post for '{id}' here, so nothing was dropped. `find` lists the ids.")
    return _DropTarget(post_ids[0], scenes.of_post(store, post_ids[0]))


def _texts_of(store: Store, post_ids: Sequence[str]) -> list[str]:
    """Return these posts' texts, and every sentence that their scenes ever had."""
    texts = []
    for post_id in post_ids:
        texts.append(posts.by_id(store, post_id).body)
        for scene_id in scenes.of_post(store, post_id):
            for row in scenes.rows_of(store, scene_id):
                texts += [revision.version.sentence for revision in scenes.revisions_of(store, row.id)]
    return texts


def _clear_up(project: Project, traces: Sequence[erasure.Traces], reason: str, texts: Iterable[str]) -> list[Path]:
    """Erase the copies that are ours alone, and list the files that only the user can decide about."""
    for of_post in traces:
        erasure.erase_from_backups(project.folder / STORE_NAME, of_post, reason)
    erasure.purge(project.store)
    for folder in list(project.folder.rglob(f"{UNFINISHED_RELEASE}*/")):
        shutil.rmtree(folder)
    runs = [_longest_plain_run(text) for text in texts if text]
    quoting = []
    for path in sorted(project.folder.rglob("*")):
        if path.is_file() and not path.name.startswith(STORE_NAME) and _quotes(path, runs):
            quoting.append(path.absolute())
    return list(dict.fromkeys([*quoting, *known_files(project.store)]))


def _longest_plain_run(text: str) -> bytes:
    """Return the longest stretch of plain words in a text, since those look the same in JSON, CSV and Markdown."""
    runs: list[str] = re.findall(r"[A-Za-z0-9 ]{0,80}", text)
    return max(runs, key=len).encode()


def _quotes(path: Path, runs: Sequence[bytes]) -> bool:
    if not path.stat().st_size:
        return False
    with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
        return any(content.find(run) >= 0 for run in runs if len(run) > 20)

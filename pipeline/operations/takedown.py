"""Remove a scene from the set, or erase a post with all that came of it."""

import re
import shutil
from collections.abc import Sequence
from itertools import chain
from pathlib import Path
from typing import NamedTuple

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.operations.export import DEFAULT_EXPORT, refresh_export
from chiaroscuro.pipeline.operations.quoting_files import quoting_files
from chiaroscuro.pipeline.project import STORE_NAME, Project
from chiaroscuro.pipeline.records import Post, SceneState
from chiaroscuro.pipeline.store import decisions, erasure, ledger, posts, releases, remembered, scenes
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


class Erasing(NamedTuple):
    """What a drop is about to erase for good."""

    posts: list[Post]
    scenes: int


def to_be_erased(project: Project, ids: Sequence[str], with_post: bool) -> Erasing:
    store = project.store
    targets = [_target_of(store, id, with_post) for id in ids]
    by_post = {target.post_id: target.scene_ids for target in targets if target.post_id}
    post_ids = [post_id for post_id in by_post if not posts.is_taken_down(store, post_id)]
    return Erasing([posts.by_id(store, id) for id in post_ids], sum(len(by_post[id]) for id in post_ids))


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
        traces = [erasure.traces_of(store, post_id) for post_id in post_ids]
        # The files are searched first, and the store keeps their names. Once the text is erased it is too late.
        quoting = {of_post.post_id: quoting_files(project, _texts_of(store, of_post)) for of_post in traces}
        with store.transaction():
            for of_post in traces:
                _remember_quoting(project, of_post.post_id, quoting[of_post.post_id])
                erasure.erase(store, of_post, reason)
            for scene_id in scene_ids:
                decisions.set_dropped(store, scene_id, True, reason)
        refresh_export(project)
        files = _clear_up(project, traces, reason) if post_ids else []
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


def _texts_of(store: Store, traces: erasure.Traces) -> list[str]:
    """Return a post's text, every sentence that its scenes ever had, their retellings, and what the log quotes."""
    post = posts.by_id(store, traces.post_id)
    texts = [post.title, post.body, *traces.quotes]
    for scene_id in scenes.of_post(store, post.id):
        for row in scenes.rows_of(store, scene_id):
            texts += [revision.version.sentence for revision in scenes.revisions_of(store, row.id)]
            texts += [call.reply.text for call in ledger.calls_for(store, row.id) if call.stage == "variant"]
    # A pilot's page and a failed attempt have sentences that never became a scene.
    for reply in ledger.replies_from(store, post.id):
        texts += re.findall(r'"sentence":\s*"([^"]*)', reply)
    return texts


def _remember_quoting(project: Project, post_id: str, files: Sequence[Path]) -> None:
    # The export is written again without the scene.
    names = [name for name in map(project.relative, files) if name != DEFAULT_EXPORT]
    earlier = remembered.QUOTING_FILES.get(project.store, post_id)
    remembered.QUOTING_FILES.set(project.store, post_id, list(dict.fromkeys([*earlier, *names])))


def _clear_up(project: Project, traces: Sequence[erasure.Traces], reason: str) -> list[Path]:
    """Erase the copies that are ours alone, and list the files that only the user can decide about."""
    store = project.store
    for folder in list(project.folder.glob(f"releases/{UNFINISHED_RELEASE}*/")):
        shutil.rmtree(folder)
    named = []
    for of_post in traces:
        named += [project.folder.absolute() / name for name in remembered.QUOTING_FILES.get(store, of_post.post_id)]
    own_store = (project.folder / STORE_NAME).resolve()
    candidates = dict.fromkeys([*named, *known_files(store, project.folder)])
    files = [path for path in candidates if path.is_file() and path.resolve() != own_store]
    try:
        for of_post in traces:
            erasure.erase_from_backups(project.folder / STORE_NAME, of_post, reason)
        erasure.purge(store)
    except Stopped as stop:
        raise Stopped(str(stop) + "".join(f"\nIt may also be in {path}" for path in files)) from None
    return files

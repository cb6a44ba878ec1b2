"""Remove a scene from the set, or erase a post with all that came of it."""

import mmap
import re
import shutil
from collections.abc import Iterable, Sequence
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.calls.batch_files import known_files
from chiaroscuro.pipeline.operations.export import DEFAULT_EXPORT, export
from chiaroscuro.pipeline.project import STORE_NAME, Project
from chiaroscuro.pipeline.store import decisions, erasure, posts, releases, scenes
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


def drop(project: Project, id: str, reason: str, with_post: bool) -> Dropped:
    """`id` names a scene, a version, a review item or a post; a post also goes by its id in the source."""
    store = project.store
    with project.writing():
        scene_id = scenes.resolve(store, id)
        if scene_id and with_post:
            id = scenes.rows_of(store, scene_id)[0].provenance.source_id or id
        found = [] if scene_id and not with_post else posts.named(store, id)
        if len(found) > 1:
            raise InputError(f"Several posts have the id '{id}' in their source. Name one of: {', '.join(found[:10])}.")
        if not found and (with_post or not scene_id):
            kind = "post" if with_post else "scene or post"
            raise InputError(f"There is no {kind} for '{id}' in this project. `export` lists the ids.")
        ids = scenes.of_post(store, found[0]) if found else [scene_id or id]
        texts = [posts.by_id(store, post).body for post in found]
        texts += [row.version.sentence for one in ids if found for row in scenes.rows_of(store, one)]
        with store.transaction():
            for post in found:
                erasure.erase(store, post, reason)
            for one in ids:
                decisions.set_dropped(store, one, True, reason)
        if (project.folder / DEFAULT_EXPORT).exists():
            export(project, project.folder / DEFAULT_EXPORT)
        files = _clear_up(project, found, reason, texts) if found else []
    return Dropped(scenes=ids, posts=found, releases=releases.holding(store, ids), files=files)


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

"""Withdraw a version, here and on the Hub."""

import shutil
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.report.sections import plain_markdown
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import releases
from chiaroscuro.release import manifest
from chiaroscuro.release.history import folder_of
from chiaroscuro.release.hub import CARD, DATASET, Repository, connected, require_token, retraction_title
from chiaroscuro.release.result import DEFAULT_FOLDER, key_beside
from chiaroscuro.taxonomy.records import Record
from chiaroscuro.taxonomy.yaml_file import suggestion


class Retracted(Record):
    version: str
    repo: str | None
    deleted: list[Path]
    # Its key, which is the only copy of its hidden labels as they were, and its folder if that is outside the project.
    kept: list[Path]
    tag_deleted: bool
    # The files that were removed from the repository's head, if it showed this version.
    removed: list[str]
    # All that still holds the withdrawn scenes, and what to do about it.
    remains: list[str]


def check_retraction(project: Project, version: str, repo: str | None) -> Path | None:
    """Refuse a retraction that cannot be made. Returns the folder that it would delete."""
    taken = releases.versions(project.store)
    if version not in taken:
        raise InputError(f"This project has no release {version}. {suggestion(version, taken) if taken else ''}")
    if repo:
        require_token(repo)
    folder = folder_of(project, version)
    # A folder elsewhere may be the one that the original of this project still uses.
    return folder if folder and not project.relative(folder).is_absolute() else None


def retract(project: Project, version: str, reason: str, repo: str | None) -> Retracted:
    folder = check_retraction(project, version, repo)
    removed: list[str] = []
    tag_deleted = False
    with project.writing():
        # The Hub comes first, since that is what can fail.
        if repo:
            with connected(repo) as hub:
                removed = _clear_head(hub, version, reason)
                tag_deleted = version in hub.tags()
                if tag_deleted:
                    hub.api.delete_tag(repo, tag=version, repo_type=DATASET)
        releases.retract(project.store, version, reason)
        if folder:
            _delete(folder)
    kept_folder = folder_of(project, version)
    key = key_beside(folder or kept_folder or project.folder / DEFAULT_FOLDER / version)
    return Retracted(
        version=version,
        repo=repo,
        deleted=[folder] if folder else [],
        kept=[path for path in (kept_folder, key) if path and path.exists()],
        tag_deleted=tag_deleted,
        removed=removed,
        remains=_remains(project, version, repo, was_on_hub=bool(removed or tag_deleted)),
    )


def _clear_head(hub: Repository, version: str, reason: str) -> list[str]:
    """If the repository shows this version, leave only a notice in its place. Returns the files that were removed."""
    head = hub.head()
    if not head or head.version != version:
        return []
    ours = {*head.files, manifest.NAME} - {CARD}
    removed = sorted(hub.blobs().keys() & ours)
    notice = f"# {plain_markdown(head.name)}\n\nVersion {version} was retracted: {plain_markdown(reason)}\n"
    hub.commit(retraction_title(version), {CARD: notice.encode()}, removed)
    return removed


def _delete(folder: Path) -> None:
    """Delete a release's own files, but not its key. The folder stays if the user has put anything else in it."""
    listed = manifest.Manifest.model_validate_json((folder / manifest.NAME).read_bytes()).files
    for path in (*(folder / name for name in listed), folder / manifest.NAME):
        path.unlink(missing_ok=True)
    if not any(path.is_file() for path in folder.rglob("*")):
        shutil.rmtree(folder)


def _remains(project: Project, version: str, repo: str | None, was_on_hub: bool) -> list[str]:
    store = project.store
    remains = [
        f"Release {other} also holds a scene that was taken down. Retract that too."
        for other in releases.versions(store)
        if other not in releases.retracted(store) and releases.taken_down_in(store, other)
    ]
    if repo:
        opening = "The files" if was_on_hub else f"{repo} shows no version {version}. If it ever did, the files"
        remains.append(
            f"{opening} of {version} remain in the git history of {repo}, where anyone with access can load "
            "them by commit, and its Parquet files remain in the Hub's large-file storage. To purge them, call "
            f"huggingface_hub's HfApi().super_squash_history('{repo}', repo_type='dataset'), delete the tags that "
            "still point into the old history, and remove the old files with list_lfs_files and "
            "permanently_delete_lfs_files. That erases every earlier version, and cannot be undone. A pull request "
            "keeps its files even then, so delete any that there are."
        )
    else:
        remains.append("The Hub was not touched. If this version was published, run this again with --repo OWNER/NAME.")
    remains.append("Copies that people have downloaded or forked are beyond reach.")
    return remains

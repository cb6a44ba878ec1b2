"""Send a release to the Hugging Face Hub in one commit, and tag it."""

import hashlib
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils.tqdm import disable_progress_bars

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.support.console import console
from chiaroscuro.release import manifest
from chiaroscuro.taxonomy.records import Record

DATASET = "dataset"


class Published(Record):
    repo: str
    url: str
    tag: str
    private: bool
    files: list[str]
    removed: list[str] = []
    # published, already_there or dry_run
    outcome: str


def check(folder: Path, repo: str, public: bool, dry_run: bool) -> Published:
    """What would be sent. It needs no network."""
    described = manifest.verified(folder)
    if not dry_run and not get_token():
        raise InputError(f"Publishing needs a Hugging Face token that may write to {repo}. Set HF_TOKEN.")
    url, files = f"{HfApi().endpoint}/datasets/{repo}", [*described.files, manifest.NAME]
    return Published(repo=repo, url=url, tag=described.version, private=not public, files=files, outcome="dry_run")


def publish(folder: Path, repo: str, public: bool, dry_run: bool) -> Published:
    plan = check(folder, repo, public, dry_run)
    if dry_run:
        return plan
    if not console.is_terminal:
        disable_progress_bars()
    try:
        return _send(HfApi(), folder, plan)
    except InputError:
        raise
    except HFValidationError as error:
        raise InputError(f"'{repo}' cannot be a repository's name ({error}).") from None
    except Exception as error:  # The client lets its transport's errors through, and wraps others.
        cause = error if isinstance(error, HfHubHTTPError) else error.__cause__
        status = cause.response.status_code if isinstance(cause, HfHubHTTPError) else None
        if status == 401:
            raise InputError("The Hub refused the token. Set HF_TOKEN to a valid one.") from None
        if status == 403:
            raise InputError(f"The token may not write to {repo}. Use a write token, and a name of your own.") from None
        problem = f"HTTP {status}" if status else type(error).__name__
        raise Stopped(
            f"Publishing to {repo} broke off ({problem}). It is safe to run the same command again."
        ) from None


def _send(api: HfApi, folder: Path, plan: Published) -> Published:
    repo = plan.repo
    api.create_repo(repo, repo_type=DATASET, private=plan.private, exist_ok=True)
    is_private = api.dataset_info(repo).private
    if plan.private and is_private is False:
        raise InputError(f"{repo} is public, so this release would be too. Give --public if that is what you want.")
    content = (folder / manifest.NAME).read_bytes()
    own_blob = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
    result = plan.model_copy(update={"outcome": "already_there"})
    if plan.tag not in _tags(api, repo):
        stale = sorted(_blobs(api, repo, "main").keys() - {*plan.files, ".gitattributes"})
        additions = [CommitOperationAdd(name, folder / name) for name in plan.files]
        operations = [*additions, *map(CommitOperationDelete, stale)]
        commit = api.create_commit(repo, operations, commit_message=f"Release {plan.tag}", repo_type=DATASET)  # type: ignore[arg-type]
        api.create_tag(repo, tag=plan.tag, revision=commit.oid, repo_type=DATASET, exist_ok=True)
        result = plan.model_copy(update={"outcome": "published", "removed": stale})
    elif _blobs(api, repo, plan.tag).get(manifest.NAME) != own_blob:
        raise InputError(f"{repo} has a version {plan.tag} with other content. Release this under a new version.")
    if is_private and not plan.private:
        api.update_repo_settings(repo, private=False, repo_type=DATASET)
    return result


def _tags(api: HfApi, repo: str) -> list[str]:
    try:
        return [tag.name for tag in api.list_repo_refs(repo, repo_type=DATASET).tags]
    except HfHubHTTPError as error:
        if error.response.status_code == 404:  # Mirrors need not list their refs.
            return []
        raise


def _blobs(api: HfApi, repo: str, revision: str) -> dict[str, str]:
    entries = api.list_repo_tree(repo, recursive=True, revision=revision, repo_type=DATASET)
    return {entry.path: entry.blob_id for entry in entries if isinstance(entry, RepoFile)}

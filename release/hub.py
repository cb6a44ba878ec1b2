"""A dataset's repository on the Hugging Face Hub, and what its errors mean to a user."""

import tempfile
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path

from huggingface_hub import CommitOperation, CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils.tqdm import disable_progress_bars
from pydantic import ValidationError

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.support.console import console
from chiaroscuro.release import manifest
from chiaroscuro.release.manifest import Manifest

DATASET = "dataset"
CARD = "README.md"


def retraction_title(version: str) -> str:
    return f"Retract {version}"


class Repository:
    def __init__(self, name: str) -> None:
        self.name = name
        self.api = HfApi()
        self.url = f"{self.api.endpoint}/datasets/{name}"

    def tags(self) -> list[str]:
        with _none_if_absent():
            return [tag.name for tag in self.api.list_repo_refs(self.name, repo_type=DATASET).tags]
        return []

    def blobs(self, revision: str = "main") -> dict[str, str]:
        with _none_if_absent():
            entries = self.api.list_repo_tree(self.name, recursive=True, revision=revision, repo_type=DATASET)
            return {entry.path: entry.blob_id for entry in entries if isinstance(entry, RepoFile)}
        return {}

    def revisions(self) -> list[str]:
        """Every branch, tag and pull request, and every commit that one of them leads to."""
        refs = self.api.list_repo_refs(self.name, repo_type=DATASET, include_pull_requests=True)
        names = ["main", *(ref.name for ref in (*refs.branches, *refs.tags))]
        names += [ref.ref for ref in refs.pull_requests or ()]
        revisions = dict.fromkeys(names)
        for name in set(names):
            with _none_if_absent():
                history = self.api.list_repo_commits(self.name, repo_type=DATASET, revision=name)
                revisions |= dict.fromkeys(commit.commit_id for commit in history)
        return list(revisions)

    def has_retracted(self, version: str) -> bool:
        with _none_if_absent():
            commits = self.api.list_repo_commits(self.name, repo_type=DATASET)
            return any(commit.title == retraction_title(version) for commit in commits)
        return False

    def read(self, name: str, revision: str = "main") -> bytes:
        with tempfile.TemporaryDirectory() as cache:
            file = self.api.hf_hub_download(self.name, name, repo_type=DATASET, revision=revision, cache_dir=cache)
            return Path(file).read_bytes()

    def head(self) -> Manifest | None:
        """The release of ours that visitors see, if there is one."""
        with suppress(ValidationError), _none_if_absent():
            return Manifest.model_validate_json(self.read(manifest.NAME)) if manifest.NAME in self.blobs() else None
        return None

    def commit(self, message: str, files: dict[str, Path | bytes], removed: Sequence[str] = ()) -> str:
        operations: list[CommitOperation] = [CommitOperationAdd(name, content) for name, content in files.items()]
        operations += [CommitOperationDelete(name) for name in removed]
        return str(self.api.create_commit(self.name, operations, commit_message=message, repo_type=DATASET).oid)

    def is_private(self) -> bool | None:
        """None if there is no such repository."""
        with _none_if_absent():
            return self.api.dataset_info(self.name).private
        return None


@contextmanager
def _none_if_absent() -> Iterator[None]:
    try:
        yield
    except HfHubHTTPError as error:
        if error.response.status_code != 404:
            raise


def require_token(repo: str) -> None:
    if not get_token():
        raise InputError(f"This needs a Hugging Face token that may write to {repo}. Set HF_TOKEN.")


@contextmanager
def connected(repo: str) -> Iterator[Repository]:
    """The repository. What goes wrong while it is used becomes one message, which quotes the Hub."""
    if not console.is_terminal:
        disable_progress_bars()
    try:
        yield Repository(repo)
    except InputError:
        raise
    except HFValidationError as error:
        raise InputError(f"'{repo}' cannot be a repository's name ({error}).") from None
    except Exception as error:  # The client lets its transport's errors through, and wraps others.
        raise _in_our_words(error, repo) from None


def _in_our_words(error: Exception, repo: str) -> InputError | Stopped:
    cause = error if isinstance(error, HfHubHTTPError) else error.__cause__
    if not isinstance(cause, HfHubHTTPError):
        return Stopped(f"The Hub did not answer ({type(error).__name__}). It is safe to run the same command again.")
    # The client reports a card that the Hub's check refused as a plain ValueError.
    if type(error) is ValueError:
        return InputError(f"The Hub refused the card ({_quotable(str(error))}). Correct that, and release again.")

    status = cause.response.status_code
    words = _quotable(cause.server_message or "no reason given")
    if status == 401:
        return InputError(f"The Hub refused the token ({words}). Set HF_TOKEN to a valid one.")
    if status == 403:
        return InputError(f"The token may not write to {repo} ({words}). Use a write token, and a name of your own.")
    if status in (402, 413, 422):
        return InputError(f"The Hub refused ({words}). Nothing more was changed.")
    return Stopped(f"The Hub broke off (HTTP {status}: {words}). It is safe to run the same command again.")


def _quotable(message: str) -> str:
    """The Hub's message on one short line, without our token."""
    if token := get_token():
        message = message.replace(token, "[token]")
    return " ".join(message.split())[:400].rstrip(".")

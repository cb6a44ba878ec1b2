"""Change a dataset on the Hugging Face Hub. Only files that a manifest of ours lists are ever deleted."""

import hashlib
import re
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from pathlib import Path

from huggingface_hub import CommitOperationAdd, CommitOperationDelete, HfApi, get_token
from huggingface_hub.errors import HfHubHTTPError, HFValidationError
from huggingface_hub.hf_api import RepoFile
from huggingface_hub.utils.tqdm import disable_progress_bars
from pydantic import ValidationError

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.files.reading import read_text
from chiaroscuro.pipeline.project import STORE_NAME
from chiaroscuro.pipeline.store import releases, runs
from chiaroscuro.pipeline.store.opening import open_store
from chiaroscuro.pipeline.support.console import console, plural
from chiaroscuro.release import manifest
from chiaroscuro.release.manifest import Manifest
from chiaroscuro.release.result import Published, Publishing
from chiaroscuro.release.versions import rank

DATASET = "dataset"
CARD = "README.md"
_LEADERBOARD = "<!-- leaderboard -->"


class Repository:
    def __init__(self, name: str) -> None:
        self.name, self.api = name, HfApi()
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

    def read(self, name: str) -> bytes:
        with tempfile.TemporaryDirectory() as cache:
            return Path(self.api.hf_hub_download(self.name, name, repo_type=DATASET, cache_dir=cache)).read_bytes()

    def head(self) -> Manifest | None:
        """The release of ours that visitors see, if there is one."""
        with suppress(ValidationError), _none_if_absent():
            return Manifest.model_validate_json(self.read(manifest.NAME)) if manifest.NAME in self.blobs() else None
        return None

    def commit(self, message: str, files: dict[str, Path | bytes], removed: Sequence[str] = ()) -> str:
        operations = [*(CommitOperationAdd(*file) for file in files.items()), *map(CommitOperationDelete, removed)]
        return str(self.api.create_commit(self.name, operations, commit_message=message, repo_type=DATASET).oid)  # type: ignore[arg-type]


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
    """What goes wrong inside is told in the Hub's own words."""
    if not console.is_terminal:
        disable_progress_bars()
    try:
        yield Repository(repo)
    except InputError:
        raise
    except HFValidationError as error:
        raise InputError(f"'{repo}' cannot be a repository's name ({error}).") from None
    except Exception as error:  # The client lets its transport's errors through, and wraps others.
        cause = error if isinstance(error, HfHubHTTPError) else error.__cause__
        if not isinstance(cause, HfHubHTTPError):
            raise Stopped(
                f"The Hub did not answer ({type(error).__name__}). It is safe to run the same command again."
            ) from None
        status, is_card = cause.response.status_code, type(error) is ValueError
        words = " ".join(str(error if is_card else cause.server_message or "no reason given").split())[:400].rstrip(".")
        words = words.replace(get_token() or "\0", "[token]")
        remedies = {
            401: "The Hub refused the token ({}). Set HF_TOKEN to a valid one.",
            403: f"The token may not write to {repo} ({{}}). Use a write token, and a name of your own.",
        } | dict.fromkeys((402, 413, 422), "The Hub refused ({}). Nothing more was changed.")
        if (
            remedy := "The Hub refused the card ({}). Correct that, and release again."
            if is_card
            else remedies.get(status)
        ):
            raise InputError(remedy.format(words)) from None
        raise Stopped(
            f"The Hub broke off (HTTP {status}: {words}). It is safe to run the same command again."
        ) from None


def check(order: Publishing) -> Published:
    """What would be sent. It needs no network."""
    described = manifest.verified(order.folder)
    taken_down = 0 if order.leaderboard else _taken_down_in(order, described.version)
    if taken_down and order.public:
        raise InputError(
            f"{order.folder}: it holds {plural(taken_down, 'scene')} whose post was taken down, so it is not made "
            "public. Make a `release --patch`, and publish that."
        )
    if not order.dry_run:
        require_token(order.repo)
    files = [CARD, manifest.NAME] if order.leaderboard else [*described.files, manifest.NAME]
    url, tag = Repository(order.repo).url, described.version
    return Published(
        repo=order.repo,
        url=url,
        tag=tag,
        private=not order.public,
        files=files,
        taken_down=taken_down,
        outcome="dry_run",
    )


def _taken_down_in(order: Publishing, version: str) -> int:
    for folder in filter(None, (order.project, order.folder.resolve().parent.parent)):
        if (folder / STORE_NAME).exists():
            with closing(open_store(folder / STORE_NAME)) as store:
                if releases.manifest_hash(store, version) == manifest.sha256(order.folder / manifest.NAME):
                    return releases.taken_down_in(store, version)
    return 0


def publish(order: Publishing) -> Published:
    plan = check(order)
    if not get_token():
        return plan
    scores = read_text(order.leaderboard) if order.leaderboard else None
    with connected(order.repo) as hub:
        plan = plan.model_copy(update={"looked": True})
        result = _send(hub, order, plan) if scores is None else _set_leaderboard(hub, order, plan, scores)
    runs.note({"published": f"published {plan.tag}", "card_updated": f"scored {plan.tag}"}.get(result.outcome))
    return result


def _send(hub: Repository, order: Publishing, plan: Published) -> Published:
    api, repo, is_private = hub.api, hub.name, None
    if not order.dry_run:
        api.create_repo(repo, repo_type=DATASET, private=plan.private, exist_ok=True)
    with _none_if_absent():
        is_private = api.dataset_info(repo).private
    if plan.private and is_private is False:
        raise InputError(f"{repo} is public, so this release would be too. Give --public if that is what you want.")
    if plan.tag in (tags := hub.tags()):
        content = (order.folder / manifest.NAME).read_bytes()
        own_blob = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
        if hub.blobs(plan.tag).get(manifest.NAME) != own_blob:
            raise InputError(f"{repo} has a version {plan.tag} with other content. Release this under a new version.")
        result = plan.model_copy(update={"outcome": "already_there"})
    else:
        head, there = hub.head(), hub.blobs().keys()
        newest = max([head.version] if head else tags, key=rank, default="")
        if rank(newest) > rank(plan.tag) > () and not order.allow_older:
            raise InputError(
                f"{repo} has version {newest}, and {plan.tag} would take its place as what everyone loads. "
                "Publish a higher version, or give --allow-older."
            )
        ours = {*head.files, manifest.NAME} if head else set()
        stale, foreign = sorted(ours.intersection(there) - {*plan.files}), sorted((there & {*plan.files}) - ours)
        had_scores = CARD in ours & there and _LEADERBOARD.encode() in hub.read(CARD)
        result = plan.model_copy(update={"removed": stale, "overwritten": foreign, "drops_leaderboard": had_scores})
        if not order.dry_run:
            commit = hub.commit(f"Release {plan.tag}", {name: order.folder / name for name in plan.files}, stale)
            api.create_tag(repo, tag=plan.tag, revision=commit, repo_type=DATASET, exist_ok=True)
            result = result.model_copy(update={"outcome": "published"})
    if is_private and not plan.private and not order.dry_run:
        api.update_repo_settings(repo, private=False, repo_type=DATASET)
    return result


def _set_leaderboard(hub: Repository, order: Publishing, plan: Published, scores: str) -> Published:
    """The version's tag stays where it is, with the card as it was released."""
    if not (head := hub.head()) or head.version != plan.tag:
        raise InputError(
            f"{hub.name} shows {head.version if head else 'no release'}, not {plan.tag}. Publish that first."
        )
    if (scored := re.match(r"Scored on .* of version (\S+)\.\s", scores)) and scored[1] != plan.tag:
        raise InputError(f"{order.leaderboard}: these scores are on version {scored[1]}. Run `score` on {plan.tag}.")
    section = f"\n{_LEADERBOARD}\n## Leaderboard\n\n{scores.replace(_LEADERBOARD, '').strip()}\n{_LEADERBOARD}\n"
    place = rf"\n{_LEADERBOARD}.*?{_LEADERBOARD}\n|(?=\n## Limits\n)|\Z"
    card = re.sub(place, lambda _: section, hub.read(CARD).decode(), count=1, flags=re.S).encode()
    if order.dry_run:
        return plan
    listed = head.model_copy(update={"files": head.files | {CARD: hashlib.sha256(card).hexdigest()}})
    hub.commit(
        f"Update the leaderboard of {plan.tag}", {CARD: card, manifest.NAME: listed.model_dump_json(indent=1).encode()}
    )
    return plan.model_copy(update={"outcome": "card_updated"})

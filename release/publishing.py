"""Send a release to the Hub. Only files that a manifest of ours lists are ever deleted there."""

import hashlib
import json
import re
from collections.abc import Iterator
from contextlib import closing, contextmanager
from pathlib import Path
from textwrap import shorten

from huggingface_hub import get_token

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.flat import RELEASE_JSON
from chiaroscuro.pipeline.files.reading import read_text
from chiaroscuro.pipeline.project import STORE_NAME
from chiaroscuro.pipeline.store import posts, releases, runs
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.opening import open_store
from chiaroscuro.pipeline.support.console import notify, plural
from chiaroscuro.release import manifest
from chiaroscuro.release.card_edits import LEADERBOARD, edits_that_would_be_lost
from chiaroscuro.release.going_public import Secrets, hidden_in, require_clean_history
from chiaroscuro.release.hub import CARD, DATASET, Repository, connected, require_token
from chiaroscuro.release.result import Published, Publishing, PublishOutcome
from chiaroscuro.release.versions import rank

EDITS_SHOWN = 10


def check(order: Publishing) -> Published:
    """What would be sent. It needs no network."""
    described = manifest.verified(order.folder)
    with _store_that_made(order, described.version) as store:
        if store and described.version in releases.retracted(store):
            raise _retracted(order, described.version)
    taken_down = 0 if order.leaderboard else _taken_down_in(order, described.version)
    if taken_down and order.public:
        raise InputError(
            f"{order.folder}: it holds {plural(taken_down, 'scene')} whose post was taken down, so it is not made "
            "public. Make a `release --patch`, and publish that to a repository which never held this version."
        )
    if not order.dry_run:
        require_token(order.repo)
    files = [CARD, manifest.NAME] if order.leaderboard else [*described.files, manifest.NAME]
    return Published(
        repo=order.repo,
        url=Repository(order.repo).url,
        tag=described.version,
        private=not order.public,
        files=files,
        taken_down=taken_down,
        outcome=PublishOutcome.DRY_RUN,
    )


def _retracted(order: Publishing, version: str) -> InputError:
    return InputError(f"{order.folder}: version {version} was retracted, so it is not sent. Make a new release.")


def _taken_down_in(order: Publishing, version: str) -> int:
    with _store_that_made(order, version) as store:
        return releases.taken_down_in(store, version) if store else 0


@contextmanager
def _store_that_made(order: Publishing, version: str) -> Iterator[Store | None]:
    """The store of the project that was named, or of the one around the folder, if it knows this release."""
    for folder in filter(None, (order.project, order.folder.resolve().parent.parent)):
        if (folder / STORE_NAME).exists():
            with closing(open_store(folder / STORE_NAME)) as store:
                if releases.manifest_hash(store, version) == manifest.sha256(order.folder / manifest.NAME):
                    yield store
                    return
    yield None


def _secrets(order: Publishing, version: str) -> Secrets:
    hidden = hidden_in(json.loads((order.folder / RELEASE_JSON).read_bytes()))
    with _store_that_made(order, version) as store:
        if store:
            return Secrets(hidden, posts.taken_down_scenes(store))
    notify("The release's project was not found, so the repository is not checked for takedowns. Name it with -p.")
    return Secrets(hidden, ())


def publish(order: Publishing) -> Published:
    plan = check(order)
    if not get_token():
        return plan
    scores = read_text(order.leaderboard) if order.leaderboard else None
    with connected(order.repo) as hub:
        plan = plan.model_copy(update={"looked": True})
        result = _send(hub, order, plan) if scores is None else _set_leaderboard(hub, order, plan, scores)
    if result.outcome == PublishOutcome.PUBLISHED:
        runs.note(f"published {plan.tag}")
    if result.outcome == PublishOutcome.CARD_UPDATED:
        runs.note(f"scored {plan.tag}")
    return result


def _send(hub: Repository, order: Publishing, plan: Published) -> Published:
    if not order.dry_run:
        hub.api.create_repo(hub.name, repo_type=DATASET, private=plan.private, exist_ok=True)
    is_private = hub.is_private()
    if plan.private and is_private is False:
        raise InputError(f"{hub.name} is public, so this release would be too. Give --public if that is what you want.")
    if is_private and order.public:
        require_clean_history(hub, _secrets(order, plan.tag), order.open_history)

    if plan.tag in hub.tags():
        _require_the_same(hub, order.folder, plan.tag)
        result = plan.model_copy(update={"outcome": PublishOutcome.ALREADY_THERE})
    else:
        result = _add_version(hub, order, plan)
    if is_private and order.public and not order.dry_run:
        hub.api.update_repo_settings(hub.name, private=False, repo_type=DATASET)
    return result


def _require_the_same(hub: Repository, folder: Path, tag: str) -> None:
    content = (folder / manifest.NAME).read_bytes()
    git_blob = hashlib.sha1(b"blob %d\0" % len(content) + content, usedforsecurity=False).hexdigest()
    if hub.blobs(tag).get(manifest.NAME) != git_blob:
        raise InputError(f"{hub.name} has a version {tag} with other content. Release this under a new version.")


def _add_version(hub: Repository, order: Publishing, plan: Published) -> Published:
    head = hub.head()
    newest = head.version if head else max(hub.tags(), key=rank, default="")
    if rank(plan.tag) and rank(newest) > rank(plan.tag) and not order.allow_older:
        raise InputError(
            f"{hub.name} has version {newest}, and {plan.tag} would take its place as what everyone loads. "
            "Publish a higher version, or give --allow-older."
        )
    if hub.has_retracted(plan.tag):
        raise _retracted(order, plan.tag)
    if not order.overwrite_card:
        _require_no_lost_edit(hub, head, order.folder)
    there = set(hub.blobs())
    ours = there & {*head.files, manifest.NAME} if head else set()
    sent = set(plan.files)
    result = plan.model_copy(
        update={
            "removed": sorted(ours - sent),
            "overwritten": sorted((there - ours) & sent),
            "drops_leaderboard": CARD in ours and LEADERBOARD.encode() in hub.read(CARD),
        }
    )
    if order.dry_run:
        return result
    commit = hub.commit(f"Release {plan.tag}", {name: order.folder / name for name in plan.files}, result.removed)
    hub.api.create_tag(hub.name, tag=plan.tag, revision=commit, repo_type=DATASET, exist_ok=True)
    return result.model_copy(update={"outcome": PublishOutcome.PUBLISHED})


def _require_no_lost_edit(hub: Repository, head: manifest.Manifest | None, folder: Path) -> None:
    edits = edits_that_would_be_lost(hub, head, (folder / CARD).read_text(encoding="utf-8"))
    if not edits:
        return
    listed = "".join(f"  {shorten(edit, 160)}\n" for edit in edits[:EDITS_SHOWN])
    if len(edits) > EDITS_SHOWN:
        listed += f"  and {len(edits) - EDITS_SHOWN:,} more\n"
    raise InputError(
        f"The card of {hub.name} was edited on the Hub, and this version would undo that, so nothing was sent:\n"
        f"{listed}Put metadata in release.card and text in release.notes, and release again. Or give --overwrite-card."
    )


def _set_leaderboard(hub: Repository, order: Publishing, plan: Published, scores: str) -> Published:
    """Put the scores on the card. The version's tag stays where it is, with the card as it was released."""
    head = hub.head()
    if not head or head.version != plan.tag:
        raise InputError(
            f"{hub.name} shows {head.version if head else 'no release'}, not {plan.tag}. Publish that first."
        )
    scored = re.match(r"Scored on .* of version (\S+)\.\s", scores)
    if scored and scored[1] != plan.tag:
        raise InputError(f"{order.leaderboard}: these scores are on version {scored[1]}. Run `score` on {plan.tag}.")
    section = f"\n{LEADERBOARD}\n## Leaderboard\n\n{scores.replace(LEADERBOARD, '').strip()}\n{LEADERBOARD}\n"
    # In place of the last leaderboard, or else before the limits, or else at the end.
    place = rf"\n{LEADERBOARD}.*?{LEADERBOARD}\n|(?=\n## Limits\n)|\Z"
    card = re.sub(place, lambda _: section, hub.read(CARD).decode(), count=1, flags=re.S).encode()
    if order.dry_run:
        return plan
    listed = head.model_copy(update={"files": head.files | {CARD: hashlib.sha256(card).hexdigest()}})
    hub.commit(
        f"Update the leaderboard of {plan.tag}", {CARD: card, manifest.NAME: listed.model_dump_json(indent=1).encode()}
    )
    return plan.model_copy(update={"outcome": PublishOutcome.CARD_UPDATED})

"""Making a repository public opens every version that it has ever held, so all of them are read first."""

import json
from collections.abc import Collection, Iterable, Iterator
from typing import Any, NamedTuple

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.flat import RELEASE_JSON
from chiaroscuro.pipeline.support.console import plural
from chiaroscuro.release import manifest
from chiaroscuro.release.hub import Repository
from chiaroscuro.release.result import KEY_SUFFIX

_REMEDY = "Publish to a new repository with --repo, or purge the history first: docs/releases.md says how."
_LABEL_FIELDS = ("label_a", "human_gold_a", "generation_emotion_a")


class Secrets(NamedTuple):
    """The ids of the scenes that must not become public: with their labels, and at all."""

    hidden: Collection[str]
    taken_down: Collection[str]


class _Held(NamedTuple):
    # A version of ours, or a key's file name.
    name: str
    rows: list[dict[str, Any]]


def hidden_in(rows: Iterable[dict[str, Any]]) -> set[str]:
    return {row["scene_id"] for row in rows if not any(row.get(field) for field in _LABEL_FIELDS)}


def require_clean_history(hub: Repository, secrets: Secrets, may_show_labels: bool) -> None:
    """Refuse if any commit holds a scene that was taken down, or a label that is now hidden."""
    showing = {}
    for name, rows in _everything_held(hub):
        scene_ids = {row["scene_id"] for row in rows}
        if taken_down := scene_ids.intersection(secrets.taken_down):
            raise InputError(
                f"{hub.name} stays private, and nothing was sent: its history holds {name}, with "
                f"{plural(len(taken_down), 'scene')} whose post was taken down. {_REMEDY}"
            )
        if labelled := (scene_ids - hidden_in(rows)).intersection(secrets.hidden):
            showing[name] = labelled
    if showing and not may_show_labels:
        count = len(set().union(*showing.values()))
        raise InputError(
            f"{hub.name} stays private, and nothing was sent: its history holds {', '.join(sorted(showing))}, with "
            f"the labels of {plural(count, 'hidden test scene')}. {_REMEDY} If they may be seen, give --open-history."
        )


def _everything_held(hub: Repository) -> Iterator[_Held]:
    """Each distinct file of rows in any commit. A retracted version has lost its tag, but is still there."""
    seen = set()
    for revision in hub.revisions():
        blobs = hub.blobs(revision)
        for path, blob in blobs.items():
            if blob in seen or not (path == RELEASE_JSON or path.endswith(KEY_SUFFIX)):
                continue
            seen.add(blob)
            name = path
            if path == RELEASE_JSON and manifest.NAME in blobs:
                name = f"version {json.loads(hub.read(manifest.NAME, revision)).get('version')}"
            yield _Held(name, _rows_in(hub.read(path, revision)))


def _rows_in(content: bytes) -> list[dict[str, Any]]:
    """The rows of a file of ours. Somebody else's file of the same name has none."""
    try:
        return [row for row in json.loads(content) if "scene_id" in row]
    except (ValueError, TypeError):
        return []

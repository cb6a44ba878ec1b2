"""Find what people have changed in the card on the Hub, which a new version would replace."""

import hashlib
import re
from typing import Any

import yaml

from chiaroscuro.release.hub import CARD, Repository
from chiaroscuro.release.manifest import Manifest

LEADERBOARD = "<!-- leaderboard -->"
_HEADER = re.compile(r"\A---\r?\n(.*?)\r?\n---\r?\n", re.DOTALL)


def edits_that_would_be_lost(hub: Repository, head: Manifest | None, new_card: str) -> list[str]:
    """Each edit in a few words. One that the new card has too, through the settings, is not lost."""
    if CARD not in hub.blobs():
        return []
    shown = hub.read(CARD)
    if not head:
        # This card is not ours. Publishing says that it replaces it, but must not open a gated dataset on the way.
        gates = {key: value for key, value in _metadata(shown.decode()).items() if key.startswith("extra_gated")}
        return _metadata_edits({}, gates, _metadata(new_card))
    if head.version in hub.tags():
        return _edits(hub.read(CARD, head.version).decode(), shown.decode(errors="replace"), new_card)
    if hashlib.sha256(shown).hexdigest() == head.files.get(CARD):
        return []
    return [f"it differs from the card of {head.version}"]


def _edits(released: str, shown: str, new: str) -> list[str]:
    edits = _metadata_edits(_metadata(released), _metadata(shown), _metadata(new))
    released_lines, shown_lines, new_lines = map(_lines, (released, shown, new))
    edits += [f"added: {line}" for line in shown_lines if line not in released_lines and line not in new_lines]
    edits += [f"removed: {line}" for line in released_lines if line not in shown_lines and line in new_lines]
    return edits


def _metadata_edits(released: dict[str, Any], shown: dict[str, Any], new: dict[str, Any]) -> list[str]:
    changed = [key for key in released | shown if shown.get(key) not in (released.get(key), new.get(key))]
    return [f"metadata {key}: {shown.get(key, '(removed)')}" for key in changed]


def _metadata(card: str) -> dict[str, Any]:
    header = _HEADER.match(card)
    try:
        metadata = yaml.safe_load(header[1]) if header else {}
    except yaml.YAMLError:
        return {"header": "it is not valid YAML"}
    return {str(key): value for key, value in metadata.items()} if isinstance(metadata, dict) else {}


def _lines(card: str) -> list[str]:
    """The lines of a card's text, less the leaderboard, which is ours."""
    text = re.sub(f"{LEADERBOARD}.*?{LEADERBOARD}", "", _HEADER.sub("", card), flags=re.DOTALL)
    return [line.strip() for line in text.splitlines() if line.strip()]

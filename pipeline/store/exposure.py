"""Whose labels outsiders have seen, or can work out."""

from collections.abc import Sequence

from chiaroscuro.pipeline.store import releases, remembered
from chiaroscuro.pipeline.store.database import Store


def shown(store: Store, versions: Sequence[str]) -> set[str]:
    """The scenes whose labels were shown: by one of these releases, by an imported set, or to a crowd for practice."""
    scene_ids = practised(store) | set(store.column("SELECT id FROM scenes WHERE imported AND NOT given_hidden"))
    for version in versions:
        made = releases.made(store, version)
        hides_test_labels = made is not None and made.hides_test_labels
        for scene_id, member in releases.members(store, [version]).items():
            if member.split != "test" or not hides_test_labels:
                scene_ids.add(scene_id)
    return scene_ids


def practised(store: Store) -> set[str]:
    """The scenes whose gold a crowd's workers were shown."""
    return set(store.column("SELECT scene_id FROM checks JOIN versions v ON v.id = version_id WHERE practice"))


def planned_from_the_seed(store: Store) -> set[str]:
    """The scenes that were planned before the project had a secret. Their names and ids can tell their labels."""
    query = "SELECT id FROM attempts WHERE slot_id <= ? AND state = 'accepted'"
    return set(store.column(query, remembered.LAST_PUBLIC_SLOT.get(store)))

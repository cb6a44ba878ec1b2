"""What was released before, and what has changed since."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.files.flat import SPLITS
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import posts, releases, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.releases import Made, Member
from chiaroscuro.release import manifest
from chiaroscuro.release.result import DEFAULT_FOLDER, Changes
from chiaroscuro.release.versions import highest, rank
from chiaroscuro.taxonomy.records import Row

_SET_ASIDE = {
    "skipped": "an annotator skipped it",
    "rejected": "the adjudicator dropped it",
    "invalid": "it fails a validator",
    "sample": "it came of a sample narrative",
}


class Past:
    """The releases before a version. Making a version again sees the same past as the first time."""

    def __init__(self, project: Project, version: str) -> None:
        self._project, self._store, taken = project, project.store, releases.versions(project.store)
        before = taken[: taken.index(version)] if version in taken else taken
        self.previous = highest(before) if before else None
        self.versions = sorted(before, key=rank)
        self.last = releases.members(self._store, self.versions[-1:])
        self.ever = releases.members(self._store, self.versions)
        self.made = made_of(project, self.previous) if self.previous else None

    def to_patch(self) -> dict[str, Member]:
        """A scene that an earlier patch left out while it was in review can return in this one."""
        whole = [i for i, version in enumerate(self.versions) if not made_of(self._project, version).is_patch]
        return releases.members(self._store, self.versions[whole[-1] :])

    def changes(self, rows: Sequence[Row], made: Made) -> Changes:
        old, new = self.last, members_of(self._store, rows)
        revised = scenes.revised_since(self._store, (self.made and self.made.last_revision) or 0)
        edits = {
            id: list(dict.fromkeys(why for version, _, why in own if made.paired or version == old[id].version_id))
            for id, own in revised.items()
            if id in old
        }
        reasons = {id: self._why_gone(id, edits.get(id)) for id in sorted(old.keys() - new.keys())}
        seen_otherwise = {id for id in new.keys() & old.keys() if self._looks_otherwise(old[id], new[id])}
        for id in sorted(id for id in new.keys() & old.keys() if id in seen_otherwise or edits.get(id)):
            parts = [f"edited: {'; '.join(edits[id])}"] if edits.get(id) else []
            parts += ["the other version is used"] * (old[id].version_id != new[id].version_id)
            reasons[id] = "; ".join(parts + [f"relabelled from {old[id].labels}"] * (old[id].labels != new[id].labels))
        touched = {(new | old)[id].split for id in (old.keys() ^ new.keys()) | seen_otherwise}
        present = [split for split in SPLITS if any(member.split == split for member in new.values())]
        test = [id for id, member in (old | new).items() if member.split == "test" and made.hides_test_labels]
        # A reason could give a hidden label away.
        reasons |= {id: "changed" if id in new else "removed" for id in test if id in reasons}
        return Changes(
            previous=self.previous,
            added=sorted(new.keys() - old.keys()),
            removed=sorted(old.keys() - new.keys()),
            changed=sorted(reasons.keys() & new.keys()),
            reasons=reasons,
            scores_comparable=("test" not in touched if "test" in present else not touched) if old else None,
            unchanged_splits=[split for split in present if split not in touched],
            public_before=sorted(self._shown_before() & new.keys() & {*test}) if test else [],
        )

    def _looks_otherwise(self, old: Member, new: Member) -> bool:
        """To a model under test, or to whoever scores it."""
        if (old.version_id, old.labels) != (new.version_id, new.labels):
            return True
        if old.revision == new.revision:
            return False
        texts = {
            one.number: (one.version.sentence, one.version.roles)
            for one in scenes.revisions_of(self._store, old.version_id)
        }
        return texts[old.revision] != texts[new.revision]

    def _why_gone(self, id: str, edits: Sequence[str] | None) -> str:
        """Annotators' notes, and what a takedown was asked with, are not for the public."""
        now, rows = scenes.standing_of(self._store, id), scenes.rows_of(self._store, id)
        if posts.is_taken_down(self._store, rows[0].provenance.source_id):
            return "its post was taken down"
        if now.state != "accepted":
            return _SET_ASIDE.get(now.state, f"dropped: {now.reason}")
        if self._project.config.release.labels == "gold" and not any(row.version.gold for row in rows):
            return f"edited, and in review again: {'; '.join(edits)}" if edits else "it has no gold, and is in review"
        return "left out for balance, or by a filter"

    def _shown_before(self) -> set[str]:
        public = [version for version in self.versions if not made_of(self._project, version).hides_test_labels]
        return releases.members(self._store, public).keys() | scenes.imported_ids(self._store)


def folder_of(project: Project, version: str) -> Path | None:
    """Where the release still lies, if that is known."""
    made = releases.made(project.store, version)
    for folder in filter(
        None, (project.path(made.folder if made else None), project.folder / DEFAULT_FOLDER / version)
    ):
        with suppress(OSError):
            if manifest.sha256(folder / manifest.NAME) == releases.manifest_hash(project.store, version):
                return folder
    return None


def made_of(project: Project, version: str) -> Made:
    """Format 1 kept only the folder."""
    if made := releases.made(project.store, version):
        return made
    if folder := folder_of(project, version):
        described = manifest.Manifest.model_validate_json((folder / manifest.NAME).read_bytes())
        return Made(labels=described.labels, paired=any(name.startswith("paired/") for name in described.files))
    return Made(labels=project.config.release.labels)


def record(store: Store, version: str, manifest_hash: str, made: Made, rows: Sequence[Row]) -> None:
    recorded = releases.manifest_hash(store, version)
    if recorded not in (None, manifest_hash):
        raise InputError(
            f"Version {version} was released with other content. Leave --version out to make the next one."
        )
    if recorded is None:
        releases.add(store, version, manifest_hash, made, members_of(store, rows))


def members_of(store: Store, rows: Sequence[Row]) -> dict[str, Member]:
    return {
        row.scene_id: Member(
            row.id, "/".join(labels_of(row)), scenes.revision_of(store, row.id), row.split, json.dumps(row.options)
        )
        for row in rows
    }

"""What was released before, and what has changed since."""

import json
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.rows import labels_of
from chiaroscuro.pipeline.files.flat import SPLITS
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.records import SceneState
from chiaroscuro.pipeline.store import exposure, posts, releases, scenes
from chiaroscuro.pipeline.store.database import Store
from chiaroscuro.pipeline.store.releases import Made, Member
from chiaroscuro.release import manifest
from chiaroscuro.release.result import DEFAULT_FOLDER, Changes
from chiaroscuro.release.versions import highest, rank
from chiaroscuro.taxonomy.records import Row

_SET_ASIDE = {
    SceneState.SKIPPED: "an annotator skipped it",
    SceneState.REJECTED: "the adjudicator dropped it",
    SceneState.INVALID: "it fails a validator",
    SceneState.SAMPLE: "it came of a sample narrative",
}


class Past:
    """The releases before a version. Making a version again sees the same past as the first time."""

    def __init__(self, project: Project, version: str) -> None:
        self._project = project
        self._store = project.store
        taken = releases.versions(project.store)
        before = taken[: taken.index(version)] if version in taken else taken
        self.versions = sorted(before, key=rank)
        # The highest of them, how it was made, and its scenes.
        self.previous = highest(before) if before else None
        self.made = made_of(project, self.previous) if self.previous else None
        self.latest_made = made_of(project, before[-1]) if before else None
        self.last = releases.members(self._store, self.versions[-1:])
        self.test_scenes = {scene_id for scene_id, member in self.last.items() if member.split == "test"}
        # The scenes of all of them.
        self.ever = releases.members(self._store, self.versions)

    def to_patch(self) -> dict[str, Member]:
        """The scenes of the last whole release and of its patches. One that a patch left out in review can return."""
        whole = [version for version in self.versions if not made_of(self._project, version).is_patch]
        return releases.members(self._store, self.versions[self.versions.index(whole[-1]) :])

    def changes(self, rows: Sequence[Row], made: Made) -> Changes:
        """What a release of these rows changes, against the previous one."""
        old = self.last
        new = members_of(self._store, rows)
        either = old | new
        added = new.keys() - old.keys()
        removed = old.keys() - new.keys()
        edits = self._edits(made.paired)
        looks_otherwise = {id for id in new.keys() & old.keys() if self._looks_otherwise(old[id], new[id])}
        changed = looks_otherwise | (edits.keys() & new.keys())

        reasons = {id: self._why_gone(id, edits.get(id)) for id in sorted(removed)}
        reasons |= {id: _why_changed(old[id], new[id], edits.get(id)) for id in sorted(changed)}
        hidden = set()
        if made.hides_test_labels:
            hidden = {id for id, member in either.items() if member.split == "test"}
        for id in hidden & reasons.keys():
            # A reason could give a hidden label away.
            reasons[id] = "changed" if id in new else "removed"

        touched_splits = {either[id].split for id in added | removed | looks_otherwise}
        splits = [split for split in SPLITS if any(member.split == split for member in new.values())]
        comparable = "test" not in touched_splits if "test" in splits else not touched_splits
        return Changes(
            previous=self.previous,
            added=sorted(added),
            removed=sorted(removed),
            changed=sorted(changed),
            reasons=reasons,
            scores_comparable=comparable if old else None,
            unchanged_splits=[split for split in splits if split not in touched_splits],
            public_before=sorted(hidden & new.keys() & exposure.shown(self._store, self.versions)),
        )

    def _edits(self, both_versions: bool) -> dict[str, list[str]]:
        """For each scene of the previous release that was edited since, the reasons that were given."""
        since = self.made.last_revision if self.made else None
        reasons_by_scene = {}
        for scene_id, edits in scenes.revised_since(self._store, since or 0).items():
            if scene_id not in self.last:
                continue
            released_id = self.last[scene_id].version_id
            reasons = [edit.reason for edit in edits if both_versions or edit.version_id == released_id]
            if reasons:
                reasons_by_scene[scene_id] = list(dict.fromkeys(reasons))
        return reasons_by_scene

    def _looks_otherwise(self, old: Member, new: Member) -> bool:
        """Whether a scene differs to a model under test, or to whoever scores it."""
        if old.version_id != new.version_id or old.labels != new.labels or old.options != new.options:
            return True
        if old.revision == new.revision:
            return False
        texts = {
            revision.number: (revision.version.sentence, revision.version.roles)
            for revision in scenes.revisions_of(self._store, old.version_id)
        }
        return texts[old.revision] != texts[new.revision]

    def _why_gone(self, scene_id: str, edits: Sequence[str] | None) -> str:
        """The reason to publish. Annotators' notes, and what a takedown was asked with, are not for the public."""
        standing = scenes.standing_of(self._store, scene_id)
        rows = scenes.rows_of(self._store, scene_id)
        if posts.is_taken_down(self._store, rows[0].provenance.source_id):
            return "its post was taken down"
        if standing.state != SceneState.ACCEPTED:
            return _SET_ASIDE.get(standing.state, f"dropped: {standing.reason}")
        if self._project.config.release.labels == "gold" and not any(row.version.gold for row in rows):
            return f"edited, and in review again: {'; '.join(edits)}" if edits else "it has no gold, and is in review"
        return "left out for balance, or by a filter"


def _why_changed(old: Member, new: Member, edits: Sequence[str] | None) -> str:
    reasons = []
    if edits:
        reasons.append(f"edited: {'; '.join(edits)}")
    if old.version_id != new.version_id:
        reasons.append("the other version is used")
    if old.labels != new.labels:
        reasons.append(f"relabelled from {old.labels}")
    if old.options != new.options:
        reasons.append("its options or their letters differ" if old.options else "its earlier letters are lost")
    return "; ".join(reasons)


def folder_of(project: Project, version: str) -> Path | None:
    """Where the release still lies, if that is known. The project's own folder is looked in first."""
    made = releases.made(project.store, version)
    places = [project.folder / DEFAULT_FOLDER / version]
    if made and made.folder:
        # Format 2 stored an absolute path, whose end may by now be found in a copy of the project.
        parts = made.folder.parts
        places += [project.folder.joinpath(*parts[start:]) for start in reversed(range(len(parts)))]
    for folder in places:
        with suppress(OSError):
            if manifest.sha256(folder / manifest.NAME) == releases.manifest_hash(project.store, version):
                return folder
    return None


def made_of(project: Project, version: str) -> Made:
    """How a release was made. A store of format 1 did not keep that, and then its folder is asked."""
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

"""Import a release folder. One that this very project made, and that its store has forgotten, becomes its own again."""

from collections.abc import Sequence
from pathlib import Path

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.rows import unhidden
from chiaroscuro.pipeline.files.flat import located_rows
from chiaroscuro.pipeline.operations.editing import revise
from chiaroscuro.pipeline.operations.importing import ImportedScenes, import_rows
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import posts, releases, remembered, scenes, tallies
from chiaroscuro.release import history, manifest
from chiaroscuro.release.making import canary_of
from chiaroscuro.release.manifest import Manifest
from chiaroscuro.release.result import key_beside
from chiaroscuro.taxonomy.records import Row


def import_scenes(project: Project, path: Path, key: Path | None = None) -> ImportedScenes:
    """Import a file's scenes, or a release's. Hidden labels come from the key, and stay hidden."""
    located = list(located_rows(path))
    hidden = {row.scene_id for _, row in located if row.hidden}
    if hidden and not key and path.is_dir() and key_beside(path).is_file():
        key = key_beside(path)
    if key:
        located = unhidden(path, located, key, None)
    described = _forgotten_release(project, path)
    if described and hidden and not key:
        raise InputError(f"{path}: its test labels are hidden. Give its key with --key {described.version}.key.json.")

    rows = [row for _, row in located]
    with project.writing(), project.store.transaction():
        if described:
            _bring_up_to_date(project, rows, described.version)
        result = import_rows(project, path, located, hidden, built_here=described is not None)
        if described:
            _record(project, path, described, rows, hides_test_labels=bool(hidden))
            result = result.model_copy(update={"restored_release": described.version})
    return result


def _forgotten_release(project: Project, path: Path) -> Manifest | None:
    """The manifest of this folder, if this project made it and the store is older."""
    if not (path / manifest.NAME).is_file():
        return None
    described = Manifest.model_validate_json((path / manifest.NAME).read_bytes())
    if described.canary != canary_of(project) or described.version in releases.versions(project.store):
        return None
    # The canary follows from the first scene, so all projects that began by importing one set have the same.
    began_with_an_import = scenes.first_id(project.store) in scenes.imported_ids(project.store)
    if began_with_an_import and not path.resolve().is_relative_to(project.folder.resolve()):
        return None
    return manifest.verified(path)


def _bring_up_to_date(project: Project, rows: Sequence[Row], version: str) -> None:
    """Give the scenes that the store has the text, the gold and the split that they were released with."""
    store = project.store
    for row in rows:
        stored = next((stored for stored in scenes.rows_of(store, row.scene_id) if stored.id == row.id), None)
        if not stored or posts.is_taken_down(store, stored.provenance.source_id):
            continue
        has_same_text = (stored.version.sentence, stored.version.roles) == (row.version.sentence, row.version.roles)
        if not has_same_text or row.version.gold not in (None, stored.version.gold):
            # Answers in the store are older than the release, and must not outvote its gold.
            revise(project, row, f"restored from {version}", keeps_gold=False)
        scenes.set_split(store, row.scene_id, row.split)


def _record(project: Project, folder: Path, described: Manifest, rows: Sequence[Row], hides_test_labels: bool) -> None:
    store = project.store
    made = releases.Made(
        labels=described.labels,
        paired=any(name.startswith("paired/") for name in described.files),
        hides_test_labels=hides_test_labels,
        hiding_in_file=project.file_config.release.hide_test_labels,
        folder=project.relative(folder),
        last_revision=scenes.last_revision(store),
    )
    in_store = [row for row in rows if scenes.resolve(store, row.id)]
    history.record(store, described.version, manifest.sha256(folder / manifest.NAME), made, in_store)
    remembered.LABELLED_AT_RELEASE.set(store, tallies.ever_labelled(store, gold=described.labels == "gold"))

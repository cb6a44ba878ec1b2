"""Make a release folder: whole or not at all, and the same bytes for the same store, seed and version."""

import json
import tempfile
import uuid
from contextlib import suppress
from dataclasses import replace
from pathlib import Path

from pydantic import ValidationError
from pydantic_core import to_jsonable_python

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.flat import RELEASE_JSON
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.operations.takedown import UNFINISHED_RELEASE
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import releases, remembered, scenes, tallies
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.release import history, manifest
from chiaroscuro.release.card import Audits, audits_of, write_card
from chiaroscuro.release.contents import Contents, decide
from chiaroscuro.release.croissant import croissant
from chiaroscuro.release.data_files import as_json, load_back, write_answers, write_parquet
from chiaroscuro.release.harness import write_harness
from chiaroscuro.release.history import Past, folder_of
from chiaroscuro.release.manifest import Manifest
from chiaroscuro.release.reporting import report, split_sizes
from chiaroscuro.release.result import DEFAULT_FOLDER, Order, Released, ReleaseOutcome, key_beside
from chiaroscuro.release.versions import next_version
from chiaroscuro.taxonomy.records import Row

# The settings that shape the data. Paths and endpoints stay out, so that moving a project changes no byte.
_HASHED_SETTINGS = {"weights", "role_noun_share", "max_repairs", "leakage", "ingest", "release"}


_UNKNOWN = (
    "the store does not know this release of its project, so it may be an older copy that lacks its splits and "
    "takedowns. Restore a newer backup. Or else `import` that folder, and repeat the drops and takedowns."
)


def make_release(project: Project, order: Order) -> Released:
    store = project.store
    with store.trial() if order.dry_run else project.writing():
        version = next_version(releases.versions(store), order.version, order.patch)
        if version in releases.retracted(store):
            raise InputError(f"Version {version} was retracted. Leave --version out to make the next one.")
        _refuse_if_store_is_older(project, version)
        out = order.out or project.folder / DEFAULT_FOLDER / version
        past = Past(project, version)
        contents = decide(project, order, version, out, past)
        # What is left when the test split is hidden need not be balanced. The card says how uneven it is.
        audits = audits_of(project, contents.public_rows, checks_balance=not contents.made.hides_test_labels)
        same_folder = _folder_with_the_same(contents, order, past)
        if same_folder and past.previous:
            return report(replace(contents, version=past.previous), same_folder, ReleaseOutcome.UNCHANGED, audits)
        if order.dry_run:
            return report(contents, out, ReleaseOutcome.DRY_RUN, audits)
        _put_in_place(contents, out, audits)
        return report(contents, out, ReleaseOutcome.RELEASED, audits)


def _folder_with_the_same(contents: Contents, order: Order, past: Past) -> Path | None:
    """The previous release's folder, if a new version would add nothing to it."""
    if not past.previous or not past.made:
        return None
    project = contents.project
    changes = contents.changes
    folder = folder_of(project, past.previous)
    if order.needs_change and not (changes.added or changes.removed or changes.changed):
        return folder or project.folder / DEFAULT_FOLDER / past.previous
    if order.version or order.out:
        return None
    # Later releases follow the latest one, so it takes a version to undo a release candidate's choice.
    if past.latest_made and past.latest_made.hides_test_labels != contents.made.hides_test_labels:
        return None
    return folder if past.made.content == contents.made.content else None


def _refuse_if_store_is_older(project: Project, version: str) -> None:
    """Refuse to go on if the project has a release that its store does not know.

    A kill can leave the folder of the very version that is being made. That one is checked when it is written again.
    """
    known = {version, *releases.versions(project.store)}
    for path in sorted((project.folder / DEFAULT_FOLDER).glob(f"[!.]*/{manifest.NAME}")):
        with suppress(ValidationError):
            on_disk = Manifest.model_validate_json(path.read_bytes())
            if on_disk.version not in known and on_disk.canary == canary_of(project):
                raise InputError(f"{path.parent}: {_UNKNOWN}")


def canary_of(project: Project) -> str:
    """The string that marks the set in a corpus. It follows from the first scene, so all releases have the same."""
    origin = digest("canary", scenes.first_id(project.store), length=32)
    return f"chiaroscuro canary GUID {uuid.UUID(origin, version=4)}"


def _put_in_place(contents: Contents, out: Path, audits: Audits) -> None:
    store = contents.project.store
    version = contents.version
    occupied = out.exists() and (not out.is_dir() or any(out.iterdir()))
    if occupied and not ((out / manifest.NAME).is_file() and manifest.verified(out).version == version):
        raise InputError(f"{out}: holds other files, which are never overwritten. Name a new folder with --out.")
    out.absolute().parent.mkdir(parents=True, exist_ok=True)
    # Beside its final place, so that it can be moved there in one step.
    with tempfile.TemporaryDirectory(prefix=UNFINISHED_RELEASE, dir=out.absolute().parent) as scratch:
        folder = Path(scratch) / "release"
        folder.mkdir()
        described = _write(folder, contents, audits)
        load_back(folder, contents.configs, Path(scratch) / "cache")
        fingerprint = manifest.sha256(folder / manifest.NAME)
        if occupied and manifest.sha256(out / manifest.NAME) != fingerprint:
            if version not in releases.versions(store) and manifest.verified(out).canary == described.canary:
                raise InputError(f"{out}: {_UNKNOWN}")
            raise InputError(f"{out}: holds version {version} with other content. Name a new folder and version.")
        with store.transaction():
            remembered.LABELLED_AT_RELEASE.set(store, tallies.ever_labelled(store, gold=described.labels == "gold"))
            history.record(store, version, fingerprint, contents.made, contents.rows)
            if contents.made.hides_test_labels:
                _write_key(contents, described.canary, Path(scratch) / "key", key_beside(out))
            if not occupied:
                folder.replace(out)


def _write_key(contents: Contents, canary: str, scratch: Path, target: Path) -> None:
    """Write the test rows with their labels to a file that only its owner can read."""
    test_rows = [row for row in contents.rows if row.split == "test"]
    text = as_json(test_rows, contents.made.labels == "gold", canary, release_version=contents.version)
    scratch.touch(0o600)
    scratch.write_text(text, encoding="utf-8")
    scratch.replace(target)


def _write(folder: Path, contents: Contents, audits: Audits) -> Manifest:
    project = contents.project
    rows = contents.configs["default"]
    version = contents.version
    settings = project.config.release
    taxonomy = project.taxonomy
    described = _describe(project, rows, version)
    gold = settings.labels == "gold"

    layout = write_parquet(folder, contents.configs, taxonomy, gold, described.canary)
    write_text(folder / RELEASE_JSON, as_json(rows, gold, described.canary))
    write_harness(folder, project, contents.rows, described.canary, contents.made.hides_test_labels)
    write_card(folder, contents, described, layout, audits, has_answers=write_answers(folder, rows))
    metadata = croissant(contents, described, layout["default"], manifest.checksums(folder), audits)
    for name, content in (("croissant.json", metadata), ("changes.json", contents.changes)):
        write_text(folder / name, json.dumps(to_jsonable_python(content), indent=1) + "\n")
    described = described.model_copy(update={"files": manifest.checksums(folder)})
    write_text(folder / manifest.NAME, described.model_dump_json(indent=1) + "\n")
    return described


def _describe(project: Project, rows: list[Row], version: str) -> Manifest:
    settings = project.config.release
    lexicon = project.rules.lexicon.model_dump()
    return Manifest(
        name=settings.name,
        version=version,
        labels=settings.labels,
        seed=project.seed,
        scenes=len(rows),
        splits=split_sizes(rows),
        canary=canary_of(project),
        config_hash=digest(project.config.model_dump(mode="json", include=_HASHED_SETTINGS)),
        taxonomy_hash=digest(project.taxonomy.model_dump()),
        lexicon_hash=digest(json.dumps(lexicon, default=sorted)),
        prompt_hashes=sorted({row.provenance.prompt_hash for row in rows if row.provenance.prompt_hash}),
    )

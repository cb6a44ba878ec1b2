"""Make a release folder: whole or not at all, and the same bytes for the same store, seed and version."""

import json
import tempfile
import uuid
from collections import Counter
from collections.abc import Sequence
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
from chiaroscuro.pipeline.review.identity import twins
from chiaroscuro.pipeline.review.team import adopt_rule
from chiaroscuro.pipeline.store import releases, review, scenes
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.release import history, manifest
from chiaroscuro.release.card import Audits, audits_of, citation, write_card
from chiaroscuro.release.contents import Contents, decide
from chiaroscuro.release.croissant import croissant
from chiaroscuro.release.data_files import HUB_SPLITS, as_json, columns_of, load_back, write_answers, write_parquet
from chiaroscuro.release.harness import write_harness
from chiaroscuro.release.history import Past, folder_of
from chiaroscuro.release.licences import require_known
from chiaroscuro.release.manifest import Manifest
from chiaroscuro.release.result import DEFAULT_FOLDER, Order, Released, key_beside
from chiaroscuro.release.versions import next_version
from chiaroscuro.taxonomy.records import Row

# The settings that shape the data. Paths and endpoints stay out, so that moving a project changes no byte.
_HASHED_SETTINGS = {"weights", "role_noun_share", "max_repairs", "leakage", "ingest", "release"}


_UNKNOWN = (
    "the store does not know this release of its project, so it may be an older copy that lacks its splits and "
    "takedowns. Restore a newer backup. Or else import that release, repeat the takedowns, and move its folder away."
)


def make_release(project: Project, order: Order) -> Released:
    store = project.store
    require_known(project.config.release.license)
    with store.trial() if order.dry_run else project.writing():
        adopt_rule(project)
        version = next_version(releases.versions(store), order.version, order.patch)
        if version in releases.retracted(store):
            raise InputError(f"Version {version} was retracted. Leave --version out to make the next one.")
        _refuse_if_store_is_older(project, version)
        out, past = order.out or project.folder / DEFAULT_FOLDER / version, Past(project, version)
        contents = decide(project, order, version, out, past)
        audits = audits_of(contents)
        is_same = past.made and past.made.content == contents.made.content and not (order.version or order.out)
        folder, changes = folder_of(project, past.previous) if past.previous else None, contents.changes
        if order.needs_change and past.previous and not (changes.added or changes.removed or changes.changed):
            is_same, folder = True, folder or project.folder / DEFAULT_FOLDER / past.previous
        if is_same and past.previous and folder:
            return _result(replace(contents, version=past.previous), folder, "unchanged", audits)
        if not order.dry_run:
            _put_in_place(contents, out, audits)
        return _result(contents, out, "dry_run" if order.dry_run else "released", audits)


def _refuse_if_store_is_older(project: Project, version: str) -> None:
    """A kill can leave the folder of the very version that is being made, which is then checked like any other."""
    known = {version, *releases.versions(project.store)}
    for path in sorted((project.folder / DEFAULT_FOLDER).glob(f"[!.]*/{manifest.NAME}")):
        with suppress(ValidationError):
            found = Manifest.model_validate_json(path.read_bytes())
            if found.version not in known and found.canary == _canary(project):
                raise InputError(f"{path.parent}: {_UNKNOWN}")


def _canary(project: Project) -> str:
    """From the project's first scene, so that every release of it has the same."""
    origin = digest("canary", scenes.first_id(project.store), length=32)
    return f"chiaroscuro canary GUID {uuid.UUID(origin, version=4)}"


def _put_in_place(contents: Contents, out: Path, audits: Audits) -> None:
    store, version = contents.project.store, contents.version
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
            store.set(releases.LABELLED, scenes.ever_labelled(store, gold=described.labels == "gold"))
            history.record(store, version, fingerprint, contents.made, contents.rows)
            if contents.made.hides_test_labels:
                key, test = Path(scratch) / "key", [row for row in contents.rows if row.split == "test"]
                key.touch(0o600)
                text = as_json(test, described.labels == "gold", described.canary, release_version=version)
                key.write_text(text, encoding="utf-8")
                key.replace(key_beside(out))
            if not occupied:
                folder.replace(out)


def _result(contents: Contents, folder: Path, outcome: str, audits: Audits) -> Released:
    rows, choice, changes, made = contents.rows, contents.choice, contents.changes, contents.made
    settings, splits = contents.project.config.release, _split_sizes(rows)

    def emotions_in(split: str | None) -> dict[str, int]:
        counts = Counter(label for row in rows if split in (None, row.split) for label in row.version.labels or ())
        return {name: counts[name] for name in contents.project.taxonomy.emotions}

    store = contents.project.store
    warnings = [*choice.warnings, *twins(store)]
    follows_format_1 = changes.previous and not releases.made(store, changes.previous)
    if follows_format_1 and (moved := review.moved_columns(store)):
        warnings.append(f"{moved} Tell those who read these columns in {changes.previous}.")
    for split, size in splits.items():
        lacking = [name for name, count in emotions_in(split).items() if not count and emotions_in(None)[name]]
        if lacking and size >= 2 * len(contents.project.taxonomy.emotions):
            warnings.append(f"The {split} split has no scene for {', '.join(lacking)}. Building more scenes adds some.")
    if made.hard_scores and not made.hard:
        warnings.append("No scene is hard, so there is no `hard` config.")
    if "no headroom" in made.hard_scores:
        warnings.append("There is no headroom: the best model is level with the annotators. The card says so.")
    wanted = ("contact", *(("annotators", "guidelines", "pay") if made.labels == "gold" else ()))
    if blank := [f"release.{key}" for key in wanted if not getattr(settings, key)]:
        warnings.append(f"The card shows what is left unstated. Set {', '.join(blank)} in chiaroscuro.yaml.")
    return Released(
        version=contents.version,
        folder=folder,
        outcome=outcome,
        scenes=len(rows),
        labels=made.labels,
        splits=splits,
        emotions=emotions_in(None),
        split_emotions={split: emotions_in(split) for split in splits},
        left_out=choice.left_out,
        wanted_next=choice.wanted_next,
        size_with_all=choice.size_with_all,
        previous=changes.previous,
        added=len(changes.added),
        removed=len(changes.removed),
        changed=len(changes.changed),
        changes=changes,
        key=key_beside(folder) if made.hides_test_labels else None,
        hard=len(made.hard) if made.hard_scores else None,
        findings=[f"{part}, {one.code}: {one.message}" for part, own in audits.items() for one in own.findings],
        warnings=warnings,
    )


def _split_sizes(rows: Sequence[Row]) -> dict[str, int]:
    return {split: count for split in HUB_SPLITS if (count := sum(row.split == split for row in rows))}


def _write(folder: Path, contents: Contents, audits: Audits) -> Manifest:
    project, rows, version = contents.project, contents.configs["default"], contents.version
    settings, taxonomy = project.config.release, project.taxonomy
    described, gold = _describe(project, rows, version), settings.labels == "gold"
    layout = write_parquet(folder, contents.configs, taxonomy, gold, described.canary)
    write_text(folder / RELEASE_JSON, as_json(rows, gold, described.canary))
    write_harness(folder, project, contents.rows, described.canary, contents.made.hides_test_labels)
    write_card(folder, contents, described, layout, audits, has_answers=write_answers(folder, rows))
    metadata = croissant(
        described,
        layout["default"],
        manifest.checksums(folder),
        columns_of(rows),
        list(taxonomy.emotions),
        settings.license,
        citation(settings, version),
    )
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
        splits=_split_sizes(rows),
        canary=_canary(project),
        config_hash=digest(project.config.model_dump(mode="json", include=_HASHED_SETTINGS)),
        taxonomy_hash=digest(project.taxonomy.model_dump()),
        lexicon_hash=digest(json.dumps(lexicon, default=sorted)),
        prompt_hashes=sorted({row.provenance.prompt_hash for row in rows if row.provenance.prompt_hash}),
    )

"""Make a release folder: whole or not at all, and the same bytes for the same store, seed and version."""

import json
import tempfile
import uuid
from collections import Counter
from pathlib import Path

from pydantic_core import to_jsonable_python

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.writing import write_text
from chiaroscuro.pipeline.operations.takedown import UNFINISHED_RELEASE
from chiaroscuro.pipeline.project import Project
from chiaroscuro.pipeline.store import scenes
from chiaroscuro.pipeline.support.seeds import digest
from chiaroscuro.release import history, manifest
from chiaroscuro.release.card import citation, write_card
from chiaroscuro.release.choosing import Choice, choose
from chiaroscuro.release.croissant import croissant
from chiaroscuro.release.data_files import HUB_SPLITS, columns_of, load_back, write_json, write_parquet
from chiaroscuro.release.harness import write_harness
from chiaroscuro.release.manifest import Manifest
from chiaroscuro.release.result import DEFAULT_FOLDER, Released
from chiaroscuro.release.variants import variant_configs
from chiaroscuro.taxonomy.records import Row

# The settings that shape the data. Paths and endpoints stay out, so that moving a project changes no byte.
_HASHED_SETTINGS = {"weights", "role_noun_share", "max_repairs", "leakage", "ingest", "release"}


def make_release(project: Project, out: Path | None, version: str | None, variants: Path | None = None) -> Released:
    store = project.store
    with project.writing():
        version = history.version_to_make(store, version)
        out = out or project.folder / DEFAULT_FOLDER / version
        occupied = out.exists() and (not out.is_dir() or any(out.iterdir()))
        if occupied and not ((out / manifest.NAME).is_file() and manifest.verified(out).version == version):
            raise InputError(f"{out}: holds other files, which are never overwritten. Name a new folder with --out.")
        choice = choose(project, version)
        changes = history.changes(store, version, choice.rows)
        configs = {"default": choice.rows} | ({"paired": choice.paired} if project.config.release.paired else {})
        configs |= variant_configs(variants, choice.rows, project.rules) if variants else {}
        out.absolute().parent.mkdir(parents=True, exist_ok=True)
        # Beside its final place, so that it can be moved there in one step.
        with tempfile.TemporaryDirectory(prefix=UNFINISHED_RELEASE, dir=out.absolute().parent) as scratch:
            folder = Path(scratch) / "release"
            folder.mkdir()
            described = _write(folder, project, choice, configs, version, changes)
            load_back(folder, configs, Path(scratch) / "cache")
            fingerprint = manifest.sha256(folder / manifest.NAME)
            if occupied and manifest.sha256(out / manifest.NAME) != fingerprint:
                raise InputError(f"{out}: holds version {version} with other content. Name a new folder and version.")
            with store.transaction():
                history.record(store, version, fingerprint, choice.rows)
                if not occupied:
                    folder.replace(out)
    emotions = Counter(label for row in choice.rows for label in row.version.labels or ())
    return Released(
        version=version,
        folder=out,
        scenes=len(choice.rows),
        labels=described.labels,
        splits=described.splits,
        emotions={name: emotions[name] for name in project.taxonomy.emotions},
        left_out=choice.left_out,
        wanted_next=choice.wanted_next,
        size_with_all=choice.size_with_all,
        previous=changes.previous,
        added=len(changes.added),
        removed=len(changes.removed),
        changed=len(changes.changed),
    )


def _write(
    folder: Path,
    project: Project,
    choice: Choice,
    configs: dict[str, list[Row]],
    version: str,
    changes: history.Changes,
) -> Manifest:
    settings, taxonomy, rows = project.config.release, project.taxonomy, choice.rows
    described, gold = _describe(project, rows, version), settings.labels == "gold"
    layout = write_parquet(folder, configs, taxonomy, gold, described.canary)
    write_json(folder, rows, taxonomy, gold, described.canary, project.seed)
    write_harness(folder, project, described.canary)
    write_card(folder, project, choice, described, configs, layout, changes)
    metadata = croissant(
        described,
        layout["default"],
        manifest.checksums(folder),
        columns_of(rows),
        list(taxonomy.emotions),
        settings.license,
        citation(settings, version),
    )
    for name, content in (("croissant.json", metadata), ("changes.json", changes)):
        write_text(folder / name, json.dumps(to_jsonable_python(content), indent=1) + "\n")
    described = described.model_copy(update={"files": manifest.checksums(folder)})
    write_text(folder / manifest.NAME, described.model_dump_json(indent=1) + "\n")
    return described


def _describe(project: Project, rows: list[Row], version: str) -> Manifest:
    settings, splits = project.config.release, Counter(row.split for row in rows)
    # From the project's first scene, so that every release of it has the same canary.
    origin = digest("canary", scenes.first_id(project.store), length=32)
    lexicon = project.rules.lexicon.model_dump()
    return Manifest(
        name=settings.name,
        version=version,
        labels=settings.labels,
        seed=project.seed,
        scenes=len(rows),
        splits={split: splits[split] for split in HUB_SPLITS if splits[split]},
        canary=f"chiaroscuro canary GUID {uuid.UUID(origin, version=4)}",
        config_hash=digest(project.config.model_dump(mode="json", include=_HASHED_SETTINGS)),
        taxonomy_hash=digest(project.taxonomy.model_dump()),
        lexicon_hash=digest(json.dumps(lexicon, default=sorted)),
        prompt_hashes=sorted({row.provenance.prompt_hash for row in rows if row.provenance.prompt_hash}),
    )

"""One file to keep: a zip archive that unpacks to a working project."""

import tempfile
import zipfile
from collections.abc import Iterator
from pathlib import Path
from typing import Any, NamedTuple

import yaml

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.files.writing import atomic
from chiaroscuro.pipeline.operations.backup import copy_store
from chiaroscuro.pipeline.project import CONFIG_NAME, STORE_NAME, Project
from chiaroscuro.pipeline.sources import origins
from chiaroscuro.pipeline.sources.topics import EVERYDAY, NONE
from chiaroscuro.pipeline.store import releases, remembered
from chiaroscuro.pipeline.store.outside_files import remember_file
from chiaroscuro.release.history import folder_of
from chiaroscuro.release.result import DEFAULT_FOLDER, key_beside

# Where the archive keeps the files that the settings name outside the project's folder.
GATHERED = Path("gathered")
ORIGINAL_SETTINGS = "chiaroscuro.original.yaml"


class _Named(NamedTuple):
    """A path in the settings."""

    # The keys and list positions that lead to it.
    place: tuple[str | int, ...]
    path: Path
    # What follows it there, as a validator's function does.
    ending: str = ""


def back_up_whole(project: Project, out: Path, without_posts: bool) -> list[str]:
    """Write the archive, and return what it lacks."""
    bundle = _Bundle(project, without_posts)
    bundle.write(out)
    return bundle.left_out


class _Bundle:
    """Gathers all that a project needs, under the names that it will have in the archive."""

    def __init__(self, project: Project, without_posts: bool) -> None:
        self._project = project
        self._without_posts = without_posts
        self._files: dict[Path, Path] = {}
        self._settings = project.file_config.model_dump(mode="json", exclude_unset=True)
        self._settings_were_changed = False
        # What the archive lacks, each with why.
        self.left_out: list[str] = []

    def write(self, out: Path) -> None:
        project = self._project
        mark = f"chiaroscuro backup of {remembered.PROJECT_ID.get(project.store)}".encode()
        _require_free(out, mark)
        self._gather_named_files()
        self._gather_sources()
        self._gather_releases()
        for name in (Path(".gitignore"), Path("review")):
            if (project.folder / name).exists():
                self._add(project.folder / name, name)
        self._add(project.folder / CONFIG_NAME, Path(ORIGINAL_SETTINGS if self._settings_were_changed else CONFIG_NAME))

        with atomic(out) as partial, tempfile.TemporaryDirectory(dir=partial.parent, prefix=".backup-") as scratch:
            copy_store(project, Path(scratch, STORE_NAME), out, self._without_posts)
            partial.touch(0o600)
            with zipfile.ZipFile(partial, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
                archive.comment = mark
                archive.write(Path(scratch, STORE_NAME), STORE_NAME)
                if self._settings_were_changed:
                    archive.writestr(CONFIG_NAME, yaml.safe_dump(self._settings, sort_keys=False, allow_unicode=True))
                for name, path in self._files.items():
                    if path.resolve() != out.resolve():
                        archive.write(path, name)
        if not project.store.is_read_only:
            remember_file(project.store, project.relative(out))

    def _add(self, path: Path, name: Path) -> None:
        self._files[name] = path
        for inner in sorted(path.rglob("*")) if path.is_dir() else ():
            self._files[name / inner.relative_to(path)] = inner

    def _gather_named_files(self) -> None:
        for number, named in enumerate(_named_files(self._project)):
            path = self._project.folder / named.path.expanduser()
            if not path.exists():
                self.left_out.append(f"{path}, which the settings name, is missing")
                continue
            name = self._project.relative(path)
            if name.is_absolute():
                name = GATHERED / str(number) / path.name
            self._add(path, name)
            if name != named.path:
                self._set(named.place, name.as_posix() + named.ending)

    def _gather_sources(self) -> None:
        """The store has the posts. A source goes along only if it lies in the project, where a build looks for it."""
        kept = []
        for source in self._project.file_config.sources:
            path = self._project.folder / Path(source).expanduser()
            name = self._project.relative(path)
            if origins.is_remote(source):
                kept.append(source)
            elif name.is_absolute():
                kept.append(str(name))
                self.left_out.append(f"the source {name} is outside the project")
            elif self._without_posts or name == Path():
                self.left_out.append(f"the source {source}, which the archive's settings no longer name")
            else:
                kept.append(name.as_posix())
                for match in [path] if path.exists() else self._project.folder.glob(str(name)):
                    self._add(match, self._project.relative(match))
        if kept != list(self._project.file_config.sources):
            self._set(("sources",), kept)

    def _gather_releases(self) -> None:
        store = self._project.store
        for version in releases.versions(store):
            name = DEFAULT_FOLDER / version
            folder = folder_of(self._project, version)
            if folder:
                self._add(folder, name)
            elif version not in releases.retracted(store):
                self.left_out.append(f"release {version} is not where it was made")
            key = key_beside(folder or self._project.folder / name)
            if key.is_file():
                self._add(key, name.with_name(key_beside(name).name))
            made = releases.made(store, version)
            if made and made.variants and not made.variants.is_absolute():
                self._add_if_there(made.variants)

    def _add_if_there(self, name: Path) -> None:
        if (self._project.folder / name).exists():
            self._add(self._project.folder / name, name)

    def _set(self, place: tuple[str | int, ...], value: Any) -> None:
        section: Any = self._settings
        for key in place[:-1]:
            section = section[key]
        section[place[-1]] = value
        self._settings_were_changed = True


def _named_files(project: Project) -> Iterator[_Named]:
    config = project.file_config
    for kind, path in config.files:
        if path:
            yield _Named(("files", kind), path)
    for number, generator in enumerate(config.generators):
        if generator.prompts:
            yield _Named(("generators", number, "prompts"), generator.prompts)
    for number, reference in enumerate(config.validators):
        source, _, function = reference.rpartition(":")
        if source.endswith(".py"):
            yield _Named(("validators", number), Path(source), f":{function}")
    if config.topics not in (None, EVERYDAY, NONE):
        yield _Named(("topics",), Path(str(config.topics)))
    for kind in ("consent", "instructions"):
        if path := getattr(config.review.crowd, kind, None):
            yield _Named(("review", "crowd", kind), path)


def _require_free(out: Path, mark: bytes) -> None:
    if out.suffix.lower() != ".zip":
        raise InputError(f"{out}: a whole backup is a zip archive. End the name in .zip.")
    if not out.is_file() or not out.stat().st_size:
        return
    if zipfile.is_zipfile(out):
        with zipfile.ZipFile(out) as archive:
            if archive.comment == mark:
                return
    raise InputError(f"{out}: this file is no earlier backup of this project, and would be overwritten. Name another.")

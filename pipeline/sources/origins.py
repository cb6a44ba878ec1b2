"""Where records come from: files, folders, globs, the Hugging Face Hub and Reddit."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from chiaroscuro.errors import InputError, brief_cause
from chiaroscuro.pipeline.files.entries import Parsed, entry
from chiaroscuro.pipeline.project import CONFIG_NAME

# Words that people name a file of their own remarks with.
_NOTES = re.compile(
    r"(?i)(my[ _-]?)?(read[ _-]?me|notes?|to[ _-]?do|change(s|log)|about|instructions|citation|sources)"
    r"(\.(txt|md|rst|text))?"
)
_NOT_POSTS = re.compile(r"(?i)(readme|licen[cs]e|thumbs\.db|desktop\.ini|dataset_infos?\.json|~\$.*)(\.\w+)?")
# The rest of a ConvoKit corpus.
_BESIDE_UTTERANCES = re.compile(r"(conversations|speakers|users|corpus|index)\.json|info\.\w+\.jsonl")
_PROJECT_FILES = re.compile(r"chiaroscuro\.yaml|store\.sqlite.*|exports|review|releases|predictions|probes|models")


def subreddit_of(source: str) -> str | None:
    match = re.fullmatch(r"(?:reddit:|/?r/)(?:r/)?(\w+)/?", source)
    return match[1] if match and not Path(source).exists() else None


def is_remote(source: str) -> bool:
    return source.startswith("hf:") or subreddit_of(source) is not None


def absolute(source: str | Path) -> str:
    """Make a source from the command line absolute, so that it means the same from the project's folder."""
    return str(source) if is_remote(str(source)) else str(Path(source).expanduser().absolute())


def files_of(source: str, may_be_empty: bool = False) -> list[Path]:
    """Return the files of posts that a path or a pattern names.

    With `may_be_empty`, a folder or a pattern without any is no mistake, since it may be an inbox that was cleared.
    """
    matches = _matches(Path(source).expanduser())
    if not matches and not (may_be_empty and glob.has_magic(source)):
        hint = f" For a Hugging Face dataset write hf:{source}." if re.fullmatch(r"[\w-]+/[\w-]+", source) else ""
        raise InputError(f"{source}: no such file or folder. Check the path.{hint}")
    files = []
    for match in matches:
        if match.is_dir():
            files += _inside(match)
        else:
            files.append(match)
    if not files and not may_be_empty:
        raise InputError(f"{source}: this folder holds no files of posts. Name one that does.")
    return files


def notes_in(source: str) -> list[Path]:
    """Return the files of notes that `files_of` leaves out of a folder, but for a README, which everyone expects."""
    folder = Path(source).expanduser()
    paths = sorted(folder.glob("*")) if folder.is_dir() else []
    return [
        path for path in paths if _NOTES.fullmatch(path.name) and not _NOT_POSTS.fullmatch(path.name) and path.is_file()
    ]


def _matches(path: Path) -> list[Path]:
    if path.exists():
        return [path]
    return [Path(match) for match in sorted(glob.glob(str(path), recursive=True))]  # noqa: PTH207


def _inside(folder: Path) -> list[Path]:
    projects = [config.parent for config in folder.rglob(CONFIG_NAME)]
    return [path for path in sorted(folder.rglob("*")) if _may_hold_posts(path, folder, projects)]


def _may_hold_posts(path: Path, folder: Path, projects: list[Path]) -> bool:
    if not path.is_file() or _NOT_POSTS.fullmatch(path.name) or _NOTES.fullmatch(path.name):
        return False
    if any(part.startswith((".", "__")) for part in path.relative_to(folder).parts):
        return False
    if _BESIDE_UTTERANCES.fullmatch(path.name) and any(path.parent.glob("utterances.json*")):
        return False
    return not any(_is_written_by(project, path) for project in projects)


def _is_written_by(project: Path, path: Path) -> bool:
    if not path.is_relative_to(project):
        return False
    return bool(_PROJECT_FILES.fullmatch(path.relative_to(project).parts[0]))


def hub_dataset(source: str) -> Iterator[Parsed]:
    """Yield the rows of hf:NAME, hf:NAME:SPLIT or hf:NAME:CONFIG:SPLIT. With no split, all splits are read."""
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import datasets

    name, *rest = re.sub(r"^hf:(//datasets/)?", "", source).split(":")
    wanted = rest[-1] if rest else ""
    config = rest[-2] if len(rest) > 1 else ""
    try:
        splits = datasets.load_dataset(name, config or None, streaming=True)
        if wanted and wanted not in splits:
            raise ValueError(f"it has no split '{wanted}', only {', '.join(splits)}")
        split_names = [wanted] if wanted else list(splits)
        for split in split_names:
            features = splits[split].features or {}
            labels = {key: kind for key, kind in features.items() if isinstance(kind, datasets.ClassLabel)}
            for number, row in enumerate(splits[split], 1):
                named = {key: kind.int2str(row[key]) for key, kind in labels.items() if row[key] not in (None, -1)}
                yield entry(f"{source}, {split} row {number}", row | named)
    except Exception as error:  # datasets lets its transport's and its parsers' errors through.
        cause = brief_cause(error)
        raise InputError(f"{source}: could not load this dataset ({cause}). Check its name, and HF_TOKEN.") from error

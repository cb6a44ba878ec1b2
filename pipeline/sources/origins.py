"""Where records come from: files, folders, globs, the Hugging Face Hub and Reddit."""

import glob
import os
import re
from collections.abc import Iterator
from pathlib import Path

from chiaroscuro.errors import InputError, brief_cause
from chiaroscuro.pipeline.files.entries import Parsed, entry
from chiaroscuro.pipeline.project import CONFIG_NAME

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
    """A source named on the command line, so that it means the same from the project's folder."""
    return str(source) if is_remote(str(source)) else str(Path(source).expanduser().absolute())


def files_of(source: str, may_be_empty: bool = False) -> list[Path]:
    """An inbox that was cleared, be it a folder or a pattern, is no mistake."""
    path = Path(source).expanduser()
    matches = [path] if path.exists() else [Path(match) for match in sorted(glob.glob(str(path), recursive=True))]  # noqa: PTH207
    if not matches and not (may_be_empty and glob.has_magic(source)):
        hint = f" For a Hugging Face dataset write hf:{source}." if re.fullmatch(r"[\w-]+/[\w-]+", source) else ""
        raise InputError(f"{source}: no such file or folder. Check the path.{hint}")
    files = [file for match in matches for file in (_inside(match) if match.is_dir() else [match])]
    if not (files or may_be_empty):
        raise InputError(f"{source}: this folder holds no files of posts. Name one that does.")
    return files


def _inside(folder: Path) -> list[Path]:
    projects = [config.parent for config in folder.rglob(CONFIG_NAME)]
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not _NOT_POSTS.fullmatch(path.name)
        and not any(part.startswith((".", "__")) for part in path.relative_to(folder).parts)
        and not (_BESIDE_UTTERANCES.fullmatch(path.name) and any(path.parent.glob("utterances.json*")))
        and not _is_our_own(path, projects)
    ]


def _is_our_own(path: Path, projects: list[Path]) -> bool:
    inside = (path.relative_to(project).parts[0] for project in projects if path.is_relative_to(project))
    return any(_PROJECT_FILES.fullmatch(name) for name in inside)


def hub_dataset(source: str) -> Iterator[Parsed]:
    """The rows of hf:NAME, hf:NAME:SPLIT or hf:NAME:CONFIG:SPLIT. With no split, all of them."""
    os.environ.setdefault("HF_UPDATE_DOWNLOAD_COUNTS", "0")
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    import datasets

    name, *rest = re.sub(r"^hf:(//datasets/)?", "", source).split(":")
    config, wanted = ["", "", *rest][-2:]
    try:
        splits = datasets.load_dataset(name, config or None, streaming=True)
        if wanted and wanted not in splits:
            raise ValueError(f"it has no split '{wanted}', only {', '.join(splits)}")
        for split in [wanted] if wanted else splits:
            features = splits[split].features or {}
            labels = {key: kind for key, kind in features.items() if isinstance(kind, datasets.ClassLabel)}
            for number, row in enumerate(splits[split], 1):
                named = {key: kind.int2str(row[key]) for key, kind in labels.items() if row[key] not in (None, -1)}
                yield entry(f"{source}, {split} row {number}", row | named)
    except Exception as error:  # datasets lets its transport's and its parsers' errors through.
        cause = brief_cause(error)
        raise InputError(f"{source}: could not load this dataset ({cause}). Check its name, and HF_TOKEN.") from error

"""The manifest: what a release is made of, and a checksum for each file."""

import hashlib
from pathlib import Path

from pydantic import ConfigDict, ValidationError

from chiaroscuro.errors import InputError
from chiaroscuro.taxonomy.records import Record

NAME = "manifest.json"
FORMAT = 1


class Manifest(Record):
    model_config = ConfigDict(extra="ignore")

    format: int = FORMAT
    name: str
    version: str
    labels: str
    seed: int
    scenes: int
    splits: dict[str, int]
    canary: str
    config_hash: str
    taxonomy_hash: str
    lexicon_hash: str
    prompt_hashes: list[str]
    files: dict[str, str] = {}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def checksums(folder: Path) -> dict[str, str]:
    return {path.relative_to(folder).as_posix(): sha256(path) for path in sorted(folder.rglob("*")) if path.is_file()}


def verified(folder: Path) -> Manifest:
    try:
        manifest = Manifest.model_validate_json((folder / NAME).read_bytes())
    except (OSError, ValidationError):
        raise InputError(f"{folder}: no readable {NAME} here. Name a folder that `release` made.") from None
    if manifest.format > FORMAT:
        raise InputError(f"{folder}: made by a newer chiaroscuro (format {manifest.format}). Upgrade chiaroscuro.")
    for name, expected in manifest.files.items():
        path = folder / name
        if not path.resolve().is_relative_to(folder.resolve()) or not path.is_file() or sha256(path) != expected:
            raise InputError(f"{path}: missing, or changed since it was released. Restore it, or make a new release.")
    return manifest

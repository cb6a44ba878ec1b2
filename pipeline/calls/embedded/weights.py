"""Find the GGUF file behind an embedded model's name, preparing it on first use."""

import os
import sys
from pathlib import Path

from filelock import FileLock

from chiaroscuro.errors import InputError, Stopped
from chiaroscuro.pipeline.config.models import PREPARED
from chiaroscuro.pipeline.support.cache import cache_folder


def gguf_path(model: str) -> Path:
    os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
    if model in PREPARED:
        return _prepare(PREPARED[model])
    name = model.removeprefix("embedded:")
    path = Path(name).expanduser()
    if not path.is_file():
        path = _download_gguf(name)
    with path.open("rb") as file:
        if file.read(4) != b"GGUF":
            raise InputError(f"{path}: not a GGUF file. Download it again, or name another model.")
    return path


def _download_gguf(name: str) -> Path:
    parts = name.removeprefix("hf:").split("/", 2)
    if not name.startswith("hf:") or len(parts) < 3:
        raise InputError(
            f"{name}: no such model file. Use embedded, embedded:tiny, a path to a .gguf file, "
            "or hf:OWNER/REPOSITORY/FILE.gguf."
        )
    from huggingface_hub import hf_hub_download

    owner, repository, file = parts
    try:
        return Path(hf_hub_download(f"{owner}/{repository}", file))
    except Exception as error:  # The Hub client raises its own, its transport's and the system's errors.
        raise InputError(
            f"{name}: the Hub did not serve this file ({type(error).__name__}). Check the name, HF_TOKEN and network."
        ) from error


def _prepare(repository: str) -> Path:
    target = cache_folder() / f"{repository.split('/')[1]}-Q4_0.gguf"
    if target.exists():
        return target
    from huggingface_hub import hf_hub_download

    from chiaroscuro.pipeline.calls.embedded.convert import PUBLISHED_FILES, convert

    target.parent.mkdir(parents=True, exist_ok=True)
    with FileLock(target.with_suffix(".lock")):
        if target.exists():
            return target
        print(f"First use: fetching {repository} and preparing it in {target.parent}", file=sys.stderr)
        try:
            # By name, since a mirror of the Hub may serve the files and not their listing.
            files = {name: Path(hf_hub_download(repository, name)) for name in PUBLISHED_FILES}
        except Exception as error:
            raise Stopped(
                f"Could not download {repository} ({type(error).__name__}). "
                "Check the network and free disk space, or give --model a local .gguf file."
            ) from error
        partial = target.with_suffix(".partial")
        convert(files, partial)
        partial.replace(target)
    return target

"""An Inspect log of a release's task, as rows of predictions. Its replies are read again, by our own reader."""

import json
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.evaluation.asking import CUT_OFF
from chiaroscuro.pipeline.files.entries import Entry
from chiaroscuro.pipeline.support.replies import read_choices, without_thinking

# Inspect packs its logs with Zstandard.
if sys.version_info >= (3, 14):
    import zipfile
else:
    from backports.zstd import zipfile


def is_log(path: Path) -> bool:
    if path.suffix != ".json" or not path.is_file():
        return path.suffix == ".eval"
    with path.open("rb") as file:
        head = file.read(400)
    return head.lstrip().startswith(b"{") and b'"status"' in head and b'"eval"' in head


def entries(path: Path) -> Iterator[Entry]:
    try:
        header, samples = _header_and_samples(path)
        origin = {
            "model": header["eval"]["model"],
            "release_version": (header["eval"].get("metadata") or {}).get("release_version"),
        }
        for sample in sorted(samples, key=lambda sample: sample["epoch"]):
            yield Entry(f"{path}, sample {sample['id']}", origin | _prediction(sample))
    except (zipfile.BadZipFile, ValueError, LookupError, TypeError):
        raise InputError(f"{path}: not a finished Inspect log of a release's task. Run the task again.") from None


def _header_and_samples(path: Path) -> tuple[dict[str, Any], list[dict[str, Any]]]:
    if path.suffix == ".json":
        log = json.loads(path.read_bytes())
        return log, log["samples"]
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if name.startswith("samples/")]
        return json.loads(archive.read("header.json")), [json.loads(archive.read(name)) for name in names]


def _prediction(sample: dict[str, Any]) -> dict[str, Any]:
    output = sample["output"]
    reply = output.get("completion", "")
    error = None
    if sample.get("error") or not output["choices"]:
        error = "Inspect got no reply."
    elif output["choices"][0]["stop_reason"] in ("max_tokens", "model_length") or not without_thinking(reply).strip():
        error = CUT_OFF
    emotion_a, emotion_b = read_choices(reply, sample["metadata"]["options"])
    return {
        "id": sample["id"],
        "emotion_a": emotion_a,
        "emotion_b": emotion_b,
        "error": error,
        "text_hash": sample["metadata"].get("text_hash"),
    }

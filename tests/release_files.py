"""Compare what this version gives with what an earlier one gave, a whole release included."""

import json
from pathlib import Path

import datasets
import pyarrow.parquet

from support import read_csv, read_jsonl

# These describe the data, and their wording and checksums may change while the data stays the same.
DESCRIPTIONS = ("README.md", "balance.svg", "croissant.json", "manifest.json", "harness/task.py", "harness/answers.py")


def losses(new, old, path=""):
    """Yield each place where the new value lacks or changes a part of the old one. It may have more keys."""
    if isinstance(old, dict) and isinstance(new, dict):
        for key, value in old.items():
            if key in new:
                yield from losses(new[key], value, f"{path}.{key}")
            else:
                yield f"{path}.{key} is missing"
    elif isinstance(old, list) and isinstance(new, list) and len(new) == len(old):
        for index, value in enumerate(old):
            yield from losses(new[index], value, f"{path}[{index}]")
    elif new != old:
        yield f"{path} was {old!r}, and is {new!r}"


def assert_holds(new, old):
    lost = list(losses(new, old))
    assert not lost, "\n".join(lost[:20])


def read_file(path):
    match path.suffix:
        case ".parquet":
            return pyarrow.parquet.read_table(path).to_pylist()
        case ".jsonl":
            return read_jsonl(path)
        case ".json":
            return json.loads(path.read_text(encoding="utf-8"))
        case ".csv":
            return read_csv(path)
    return path.read_text(encoding="utf-8")


def next_release(space):
    """Make the project's next release, and return what the command said, its files, and its key if it has one."""
    summary = space.run("release", "--direct", "--json").json
    folder = Path(summary.pop("folder"))
    key = summary.pop("key")
    files = {path.relative_to(folder).as_posix(): read_file(path) for path in sorted(folder.rglob("*.*"))}
    return {"summary": summary, "files": files, "key": read_file(Path(key)) if key else None}


def assert_same_release(new, old):
    """Assert the same scenes, splits, letters, labels and sentences in every data file. Rows may have more fields."""
    assert old["files"].keys() <= new["files"].keys()
    assert_holds(new["files"], {name: content for name, content in old["files"].items() if name not in DESCRIPTIONS})
    assert_holds(new["key"], old["key"])
    for field in ("version", "labels", "seed", "scenes", "splits", "canary"):
        assert new["files"]["manifest.json"][field] == old["files"]["manifest.json"][field]
    advice = ("findings", "warnings")
    assert_holds(new["summary"], {name: value for name, value in old["summary"].items() if name not in advice})


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def load(folder, config="default"):
    return datasets.load_dataset(str(folder), config, cache_dir=f"{folder}-cache")

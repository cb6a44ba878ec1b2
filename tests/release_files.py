"""Compare what this version gives with what an earlier one gave, a whole release included."""

import json
from pathlib import Path

import datasets
import pyarrow.parquet

from support import read_csv, read_jsonl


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
    """Assert the same scenes, sentences and labels, and the same splits and letters for those released before.

    Which of the new scenes go to which split is drawn from the project's secret, which the old store did not have.
    """
    added = set(old["summary"]["changes"]["added"]) | set(new["summary"]["changes"]["added"])
    assert new["summary"]["scenes"] == old["summary"]["scenes"]
    assert_holds(_released_before(new, added), _released_before(old, added))
    for field in ("version", "labels", "seed", "scenes", "canary"):
        assert new["files"]["manifest.json"][field] == old["files"]["manifest.json"][field]
    for field in ("previous", "added", "removed", "changed", "left_out"):
        assert new["summary"][field] == old["summary"][field]
    # Where the size does not divide evenly, which emotion has one scene fewer is a tie.
    assert sorted(new["summary"]["emotions"].values()) == sorted(old["summary"]["emotions"].values())


def _released_before(release, added):
    """Return the rows of the public files and of the key, less those of the scenes that this release adds."""
    rows = {name: content for name, content in release["files"].items() if name.endswith((".parquet", "format.json"))}
    rows["key"] = release["key"] or []
    kept = {
        name: [_without_empty_annotators(row) for row in content if row["scene_id"] not in added]
        for name, content in rows.items()
    }
    return {name: content for name, content in kept.items() if content}


def _without_empty_annotators(row):
    """How many such columns a file has depends on which of the new scenes have public labels."""
    return {name: value for name, value in row.items() if value is not None or not name.startswith("annotator_")}


def contents(folder):
    return {path.relative_to(folder): path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def load(folder, config="default"):
    return datasets.load_dataset(str(folder), config, cache_dir=f"{folder}-cache")

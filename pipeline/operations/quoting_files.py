"""Find the files that quote a text, so that a takedown can name them."""

import mmap
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from pathlib import Path

from chiaroscuro.pipeline.project import STORE_NAME, Project
from chiaroscuro.pipeline.support.cache import cache_folder
from chiaroscuro.pipeline.support.console import notify

# A shorter run of words could be anybody's.
SHORTEST_RUN = 21


def quoting_files(project: Project, texts: Iterable[str]) -> list[Path]:
    """Return the files in the project's folder, and the databases of our Prefect server, that quote any of these."""
    runs = [run for run in map(_longest_plain_run, texts) if len(run) >= SHORTEST_RUN]
    in_project = [path for path in sorted(project.folder.rglob("*")) if not path.name.startswith(STORE_NAME)]
    in_cache = sorted(cache_folder().glob("prefect-*/prefect.db*"))
    return [path.absolute() for path in (*in_project, *in_cache) if runs and path.is_file() and _quotes(path, runs)]


def _longest_plain_run(text: str) -> bytes:
    """Return the longest stretch of plain words in a text, since those look the same in JSON, CSV and Markdown."""
    runs: list[str] = re.findall(r"[A-Za-z0-9 ]{0,80}", text)
    return max(runs, key=len).encode()


def _quotes(path: Path, runs: Sequence[bytes]) -> bool:
    if not path.stat().st_size:
        return False
    try:
        with path.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as content:
            if any(content.find(run) >= 0 for run in runs):
                return True
    except OSError as error:
        notify(f"{path}: could not be searched for the text ({error.strerror}). Look at it yourself.")
        return False
    return any(run in part for part in _unpacked(path) for run in runs)


def _unpacked(path: Path) -> Iterator[bytes]:
    """Yield the text inside a workbook or a Parquet file, which are compressed. A damaged one yields none."""
    with suppress(zipfile.BadZipFile, ValueError, OSError):
        if path.suffix == ".xlsx":
            with zipfile.ZipFile(path) as workbook:
                yield from map(workbook.read, workbook.namelist())
        elif path.suffix == ".parquet":
            import pyarrow.parquet

            for batch in pyarrow.parquet.ParquetFile(path).iter_batches():
                yield str(batch.to_pydict()).encode()

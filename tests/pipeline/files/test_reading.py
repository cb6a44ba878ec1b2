"""Files of posts in every layout, whole or damaged."""

import bz2
import csv
import gzip
import io
import json

import openpyxl
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chiaroscuro.pipeline.files.streams import zstd

from post_files import EXPECTED, PAIRS, POSTS, ingest, listing, stored, table
from simulated_replies import synthetic_post
from support import run

JSONL = "".join(json.dumps(post) + "\n" for post in POSTS).encode()
CROSSPOST = POSTS[0] | {"selftext": "", "crosspost_parent_list": [POSTS[0]]}


def workbook():
    book, file = openpyxl.Workbook(), io.BytesIO()
    book.active.append(["Read me first"])
    sheet = book.create_sheet("Posts")
    for row in [["My export"], [], ["TITLE", "Post Text"], *PAIRS]:
        sheet.append(row)
    book.save(file)
    return file.getvalue()


def parquet():
    file = io.BytesIO()
    pyarrow.parquet.write_table(pyarrow.Table.from_pylist(POSTS), file)
    return file.getvalue()


def long_window(content):
    compressor = zstd.ZstdCompressor(options={zstd.CompressionParameter.window_log: 31})
    return compressor.compress(content) + compressor.flush()


LAYOUTS = {
    "csv": table(),
    "semicolons in cp1252": table(delimiter=";", encoding="cp1252"),
    "mac roman": table(encoding="mac_roman"),
    "tabs in utf-16": table(delimiter="\t", encoding="utf-16"),
    "utf-16 with no mark": table(encoding="utf-16-le"),
    "pipes and old line ends": table(delimiter="|", lineterminator="\r", quoting=csv.QUOTE_ALL),
    "title rows": table(above=[["Posts, as of May"], []], encoding="utf-8-sig"),
    "declared separator": b"sep=;\r\n" + table(delimiter=";"),
    "no header": table(header=None),
    "unknown names": table(header=["Titel", "Inhalt"]),
    "jsonl": JSONL,
    "array": json.dumps(POSTS, indent=2).encode(),
    "wrapped": json.dumps({"count": 6, "data": POSTS}).encode(),
    "by id": json.dumps({post["id"]: post for post in POSTS}).encode(),
    "columns": json.dumps({key: [post[key] for post in POSTS] for key in POSTS[0]}).encode(),
    "indexed columns": json.dumps({key: {i: post[key] for i, post in enumerate(POSTS)} for key in POSTS[0]}).encode(),
    "listing": json.dumps(listing([CROSSPOST, *POSTS[1:]])).encode(),
    "gzip": gzip.compress(table()),
    "bz2": bz2.compress(JSONL),
    "zstd": long_window(JSONL),
    "parquet": parquet(),
    "xlsx": workbook(),
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout_gives_the_same_posts_whatever_the_file_is_called(space, layout):
    result = ingest(space, LAYOUTS[layout])
    assert (result.json["read"], result.json["dropped"]) == (6, {})
    assert stored(space) == EXPECTED
    assert "text from column" in result.err
    assert ingest(space, JSONL).json["dropped"] == {"duplicate": 6}


def test_a_folder_or_glob_of_single_posts(space):
    (folder := space.folder / "posts").mkdir()
    for number, post in enumerate(POSTS):
        text = json.dumps(post, indent=1) if number % 2 else f"{post['title']}\n\n{post['selftext']}"
        (folder / f"{number}.{'json' if number % 2 else 'txt'}").write_text(text)
    (folder / "photo.png").write_bytes(bytes(range(256)) * 9)
    assert space.run("ingest", folder, "--json").json["dropped"] == {"unreadable_file": 1}
    assert stored(space) == EXPECTED
    assert space.run("ingest", "posts/*.txt", "--json").json["dropped"] == {"duplicate": 3}


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (b"\n<!DOCTYPE html><html><body>posts.csv</body></html>", "an HTML page"),
        (b"version https://git-lfs.github.com/spec/v1\noid sha256:ab\nsize 9\n", "Git LFS pointer"),
        (bytes(range(256)) * 20, "a binary file"),
        (parquet()[:-40], "incomplete Parquet"),
        (workbook()[:-40], "incomplete XLSX"),
        (b"a,b\n1,2\n3,4\n", "no column holds the text"),
        (b'{"title": "a", "x": ' + b"[" * 100_000 + b"}\n" + JSONL, "deeper than the limit"),
        (gzip.compress(JSONL + b'{"selftext": "' + b"a" * 20_000_000), "over the limit"),
        (json.dumps([{"body": p["selftext"], "text": p["selftext"][9:]} for p in POSTS]).encode(), "'body' or 'text'"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_what_is_no_collection_is_refused_with_its_cause(space, content, cause):
    last = ingest(space, content, expect=2).err.splitlines()[-1]
    assert "posts.csv" in last
    assert cause in last


@pytest.mark.parametrize(
    "content",
    [
        JSONL.replace(b"\n", b'\n{"title": "cut\n', 1),
        table(header=None, quoting=csv.QUOTE_ALL).replace(b"\r\n", b'\r\n"a quote,"never "closed" here\r\n', 1),
    ],
    ids=["jsonl", "csv"],
)
def test_a_broken_line_is_counted_and_located_and_the_rest_is_read(space, content):
    result = ingest(space, content).json
    assert (result["kept"], result["dropped"]) == (6, {"broken": 1})
    assert "posts.csv, line 2" in result["broken"][0]


@pytest.mark.slow
@pytest.mark.parametrize("compress", [gzip.compress, long_window, lambda content: bz2.compress(content, 1)])
def test_a_truncated_archive_keeps_what_was_read_and_says_so(space, compress):
    packed = compress("".join(json.dumps(synthetic_post(n)) + "\n" for n in range(900)).encode())
    result = ingest(space, packed[: len(packed) * 3 // 4])
    assert 100 < result.json["kept"] < 900
    assert len(result.json["truncated"]) == 1
    assert "MISSING" in result.err


@pytest.mark.slow
@given(st.sampled_from(list(LAYOUTS)), st.integers(0, 3000), st.integers(0, 40), st.binary(max_size=8))
def test_a_damaged_file_never_gives_a_traceback_or_loses_count(tmp_path_factory, layout, start, length, patch):
    folder, content = tmp_path_factory.mktemp("damaged"), LAYOUTS[layout]
    (folder / "posts").write_bytes(content[:start] + patch + content[start + length :])
    result = run("ingest", folder / "posts", "-p", folder / "project", "--json", expect=None)
    if result.code != 2:
        # Where each row has a line of its own, 40 damaged bytes can join only two.
        assert layout not in ("jsonl", "csv") or start < 20 or result.json["read"] >= len(POSTS) - 1
        assert result.json["kept"] == run("status", "-p", folder / "project", "--json").json["work"]["posts"].get(
            "fresh", 0
        )

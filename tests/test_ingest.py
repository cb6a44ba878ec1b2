import bz2
import csv
import gzip
import io
import json
import sqlite3
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import openpyxl
import praw
import pyarrow
import pyarrow.parquet
import pytest
from hypothesis import given
from hypothesis import strategies as st

from chiaroscuro.pipeline.files.streams import zstd
from chiaroscuro.pipeline.sources.cleaning import clean

from simulated_replies import synthetic_post
from support import run, write_jsonl

POSTS = [synthetic_post(number) for number in range(6)]
POSTS[1]["selftext"] += '\nZoë’s café said "no"; we paid, and left.'
EXPECTED = [(post["title"], post["selftext"].replace("’", "'")) for post in POSTS]
PAIRS = [[post["title"], post["selftext"]] for post in POSTS]
JSONL = "".join(json.dumps(post) + "\n" for post in POSTS).encode()


def table(header=("Title", "Content"), above=(), encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*above, *([header] if header else []), *PAIRS[:3], [], *PAIRS[3:]])
    return text.getvalue().encode(encoding)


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


def listing(posts, after=None):
    return {"kind": "Listing", "data": {"after": after, "children": [{"kind": "t3", "data": post} for post in posts]}}


CROSSPOST = POSTS[0] | {"selftext": "", "crosspost_parent_list": [POSTS[0]]}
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


def stored(space):
    return (
        sqlite3.connect(space.project / "store.sqlite")
        .execute("SELECT title, body FROM posts ORDER BY number")
        .fetchall()
    )


def ingest(space, content, *flags, expect=0):
    (space.folder / "posts.csv").write_bytes(content)
    return space.run("ingest", "posts.csv", "--json", *flags, expect=expect)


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


def test_a_hub_dataset_loads_through_datasets(space):
    (folder := space.folder / "dataset").mkdir()
    write_jsonl(folder / "train.jsonl", POSTS)
    space.run("ingest", f"hf:{folder}:train")
    assert stored(space) == EXPECTED
    assert "no split 'test'" in space.run("ingest", f"hf:{folder}:test", expect=2).err


def test_every_row_is_kept_or_dropped_for_a_counted_reason(space):
    story = POSTS[0]["selftext"]
    changes = [
        ("removed", {"selftext": "[removed]"}),
        ("removed", {"selftext": "[ Removed by Reddit on account of violating the content policy. ]"}),
        ("removed", {"removed_by_category": "moderator"}),
        ("empty", {"selftext": None}),
        ("too_short", {"selftext": "See the title."}),
        ("meta", {"title": "[META] New rules"}),
        ("meta", {"distinguished": "moderator"}),
        ("nsfw", {"over_18": True}),
        (
            "not_english",
            {"selftext": "Mi hermana vendió mi bicicleta sin permiso y ahora quiere que pague su cena también."},
        ),
        ("self_harm", {"selftext": story + " He has been suicidal."}),
        ("sexual_abuse", {"selftext": story + " She was sexually assaulted."}),
        ("duplicate", {"selftext": story.upper() + "\n\nEDIT: thanks for the votes, all of you"}),
        ("near_duplicate", {"selftext": story.replace("said so", "told them", 1)}),
        ("other_subreddit", {"subreddit": "cats"}),
    ]
    base = {"subreddit": "AmItheAsshole", "over_18": False, "removed_by_category": None}
    rows = [POSTS[0] | base, *(synthetic_post(10 + n) | base | change for n, (_, change) in enumerate(changes))]
    result = space.run(
        "ingest", write_jsonl(space.folder / "p.jsonl", rows), "--subreddit", "r/amitheasshole", "--json"
    ).json
    reasons = [reason for reason, _ in changes]
    assert (result["read"], result["kept"]) == (len(rows), 1)
    assert result["dropped"] == {reason: reasons.count(reason) for reason in reasons}
    space.configure(ingest={"exclude_topics": ["sexual_abuse"]})
    assert "self_harm" not in space.run("ingest", "p.jsonl", "--json").json["dropped"]


def test_nothing_personal_reaches_the_store_or_the_model(space):
    secrets = [
        "u/real_handle",
        "@some.one",
        "jo@example.org",
        "https://example.org/me?x=1",
        "(415) 555-0134",
        "+44 7700 900123",
    ]
    post = POSTS[0] | {"author": "the_author", "selftext": f"{POSTS[0]['selftext']} Ask {' or '.join(secrets)} now."}
    space.run(
        "build", "--scenes", 1, "--source", write_jsonl(space.folder / "p.jsonl", [post]), *space.model, "--direct"
    )
    assert stored(space)[0][1].endswith("Ask [user] or [user] or [email] or [link] or [phone] or [phone] now.")
    written = b"".join(path.read_bytes() for path in space.project.rglob("*") if path.is_file())
    assert not [s for s in [*secrets, "the_author"] if s.encode() in written or s in str(space.endpoint.requests)]


@pytest.mark.parametrize(
    ("raw", "cleaned"),
    [
        ("<p>Tom &amp;amp; I</p><p>left&#x200B;</p>", "Tom & I\nleft"),
        ('&lt;div class="md"&gt;It&amp;#39;s mine&lt;/div&gt;', "It's mine"),
        ("She didnâ€™t go to the cafÃ©", "She didn't go to the café"),
        ("# Hi\n\n> **so** *very* [odd](http://a.b/c)\n---\n\\*", "Hi\nso very odd\n*"),
        ("I paid $1,250 on 2020-01-15, 3 < 5, for 100-2000 and/or you/me", None),
    ],
)
def test_cleaning(raw, cleaned):
    assert clean(raw) == (cleaned or raw)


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


def test_flags_override_the_choice_of_columns(space):
    ingest(space, table(header=["text", "other"]), "--body-column", "Other", "--title-column", "text")
    assert stored(space) == EXPECTED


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


@pytest.mark.parametrize("compress", [gzip.compress, long_window, lambda content: bz2.compress(content, 1)])
def test_a_truncated_archive_keeps_what_was_read_and_says_so(space, compress):
    packed = compress("".join(json.dumps(synthetic_post(n)) + "\n" for n in range(900)).encode())
    result = ingest(space, packed[: len(packed) * 3 // 4])
    assert 100 < result.json["kept"] < 900
    assert len(result.json["truncated"]) == 1
    assert "MISSING" in result.err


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


class RedditStandIn(BaseHTTPRequestHandler):
    def do_POST(self):
        self.reply({"access_token": "token", "expires_in": 3600, "scope": "*", "token_type": "bearer"})

    def do_GET(self):
        newest_first = self.server.posts[::-1]
        start = next((i + 1 for i, post in enumerate(newest_first) if f"after=t3_{post['id']}" in self.path), 0)
        page = newest_first[start : start + 2]
        self.reply(listing(page, f"t3_{page[-1]['id']}" if start + 2 < len(newest_first) else None))

    def reply(self, content):
        self.send_response(200)
        self.end_headers()
        self.wfile.write(json.dumps(content).encode())

    def log_message(self, *_):
        pass


def test_a_subreddit_continues_from_where_it_stopped(space, monkeypatch):
    assert "REDDIT_CLIENT_ID" in space.run("ingest", "r/AmItheAsshole", expect=2).err
    posts = [
        post | {"created_utc": 100 + n // 2, "author": "someone", "subreddit": "AmItheAsshole"}
        for n, post in enumerate(POSTS)
    ]
    with ThreadingHTTPServer(("127.0.0.1", 0), RedditStandIn) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        url = f"http://127.0.0.1:{server.server_port}"
        (space.folder / "config").mkdir()
        (space.folder / "config/praw.ini").write_text(f"[DEFAULT]\noauth_url={url}\nreddit_url={url}\n")
        monkeypatch.setenv("XDG_CONFIG_HOME", str(space.folder / "config"))
        monkeypatch.setenv("REDDIT_CLIENT_ID", "a")
        monkeypatch.setenv("REDDIT_CLIENT_SECRET", "b")
        # Nothing is sent unless PRAW has taken the stand-in's address.
        settings = praw.config.Config("DEFAULT")
        assert settings.oauth_url == settings.reddit_url == url
        for available, new in ((3, 3), (3, 0), (6, 3)):
            server.posts = posts[:available]
            result = space.run("ingest", "r/AmItheAsshole", "--json").json
            assert result["read"] == result["kept"] == new
            assert not result["warnings"]
        server.posts = [synthetic_post(9) | {"created_utc": 200}]
        assert "may be missing" in space.run("ingest", "r/AmItheAsshole", "--dry-run").err
        server.shutdown()
    assert sorted(stored(space)) == sorted(EXPECTED)


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
def test_scenes_read_back_the_same_from_every_format(space, suffix):
    space.build(3)
    space.run("export", "--out", f"rows.{suffix}")
    reports = run("validate", f"rows.{suffix}", "--json").lines
    assert reports == run("validate", space.project / "exports/scenes.jsonl", "--json").lines
    assert [report["skipped"] for report in reports] == [[]] * 6

"""A few posts, the files that hold them, and what the store keeps of them."""

import csv
import io
import sqlite3

from simulated_replies import synthetic_post

POSTS = [synthetic_post(number) for number in range(6)]
POSTS[1]["selftext"] += '\nZoë’s café said "no"; we paid, and left.'
EXPECTED = [(post["title"], post["selftext"].replace("’", "'")) for post in POSTS]
PAIRS = [[post["title"], post["selftext"]] for post in POSTS]


def table(header=("Title", "Content"), above=(), encoding="utf-8", **dialect):
    text = io.StringIO()
    csv.writer(text, **dialect).writerows([*above, *([header] if header else []), *PAIRS[:3], [], *PAIRS[3:]])
    return text.getvalue().encode(encoding)


def listing(posts, after=None):
    return {"kind": "Listing", "data": {"after": after, "children": [{"kind": "t3", "data": post} for post in posts]}}


def stored(space):
    return (
        sqlite3.connect(space.project / "store.sqlite")
        .execute("SELECT title, body FROM posts ORDER BY number")
        .fetchall()
    )


def ingest(space, content, *flags, expect=0):
    (space.folder / "posts.csv").write_bytes(content)
    return space.run("ingest", "posts.csv", "--json", *flags, expect=expect)

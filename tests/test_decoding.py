"""Files in encodings other than UTF-8."""

import json

from post_files import stored
from simulated_replies import synthetic_post
from support import HUNDRED_SCENES, read_csv, read_jsonl, run, write_csv

POSTS = [synthetic_post(number) for number in range(8)]


def test_an_encoding_is_named_and_no_byte_is_replaced(space):
    rows = [post | {"selftext": f"{post['selftext']} She didn’t mind."} for post in POSTS]
    rows[3]["selftext"] += " It was a Škoda."
    text = write_csv(space.folder / "posts.csv", rows).read_text(encoding="utf-8-sig")
    (space.folder / "posts.csv").write_text(text, encoding="cp1252")
    assert "are not utf-8" in space.run("ingest", "posts.csv", "--encoding", "utf-8", expect=2).err
    assert "Unknown encoding" in space.run("ingest", "posts.csv", "--encoding", "hex", expect=2).err
    assert "read as cp1252" in space.run("ingest", "posts.csv").err
    assert stored(space)[3][1].endswith("She didn't mind. It was a Škoda.")


def test_other_commands_take_an_encoding_too(space):
    row = read_jsonl(HUNDRED_SCENES)[0] | {
        "id": "Ørsted",
        "annotator_50000000_A": "joy",
        "annotator_50000000_B": "fear",
    }
    (file := space.folder / "row.jsonl").write_text(json.dumps(row, ensure_ascii=False), encoding="cp850")
    assert run("validate", file, "--encoding", "cp850", "--json", expect=None).lines[0]["id"] == "Ørsted"
    space.run("import", file, "--encoding", "cp850")
    space.run("export", "--out", "out.csv")
    assert len(read_csv(space.folder / "out.csv")[0]) < 30
    (space.folder / "ana.csv").write_text("id,sentence,emotion_a,emotion_b\n")
    assert "only a header" in space.run("review", "import", "ana.csv", expect=2).err

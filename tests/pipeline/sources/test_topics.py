"""Scenes from a list of topics, with or without posts."""

from collections import Counter
from pathlib import Path

import pytest

from support import release, run, write_jsonl

TOPICS = ["shift swap", "refund dispute", "ward handover", "billing error"]


@pytest.fixture
def topics(space):
    path = space.folder / "topics.txt"
    path.write_text("\n".join(TOPICS))
    return path


def build(space, scenes, *flags, expect=0):
    return space.run("build", "--scenes", scenes, *space.model, "--direct", "--json", *flags, expect=expect)


def scenes_of(space):
    return [row for row in space.rows() if row["version"] == "physical"]


@pytest.mark.slow
def test_a_few_topics_serve_many_scenes_and_tell_no_emotion(space, topics):
    build(space, 37, "--topics", topics)
    build(space, 100)
    rows = scenes_of(space)
    uses = Counter((row["topic"], row[f"generation_emotion_{side}"]) for row in rows for side in "ab")
    assert len(uses) == 4 * 10
    assert set(uses.values()) <= {4, 5, 6}
    assert {row["source_id"] for row in rows} == {None}
    card = Path(release(space, "--labels", "generation").json["folder"], "README.md").read_text()
    assert "100 scenes were written from 4 short topics, and from no post" in card
    assert "Reddit" not in card


def test_beside_posts_each_emotion_gets_both_and_topics_go_on_when_posts_run_out(space, topics):
    space.build(30, "--topics", topics, posts=20)
    from_topics = Counter(
        row[f"generation_emotion_{side}"] for row in scenes_of(space) if row["topic"] for side in "ab"
    )
    assert len(from_topics) == 10
    assert set(from_topics.values()) <= {2, 3, 4}
    build(space, 50)
    assert Counter(bool(row["topic"]) for row in scenes_of(space)) == {True: 30, False: 20}
    assert "Out of posts" in build(space, 51, "--topics", "none", expect=3).err


def test_a_pilots_replies_are_used_and_a_new_list_replaces_the_old(space, topics):
    space.run("pilot", "--scenes", 6, "--topics", topics, *space.model)
    assert build(space, 6).json["calls"] == 0
    topics.write_text("a new list")
    space.configure(topics=str(topics), expand={"target": 8})
    space.run("expand", *space.model, "--direct")
    assert [row["topic"] for row in scenes_of(space)][-2:] == ["a new list"] * 2
    assert "Topic (topics.txt)\n  a new list" in space.run("show", scenes_of(space)[-1]["id"]).out


def test_a_scene_from_a_topic_has_no_post_to_take_down_and_survives_a_backup(space, topics):
    build(space, 5, "--topics", topics)
    assert "has no post" in space.run("drop", scenes_of(space)[0]["id"], "--post", expect=2).err
    assert space.run("find", "--posts", "--ids").out == ""
    (space.folder / "copy").mkdir()
    space.run("backup", "--without-posts", "--out", space.folder / "copy/store.sqlite")
    space.project = space.folder / "copy"
    build(space, 8)
    assert {row["topic"] for row in space.rows()} == set(TOPICS)


def test_a_topic_comes_back_with_an_imported_row(space, topics):
    build(space, 5, "--topics", topics)
    rows = space.rows()
    run("import", write_jsonl(space.folder / "all.jsonl", rows), "-p", space.folder / "second")
    space.project = space.folder / "second"
    assert space.rows() == rows


@pytest.mark.parametrize(
    "content",
    [
        "\ufeffshift swap\r\ncafé, late\r\n".encode(),
        "shift swap\ncafé, late\n".encode("utf-16"),
        'Topic,\n\nshift swap,\n"café, late",\n'.encode(),
        "# mine\n- shift  swap\n- café, late\n- Shift swap\n".encode(),
    ],
)
def test_a_list_as_people_save_it(space, topics, content):
    topics.write_bytes(content)
    build(space, 2, "--topics", topics)
    assert {row["topic"] for row in space.rows()} == {"shift swap", "café, late"}


@pytest.mark.parametrize(
    ("content", "cause"),
    [("# nothing\n", "no topic in this file"), ("ok\n" + "word " * 50, "line 2: a topic has 200 characters at most")],
)
def test_a_bad_list_is_refused_before_any_call(space, topics, content, cause):
    topics.write_text(content)
    assert cause in build(space, 2, "--topics", topics, expect=2).err
    assert "no such file of topics" in build(space, 2, "--topics", "everday", expect=2).err
    assert space.endpoint.requests == []

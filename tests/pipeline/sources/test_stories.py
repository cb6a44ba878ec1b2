"""A story is kept whole, and what its author withdrew is kept out."""

import json
import sqlite3

import pytest
from hypothesis import given
from hypothesis import strategies as st

from chiaroscuro.pipeline.sources.afterwords import without_afterwords

from post_files import stored
from simulated_replies import synthetic_post
from support import read_csv, read_jsonl, write_jsonl

POSTS = [synthetic_post(number) for number in range(8)]
STORY, MORE = POSTS[0]["selftext"], POSTS[1]["selftext"]
TAILS = [
    "\nEDIT: more", "\nUpdate 2 - more\nand more", "\nTL;DR I left", " Edit: typo", "\nEdit for more info: it rained.",
    "\nUpdate 3/14: we made up.", "\nEdited to add a few things.", "\nSlight edit: no.", "\nEdit/Update: thanks",
    "\nETA- it was hers", "\nEdit my son is six", "\nUPDATE (next day):\nShe called.",
]  # fmt: skip
NOTES = [
    "(TL;DR at the bottom)",
    "TLDR at the end.",
    "(Edit: it is a wooden fence, since you ask.)",
    "TL;DR: I left.",
    "Edit 2: it was red.",
]


def ingest(space, rows, *flags):
    return space.run("ingest", write_jsonl(space.folder / "posts.jsonl", rows), "--json", *flags).json


@given(st.lists(st.sampled_from(TAILS), min_size=1, max_size=3))
def test_what_follows_a_story_is_cut(tails):
    assert without_afterwords(STORY + "".join(tails)) == STORY


@given(st.lists(st.sampled_from(NOTES), min_size=2, max_size=2), st.sampled_from(TAILS))
def test_a_note_before_or_inside_a_story_costs_none_of_it(notes, tail):
    ending = f"{MORE} Was I wrong?"
    kept = without_afterwords("\n".join([STORY[:310], notes[0], STORY, notes[1], f"{MORE}\n{ending}"]) + tail)
    assert STORY in kept and kept.endswith(ending)


def test_words_that_only_look_like_a_label_cut_nothing():
    for line in (
        "\nUpdate your phone, I told her.",
        "\nEdit it yourself, she said.",
        "\nEdit the photos, I said.",
        " My ETA was six.",
    ):
        assert without_afterwords(STORY + line) == STORY + line


@pytest.mark.slow
@pytest.mark.parametrize(
    ("change", "reason"),
    [
        ({"was_deleted": "True"}, "removed"),
        ({"isRemoved": 1}, "removed"),
        ({"deleted_at": "2024-01-05"}, "removed"),
        ({"post_status": "Removed by moderator"}, "removed"),
        ({"_meta": {"was_deleted_later": True}}, "removed"),
        ({"_meta": "{'removal_type': 'moderator'}"}, "removed"),
        ({"_meta": "{'retrieved': 2}", "moderation": {"is_removed": True}}, "removed"),
        ({"is_robot_indexable": False}, "removed"),
        ({"selftext": "Sorry, this post was deleted by the person who originally posted it."}, "removed"),
        ({"selftext": f"{STORY}\n\n*This post was mass deleted and anonymized with Redact*"}, "removed"),
        ({"was_deleted": "False", "removed_by": None, "status": "not removed", "deleted_at": "NaT"}, None),
        ({"comments_removed": 3, "text_removed": "the same text", "author": {"is_deleted": True}}, None),
        ({"_meta": {"was_initially_deleted": True}}, None),
        ({"selftext": f"This post was removed for its length, so here it is again. {STORY[:400]}"}, None),
        ({"dataType": "comment"}, "comment"),
        ({"selftext": None, "body": STORY, "parent_id": "t3_abc"}, "comment"),
        ({"parent_id": "t3_abc", "comment_body": "NTA"}, None),
        ({"selftext": f"{STORY} He SA'd her."}, "sexual_abuse"),
        ({"selftext": f"{STORY} She was r*ped."}, "sexual_abuse"),
        ({"selftext": f"{STORY} He tried to unalive himself."}, "self_harm"),
        ({"selftext": f"{STORY} She threatened to kill herself over it."}, "self_harm"),
        ({"selftext": f"{STORY} We saw Suicide Squad, and then he spoke of suicide."}, "self_harm"),
        ({"selftext": f"{STORY} We live in SA, it is social suicide, and I am killing myself working."}, None),
        ({"selftext": f"{STORY}\nEdit: stop sending me the suicide helpline."}, None),
    ],
)
def test_a_row_is_judged_by_what_it_means(space, change, reason):
    assert ingest(space, [POSTS[0] | change, POSTS[1]])["dropped"] == ({reason: 1} if reason else {})


def test_comments_have_no_say_in_the_columns_and_a_corpus_is_read_as_one(space):
    comments = [{"id": f"c{n}", "body": MORE, "link_id": "t3_a"} for n in range(250)]
    assert ingest(space, [*comments, POSTS[0]])["dropped"] == {"comment": 250}
    (corpus := space.folder / "corpus").mkdir()
    (corpus / "conversations.json").write_text('{"a": {"meta": {"title": "AITA?"}}}')
    write_jsonl(
        corpus / "utterances.jsonl",
        [{"id": "a", "reply_to": None, "text": MORE}, {"id": "b", "reply_to": "a", "text": MORE}],
    )
    result = space.run("ingest", corpus, "--json").json
    assert (result["kept"], result["dropped"]) == (1, {"comment": 1})


def test_an_authors_name_in_a_files_name_stays_out_of_the_store(space):
    (space.folder / "quiet_otter_AITA_p1.json").write_text(json.dumps(POSTS[0]))
    write_jsonl(space.folder / "quiet_otter.jsonl", [post | {"author": "Quiet_Otter"} for post in POSTS[1:3]])
    write_jsonl(space.folder / "u_quiet_otter_posts.jsonl", POSTS[3:5])
    assert space.run("ingest", *space.folder.glob("*otter*"), "--json").json["kept"] == 5
    assert "otter" not in "".join(sqlite3.connect(space.project / "store.sqlite").iterdump()).lower()


def test_a_long_text_is_not_cut_in_silence(space):
    (space.folder / "all.txt").write_text("\n\n".join([STORY] * 30))
    assert "most of it is left out" in space.run("ingest", "all.txt").err


def test_a_dry_run_stores_nothing_and_writes_what_would_go(space):
    rows = [
        POSTS[0] | {"selftext": f"{STORY}\nEdit: thanks"},
        POSTS[1] | {"deleted": True},
        POSTS[2] | {"over_18": True},
    ]
    result = ingest(space, rows, "--dry-run", "--dropped", "dropped.csv", "--cuts", "cuts.jsonl")
    assert (result["kept"], result["removal_flags"], space.project.exists()) == (1, {"deleted": 1}, False)
    assert [(row["reason"], bool(row["text"])) for row in read_csv(space.folder / "dropped.csv")] == [
        ("removed", False),
        ("nsfw", True),
    ]
    assert [row["cut"] for row in read_jsonl(space.folder / "cuts.jsonl")] == ["Edit: thanks"]


def test_a_later_file_withdraws_stored_posts_and_names_their_scenes(space):
    ingest(space, POSTS[:1])
    space.run("build", "--scenes", 1, *space.model, "--direct")
    ingest(space, POSTS)
    later = [
        POSTS[0] | {"was_deleted": True},
        POSTS[1] | {"selftext": "[deleted]"},
        # A removed repost, and another file's row that happens to have the same id.
        POSTS[2] | {"id": "another", "was_deleted": True},
        POSTS[3] | {"title": "AITA for something else?", "selftext": "[removed]"},
    ]
    tried = ingest(space, later, "--dry-run")["withdrawn"]
    assert all(body for _, body in stored(space))
    withdrawn = ingest(space, later)["withdrawn"]
    assert withdrawn == tried and sorted(withdrawn.values()) == [[], [space.rows()[0]["scene_id"]]]
    assert not [path for path in space.project.glob("store*") if MORE[-200:].encode() in path.read_bytes()]
    assert ingest(space, POSTS)["dropped"] == {"duplicate": 6, "removed": 2}
    assert space.run("status", "--json").json["work"]["posts"] == {"fresh": 6, "withdrawn": 2}
    assert space.run("drop", max(withdrawn, key=withdrawn.get), "--reason", "withdrawn", "--json").json["scenes"]

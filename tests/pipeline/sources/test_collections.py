"""Collections of narratives other than Reddit's, as their makers export them."""

from pathlib import Path

import pytest

from simulated_replies import synthetic_post
from support import found_ids, run, write_csv, write_jsonl

PARTS = [
    "Noor baked a cake for the fair.",
    "Her brother ate a slice of it.",
    "The judges saw the gap and passed it by.",
]


def ingested(space, path, *flags):
    return space.run("ingest", path, "--json", *flags).json


def bodies(space):
    return [" ".join(line["excerpt"].split()) for line in space.run("find", "--posts", "--json").lines]


def as_posts(space, texts):
    return write_jsonl(space.folder / "posts.jsonl", [{"text": text} for text in texts])


@pytest.mark.parametrize(
    ("columns", "flags"),
    [
        (["sentence1", "sentence2", "sentence3"], []),
        (["start", "middle", "end"], ["--body-column", "start", "--body-column", "middle", "--body-column", "end"]),
    ],
)
def test_a_story_that_is_split_over_columns_comes_in_whole(space, columns, flags):
    ingested(space, write_csv("stories.csv", [{"title": "The cake", **dict(zip(columns, PARTS, strict=True))}]), *flags)
    assert bodies(space) == [" ".join(["The cake", *PARTS])]


@pytest.mark.parametrize(
    "words",
    [
        ["build", "--scenes", 2, "--scenes", 3],
        ["ingest", "x", "--title-column=a", "--title-column", "b"],
        ["review", "export", "-p", "a", "--project", "b"],
        ["release", "--hide-test-labels", "--show-test-labels"],
    ],
)
def test_an_option_that_takes_one_value_is_refused_with_two(space, words):
    assert "is given twice" in run(*words, expect=2).err


@pytest.mark.parametrize(("mark", "replacement"), [(" á ", " "), ("_comma_ ", ", "), (" NEWLINE ", " ")])
def test_an_exports_mark_is_pointed_out_and_replaced_in_the_posts_that_are_there(space, mark, replacement):
    texts = [synthetic_post(number)["selftext"].replace(" and ", f"{mark}and ") + " Está." for number in range(5)]
    (warning,) = ingested(space, as_posts(space, texts))["warnings"]
    assert f"'{mark.strip()}' is in 5 of the first 5 posts" in warning
    space.configure(ingest={"replace": {mark.strip(): replacement.rstrip()}})
    space.run("build", "--scenes", 1, *space.model, "--direct")
    brief = space.endpoint.requests[0]["messages"][1]["content"]
    assert mark not in brief and f"{replacement}and " in brief and "Está" in brief
    assert ingested(space, as_posts(space, texts))["dropped"] == {"duplicate": 5}


def test_terse_english_and_innocent_words_are_kept(space):
    kept = [
        "Night shift, second week. Boiler failing, no torch, no phone signal, manager unreachable until morning again.",
        "We had a quiet week at home. Then my aunt said punta tayo sa palengke, and all of us went along with her.",
        "When the lights failed, my father was groping the wall for the switch while the rest of us just laughed.",
    ]
    dropped = [
        "Gestern hat mein Nachbar sein Auto wieder vor unserer Garage geparkt, obwohl wir ihn mehrmals gebeten hatten.",
        "I never told my family about my SA, and now they want me to sit next to him at the wedding in the spring.",
    ]
    report = ingested(space, as_posts(space, kept + dropped))
    assert (report["kept"], report["dropped"]) == (3, {"not_english": 1, "sexual_abuse": 1})


def test_min_words_holds_as_it_is_set(space):
    space.configure(ingest={"min_words": 1})
    assert ingested(space, as_posts(space, ["Exam passed.", "Lost my keys"]))["kept"] == 2


def test_after_an_ingest_that_kept_nothing_a_build_pays_for_nothing(space):
    Path("topics.txt").write_text("a rent rise\nlost luggage\na flooded cellar\njury duty\na school play\n")
    assert "looks like a list of topics" in space.run("ingest", "topics.txt").err
    assert "gave no usable post" in space.run("build", "--scenes", 2, *space.model, "--direct", expect=2).err
    assert space.endpoint.requests == []
    space.run("build", "--scenes", 2, "--topics", "topics.txt", *space.model, "--direct")


def test_notes_in_a_folder_are_named_and_are_no_post(space):
    Path("inbox").mkdir()
    Path("inbox/NOTES.txt").write_text("Remember to ask the others about the new export before we read it in. " * 2)
    space.posts(3).rename("inbox/posts.jsonl")
    result = space.run("ingest", "inbox", "--json")
    assert (result.json["kept"], "Skipped inbox/NOTES.txt" in result.err) == (3, True)


def test_ids_from_a_windows_file_are_found(space):
    space.build(3)
    first, second, _ = found_ids(space)
    assert len(space.run("drop", f"\ufeff{first}\r", f"{second}\r", "\r", "--json").json["scenes"]) == 2


def test_an_address_that_a_replacement_brings_to_light_is_masked(space):
    space.configure(ingest={"replace": {"_at_": "@"}})
    ingested(space, as_posts(space, [synthetic_post(1)["selftext"] + " Write to jo_at_example.com today."]))
    space.run("build", "--scenes", 1, *space.model, "--direct")
    assert "example.com" not in space.endpoint.requests[0]["messages"][1]["content"]

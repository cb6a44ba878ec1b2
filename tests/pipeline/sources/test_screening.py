"""Which posts are kept, and how they are cleaned and masked."""

import pytest

from chiaroscuro.pipeline.sources.cleaning import clean

from post_files import POSTS, stored
from simulated_replies import synthetic_post
from support import write_jsonl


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

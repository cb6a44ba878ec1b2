"""Which post a slot gets."""

import yaml

from chiaroscuro.taxonomy.emotions import TAXONOMY_FILE

from sent import brief
from simulated_replies import synthetic_post
from support import write_jsonl


def test_posts_with_cues_for_the_pair_go_first(space):
    posts = [synthetic_post(n) for n in range(30)]
    posts[17]["selftext"] += " She lent me a car, and then they laughed at me publicly."
    for post in posts[:17] + posts[18:]:
        post["selftext"] = post["selftext"].rsplit(". ", 1)[0]
    weights = dict.fromkeys(yaml.safe_load(TAXONOMY_FILE.read_text())["emotions"], 0)
    space.configure(weights={"emotions": weights | {"gratitude": 1, "embarrassment": 1}})
    space.run(
        "build",
        "--scenes",
        2,
        "--source",
        write_jsonl(space.folder / "p.jsonl", posts),
        *space.model,
        "--direct",
        "--concurrency",
        1,
    )
    assert "laughed at me publicly" in brief(space.endpoint.requests[0])
    assert space.status()["scenes"] == 2

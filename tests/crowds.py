"""A study for a crowd, and workers who take part in it."""

import random

from serving import call
from simulated_replies import synthetic_rows
from support import write_jsonl


def study(space, scenes, **crowd):
    """A project with ten scenes of clear gold, and others without. Returns the right labels by sentence."""
    rng = random.Random(0)
    rows = [synthetic_rows(number, rng)[0] for number in range(scenes + 10)]
    for row in rows[:10]:
        row |= {f"human_gold_{side}": row[f"generation_emotion_{side}"] for side in "ab"}
    space.configure(review={"crowd": {"consent": "consent.txt", "completion_code": "C0DE", **crowd}})
    (space.project / "consent.txt").write_text("You may <b>stop</b> at any time.")
    space.run("import", write_jsonl(space.folder / "rows.jsonl", rows))
    return {row["sentence"]: [row["generation_emotion_a"], row["generation_emotion_b"]] for row in rows}


def work(link, labels_for):
    call(link, "consent", {})
    for item in call(link, "queue")["items"]:
        shown = call(link, f"items/{item['id']}")
        reply = call(link, f"items/{item['id']}", {"labels": labels_for(shown)})
        assert ("gold" in reply) == item["practice"]
        assert call(link, f"items/{item['id']}") == shown
    return call(link, "queue")["worker"]["code"]


def wrong_labels(shown, truth):
    right = truth[shown["sentence"]]
    return [next(option for option in person["options"] if option not in right) for person in shown["people"]]

"""Scenes that words give away, ways that have taken over, and the commands that mend both."""

import json
import random
import re
import shlex

import pytest

from simulated_replies import answer, field, synthetic_rows
from support import found_ids, run, write_jsonl


def findings_of(space):
    return {finding["code"]: finding["message"] for finding in space.run("audit", "--json").json["findings"]}


def follow_the_audit(space):
    """Run the commands that the audit prints, as a shell would."""
    searches = re.findall(r"chiaroscuro drop \$\(chiaroscuro (find .*)\) --reason", space.run("audit").out)
    assert searches
    for search in searches:
        space.run("drop", *run(*shlex.split(search)).out.split())
    space.run("build", *space.model, "--direct")


def marking_writer(request):
    """Every sentence has words of its own for each emotion."""
    if request["response_format"]["json_schema"]["name"] != "render":
        return None
    reply = json.loads(answer(request, 0))
    backwards = [reply[valence]["emotion"][::-1] for valence in ("positive", "negative")]
    marks = " ".join(f"{word} {word}o {word}u" for word in backwards)
    return json.dumps(reply | {"sentence": f"{reply['sentence'][:-1]} near the {marks} stall."})


@pytest.mark.slow
def test_dropping_the_scenes_that_words_give_away_clears_the_finding(space):
    space.endpoint.script = marking_writer
    space.build(50, posts=400)
    marked = {row["scene_id"] for row in space.rows()}
    space.endpoint.script = None
    space.build(100, posts=400)
    assert "people's own accounts" in findings_of(space)["word_shortcut"]
    assert len(marked.intersection(found_ids(space, "--given-away", 30))) >= 28
    assert space.run("audit", "--json").json["given_away"].keys() <= marked
    follow_the_audit(space)
    assert "word_shortcut" not in findings_of(space)
    assert space.status()["scenes"] == 100


def test_a_way_that_has_taken_over_is_named_and_can_be_replaced(space):
    wordings = ["a boast is disproved", "boast disproved", "their boast is disproved in public"]

    def script(request):
        reply = json.loads(answer(request, 0))
        if "negative_way" in reply and field(request["messages"][1]["content"], "Negative emotion") == "embarrassment":
            return json.dumps(reply | {"negative_way": random.Random(request["seed"]).choice(wordings)})
        return None

    space.endpoint.script = script
    space.build(30)
    assert re.fullmatch(
        r"100% of the scenes for embarrassment have the way '.*boast.*'\.", findings_of(space)["stock_way"]
    )
    space.endpoint.script = None
    follow_the_audit(space)
    assert "stock_way" not in findings_of(space)


def test_a_word_of_grammar_is_never_named(tmp_path):
    rng = random.Random(0)
    rows = [synthetic_rows(number, rng)[0] for number in range(100)]
    for row in rows:
        if "fear" in row.values():
            row["sentence"] = row["sentence"][:-1] + " that he may keep in it."
    report = run("audit", write_jsonl(tmp_path / "rows.jsonl", rows), "--json").json
    assert set(report["telling_words"]["fear"][:2]) == {"may", "keep"}
    assert not {"he", "in", "it", "that"}.intersection(report["telling_words"]["fear"])
    assert not re.search(r"'(he|in|it|that)'", json.dumps(report["findings"]))


def test_too_few_scenes_cannot_be_ranked(space):
    space.build(5)
    assert "20 scenes or more" in space.run("find", "--given-away", 2, expect=2).err

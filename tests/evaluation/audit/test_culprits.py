"""For each kind of finding: plant it, run the commands that the audit prints, and see it go."""

import random
import re
import shlex

import pytest

from chiaroscuro.evaluation.audit.findings import CODES

from balance import NEGATIVE, POSITIVE
from simulated_replies import synthetic_rows
from support import run, write_jsonl

pytestmark = pytest.mark.slow
SCENES = 50


def scene(number, **fixed):
    return synthetic_rows(number, random.Random(number), **fixed)[number // 2 % 2]


def ending_in(row, words):
    return row | {"sentence": f"{row['sentence'][:-1]} {words}."}


def with_cue(number):
    row = scene(number)
    return ending_in(row, "and may owe more") if "fear" in row.values() else row


def copied(number, split):
    if number == 1:
        return scene(0) | {"id": "copy", "scene_id": "copy", "split": split}
    return scene(number) | {"split": "train"}


def tied_to_the_mode(number):
    return scene(number, a_is_positive=number // 2 % 2 == 0)


PLANTED = {
    "word_shortcut": with_cue,
    "role_shortcut": lambda number: scene(number, names=["the winner", "the loser"]),
    "pair_confound": lambda number: scene(number, pair=(POSITIVE[number % 5], NEGATIVE[number % 5])),
    "position_shortcut": tied_to_the_mode,
    "slot_mode_confound": tied_to_the_mode,
    "slot_valence": lambda number: scene(number, a_is_positive=number % 10 > 0),
    "mention_order": lambda number: scene(number, positive_first=number % 10 > 0),
    "name_valence": lambda number: scene(number, names=["Maya", f"Om{'ar' * number}"] if number < 12 else None),
    "name_concentration": lambda number: scene(
        number, names=random.Random(number).sample(["Maya", f"Om{'ar' * number}"], 2) if number < 12 else None
    ),
    "split_leak": lambda number: copied(number, "test"),
    "invalid_rows": lambda number: ending_in(scene(number), "happily") if number < 3 else scene(number),
    "near_duplicates": lambda number: copied(number, "train"),
    "stock_way": lambda number: (
        scene(number, a_is_positive=True if number % 5 == 0 else None)
        | ({"way_a": "a prize is won"} if number % 5 == 0 else {})
    ),
    "emotion_imbalance": lambda number: scene(number, pair=("joy", NEGATIVE[number % 5]) if number < 20 else None),
    "repeated_frame": lambda number: ending_in(scene(number), "so soon"),
}


def codes_in(space):
    return {finding["code"] for finding in space.run("audit", "--json").json["findings"]}


@pytest.mark.parametrize("code", CODES)
def test_following_the_advice_clears_the_finding(space, code):
    space.configure(model="simulated", base_url=space.endpoint.url, topics="everyday")
    space.run("import", write_jsonl(space.folder / "rows.jsonl", map(PLANTED[code], range(SCENES))))
    advice = space.run("audit").out
    assert f"{code}:" in advice
    search, rest = re.search(r"chiaroscuro drop \$\(chiaroscuro (.*)\) (.*)", advice).groups()
    run("drop", *run(*shlex.split(search)).out.split(), *shlex.split(rest))
    run(*shlex.split(re.search(r"chiaroscuro (build .*)", advice)[1]), "--direct")
    assert code not in codes_in(space)
    assert space.run("audit", "--json").json["scenes"] >= SCENES * 0.8

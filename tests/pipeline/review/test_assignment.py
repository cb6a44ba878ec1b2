"""Who is given which item."""

from collections import Counter

import pytest

from balance import NEGATIVE, POSITIVE, pair_of, spread
from support import read_csv

pytestmark = pytest.mark.slow


def test_assignment_is_balanced_personal_and_undisturbed_by_new_scenes(space):
    space.build(60)
    files = space.run("review", "export", "--annotators", "ana,ben,cy", "--json").json["files"]
    before = {file: [line["id"] for line in read_csv(file)] for file in files}
    assert list(files.values()) == [40] * 3
    assert set(Counter(id for ids in before.values() for id in ids).values()) == {2}
    ana, ben, _ = before.values()
    assert [id for id in ana if id in ben] != [id for id in ben if id in ana]
    shown = {line["sentence"] for file in files for line in read_csv(file)}
    chosen = [row for row in space.rows() if row["sentence"] in shown]
    assert len({row["scene_id"] for row in chosen}) == len(chosen) == 60
    modes = ["physical", "non_physical"]
    assert spread([row["version"] for row in chosen], modes) == 0
    assert spread([row["version"] for row in chosen if row["generation_emotion_a"] in POSITIVE], modes) <= 2
    assert all(spread([row["version"] for row in chosen if e in pair_of(row)], modes) <= 4 for e in POSITIVE + NEGATIVE)
    space.build(66)
    space.run("review", "export")
    assert all([line["id"] for line in read_csv(file)][:40] == ids for file, ids in before.items())
    assert sum(space.run("review", "export", "--both-versions", "--json").json["files"].values()) == 66 * 2 * 2

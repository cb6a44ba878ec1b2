"""The config of scenes that most models fail."""

from pathlib import Path

import pyarrow.parquet
import pytest

from balance import NEGATIVE, POSITIVE
from support import published_scenes, release, write_jsonl

pytestmark = pytest.mark.slow


def test_hard_scenes_are_those_that_people_agree_on_and_most_models_fail(space):
    rows = published_scenes(25)
    rows[0]["annotator_2_A"] = next(
        e for valence in (POSITIVE, NEGATIVE) for e in valence[::-1] if rows[0]["human_gold_a"] in valence
    )
    space.run("import", write_jsonl(space.folder / "old.jsonl", rows))
    (space.folder / "models").mkdir()
    for name, failed in {"a": range(0), "b": range(4), "c": range(9)}.items():
        given = [
            {
                "id": r["id"],
                "emotion_a": r["human_gold_b" if n in failed else "human_gold_a"],
                "emotion_b": r["human_gold_b"],
            }
            for n, r in enumerate(rows)
        ]
        write_jsonl(space.folder / f"models/{name}.jsonl", given)
    folder = Path(release(space, "--hard", "models").json["folder"])
    assert pyarrow.parquet.read_table(folder / "hard/test.parquet")["scene_id"].to_pylist() == ["x1", "x2", "x3"]
    assert "no headroom" in (folder / "README.md").read_text()

"""Scenes as flat rows, in every format."""

import pytest

from support import run

pytestmark = pytest.mark.slow


@pytest.mark.parametrize("suffix", ["jsonl", "json", "csv", "tsv", "xlsx", "parquet"])
def test_scenes_read_back_the_same_from_every_format(space, suffix):
    space.build(3)
    space.run("export", "--out", f"rows.{suffix}")
    reports = run("validate", f"rows.{suffix}", "--json").lines
    assert reports == run("validate", space.project / "exports/scenes.jsonl", "--json").lines
    assert [report["skipped"] for report in reports] == [[]] * 6

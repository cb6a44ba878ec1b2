"""Emotions that join a set which has scenes already."""

import pytest
import yaml

from chiaroscuro.taxonomy.emotions import TAXONOMY_FILE

pytestmark = pytest.mark.slow


def test_new_emotions_are_mixed_in_and_the_spares_are_said(space):
    space.build(90, posts=200)
    taxonomy = yaml.safe_load(TAXONOMY_FILE.read_text())
    taxonomy["emotions"] |= {
        "love": {"valence": "positive", "trigger": "someone dear is near"},
        "guilt": {"valence": "negative", "trigger": "the person did harm"},
    }
    (space.project / "mine.yaml").write_text(yaml.safe_dump(taxonomy))
    space.configure(files={"taxonomy": "mine.yaml"})
    result = space.build(108, posts=200)
    assert "become spares" in result.err
    assert (set(result.json["emotions"].values()), result.json["scenes"]) == ({18}, 108)
    report = space.run("audit", "--json").json
    assert "pair_confound" not in str(report["findings"])
    assert f"{result.json['spares']} spares included" in report["verdict"]

"""chiaroscuro.yaml, and the files that it names."""

import pytest
import yaml

from chiaroscuro.prompts.loader import FOLDER as PROMPTS
from chiaroscuro.taxonomy.emotions import TAXONOMY_FILE

from support import annotate


def test_a_project_can_bring_its_own_taxonomy_and_prompts(space):
    emotions = {
        "awe": "positive",
        "comfort": "positive",
        "envy": "negative",
        "guilt": "negative",
        "boredom": "negative",
    }
    space.configure(files={"taxonomy": "mine.yaml", "prompts": "prompts"})
    taxonomy = {
        "emotions": {name: {"valence": valence, "trigger": f"cause for {name}"} for name, valence in emotions.items()},
        "scenario_types": {"luck": "by chance"},
    }
    (space.project / "mine.yaml").write_text(yaml.safe_dump(taxonomy))
    (space.project / "prompts").mkdir()
    prompt = (PROMPTS / "draft.yaml").read_text()
    (space.project / "prompts/draft.yaml").write_text(prompt.replace("You plan", "In Dutch towns, plan"))
    assert space.build(6).json["emotions"] == {"awe": 3, "comfort": 3, "envy": 2, "guilt": 2, "boredom": 2}
    assert space.endpoint.requests[0]["messages"][0]["content"].startswith("In Dutch towns")
    assert "no example for awe" in space.build(7, "--style", "guided", expect=2).err
    (space.project / "prompts/draft.yaml").write_text(prompt.replace("{{ post }}", "{{ psot }}"))
    assert "unknown variable 'psot'. Did you mean 'post'?" in space.build(7, expect=2).err


@pytest.mark.parametrize(
    ("config", "message"),
    [
        ("version: 1\nscenez: 5\n", "line 2: unknown key 'scenez'. Did you mean 'scenes'?"),
        ("review:\n  per_itme: 2\n", "line 2: unknown key 'review.per_itme'. Did you mean 'per_item'?"),
        ("Model: x\n", "Did you mean 'model'?"),
        ("seed: 1\nseed: 2\n", "line 2: 'seed' is set twice"),
        ("concurrency: many\n", "'concurrency': input should be a valid integer"),
        ("version: 99\n", "Upgrade chiaroscuro"),
        ("weights:\n\temotions: {}\n", "Indent with spaces"),
        ("weights: {emotions: {fera: 2}}\n", "Did you mean 'fear'?"),
        ("api_key_env: sk-secret\n", "not the key"),
        ("a: " + "[" * 100, "over the limit"),
    ],
)
def test_a_bad_config_gets_one_clear_line(space, config, message):
    space.configure()
    (space.project / "chiaroscuro.yaml").write_text(config)
    err = space.build(1, expect=2).err
    assert message in err
    assert err.count("\n") == 1
    assert "sk-secret" not in err


@pytest.mark.slow
def test_a_renamed_emotion_leaves_its_scenes_out_with_a_reason(space):
    space.build(25)
    annotate(space)
    space.build(30)
    (space.project / "mine.yaml").write_text(
        TAXONOMY_FILE.read_text().replace(": joy", ": glee").replace("  joy:", "  glee:")
    )
    space.configure(files={"taxonomy": "mine.yaml"}, weights={"emotions": {"glee": 0}})
    assert list(space.run("review", "export", "--format", "xlsx", "--json").json["files"].values()) == [5, 5]
    assert space.run("release", "--direct", "--json").json["left_out"]["emotion_not_in_taxonomy"] == 6

"""`validate`, with the packaged rules and with a project's own."""

import pytest

from balance import assert_balanced
from support import run, write_csv, write_jsonl

VALIDATORS = """
from chiaroscuro import Violation
def always(version):
    yield Violation(validator="mine", code="always", message="No.")
def never(version):
    return []
"""


@pytest.mark.slow
def test_validate_shows_each_violation_in_place_and_says_what_it_skipped(space):
    file = write_csv(space.folder / "rows.csv", [{"Sentence": "It rains."}, {"Sentence": "Ana [b]dreads[/b] it."}])
    shown = run("validate", file, expect=1).out.splitlines()
    assert "rows.csv, line 3 (row-2): leakage/affect_word" in shown[0]
    assert shown[1:3] == ["    Ana [b]dreads[/b] it.", "           ^^^^^^"]
    clean, dirty = run("validate", file, "--json", expect=1).lines
    assert clean == {
        "id": "row-1",
        "violations": [],
        "advice": [],
        "skipped": ["valence", "spans", "roles", "single_cause"],
    }
    assert dirty["violations"][0]["validator"] == "leakage"
    run("validate", file, "--profile", "paper")


def test_nrc_is_advice_unless_it_is_asked_to_gate(space):
    row = {
        "sentence": "Ana gets a gift, but Ben attends a funeral.",
        "generation_emotion_a": "joy",
        "generation_emotion_b": "sadness",
    }
    file = write_jsonl(space.folder / "rows.jsonl", [row])
    assert {note["code"] for note in run("validate", file, "--json").lines[0]["advice"]} == {"nrc"}
    assert "funeral" in run("validate", file, "--nrc-gate", expect=1).out


def test_a_user_can_add_and_allow_terms_and_bring_a_validator(space):
    space.configure(leakage={"add": ["vibe"], "allow": ["grin"]}, validators=["mine.py:no_cats"])
    (space.project / "mine.py").write_text(
        "from chiaroscuro import Violation\n"
        "def no_cats(version):\n"
        "    if 'cat' in version.sentence:\n"
        "        yield Violation(validator='pets', code='cat', message='No cats.')\n"
    )
    file = write_jsonl(
        space.folder / "rows.jsonl", [{"sentence": s} for s in ("Al is vibing.", "Al grins.", "A cat sits.")]
    )
    reports = space.run("validate", file, "--json", expect=1).lines
    assert [[v["code"] for v in report["violations"]] for report in reports] == [["affect_word"], [], ["cat"]]


@pytest.mark.slow
def test_scenes_that_fall_out_after_a_lexicon_change_are_refilled(space):
    space.build(30)
    space.run("validate")
    space.configure(leakage={"add": ["ladder", "canoe"]})
    space.run("validate", expect=1)
    fallen = space.status()["set_aside"]["invalid"]
    assert space.build(30).json["new_scenes"] == fallen > 0
    assert_balanced(space.rows(), 30)
    assert not any("ladder" in row["sentence"] for row in space.rows())


@pytest.mark.slow
def test_a_validator_on_the_command_line_is_added_for_one_look(space):
    space.build(3)
    (space.project / "own.py").write_text(VALIDATORS)
    assert "No scene was set aside" in space.run("validate", "--validator", "project/own.py:always", expect=1).out
    assert space.status()["scenes"] == 3
    space.configure(validators=["own.py:always"])
    space.run("validate", expect=1)
    assert "mine/always" in space.run("validate", "--validator", "project/own.py:never", expect=1).out
    assert space.status()["set_aside"] == {"invalid": 3}

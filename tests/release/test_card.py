"""The card: what people edit on the Hub, what the settings add, and text that stays text."""

import shutil
from pathlib import Path

import pytest
import yaml
from markdown_it import MarkdownIt

from chiaroscuro.evaluation.report.sections import plain_markdown

from hub import publish, with_hub
from support import release

AS_ASKED = ("--labels", "generation")
GATE = {"extra_gated_prompt": "Research only."}


def metadata_of(card):
    return yaml.safe_load(card.split("---\n")[1])


@pytest.mark.slow
def test_edits_on_the_hub_are_named_and_kept_until_someone_says_otherwise(space, hub):
    space.build(10)
    publish(hub, release(space, *AS_ASKED).json["folder"], "--direct")
    hub.edit_card(lambda card: card.replace("---\n", "---\nextra_gated_prompt: Research only.\n", 1) + "\nThanks.\n")
    space.build(15)
    refusal = publish(hub, release(space, *AS_ASKED).json["folder"], "--direct", expect=2)
    assert "metadata extra_gated_prompt: Research only." in refusal
    assert "added: Thanks." in refusal
    assert list(hub.tags) == ["1.0.0"]

    space.configure(release={"card": GATE, "notes": "Thanks."})
    publish(hub, release(space, *AS_ASKED).json["folder"], "--direct")
    assert metadata_of(hub.files("main")["README.md"].decode()).items() >= GATE.items()

    hub.edit_card(lambda card: card + "\nA passing remark.\n")
    space.build(20)
    publish(hub, release(space, *AS_ASKED).json["folder"], "--direct", "--overwrite-card")
    assert b"A passing remark" not in hub.files("main")["README.md"]


@pytest.mark.slow
def test_a_licence_that_our_list_lacks_is_doubted_and_not_refused(space):
    space.configure(release={"license": "brand-new-2.0", "card": {"license_name": "brand-new"}})
    space.build(5)
    made = release(space, *AS_ASKED).json
    assert "not on our list" in " ".join(made["warnings"])
    metadata = metadata_of(Path(made["folder"], "README.md").read_text())
    assert (metadata["license"], metadata["license_name"]) == ("brand-new-2.0", "brand-new")


@pytest.mark.parametrize(
    "text", ["# 1 wins", "~~gone~~", "$$x$$", "&amp; &#35;", "<b>bold</b>", "- a list", "1. first", "> said", "[a](b)"]
)
def test_a_sentence_stays_text(text):
    (inline,) = MarkdownIt("commonmark").enable("strikethrough").parse(plain_markdown(text))[1:-1]
    assert [(token.type, token.content) for token in inline.children] == [("text", text)]
    assert "$$" not in plain_markdown(text)


@pytest.mark.slow
def test_a_retraction_reaches_the_hub_as_text_and_its_kept_copy_is_not_sent_again(space, hub):
    space.build(10)
    folder = release(space, *AS_ASKED).json["folder"]
    kept = shutil.copytree(folder, space.folder / "kept")
    publish(hub, folder, "--direct")
    with_hub(hub, "retract", "1.0.0", "--reason", "<img src=x>", "--yes", "-p", space.project)
    assert "<img" not in MarkdownIt().render(hub.files("main")["README.md"].decode())
    assert "was retracted" in publish(hub, kept, "--direct", expect=2)
    assert "was retracted" in publish(hub, kept, "--dry-run", "-p", space.project, token="", expect=2)

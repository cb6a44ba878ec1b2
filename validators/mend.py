"""Fix in code what needs no model: quotes, spaces, a missing full stop and near-miss spans."""

import unicodedata
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from chiaroscuro.taxonomy.records import Version
from chiaroscuro.validators.text import INVISIBLE, STRAIGHT_QUOTES, tokenize, tokens_in

# How alike, out of 100, a span must be to a part of the sentence to be taken for it.
NEAR_MISS = 88


def mend(version: Version) -> tuple[Version, list[str]]:
    """Return the mended version, and a note for each fix."""
    fixes = []
    sentence = _tidy(version.sentence)
    if sentence != version.sentence:
        fixes.append("normalised quotes and spaces")
    if sentence[-1:].isalnum():
        sentence += "."
        fixes.append("added a full stop")

    def snapped(span: str | None) -> str | None:
        if not span:
            return span
        fitted = _snap(_tidy(span), sentence)
        if fitted != span:
            fixes.append(f"snapped the span '{span}' to '{fitted}'")
        return fitted

    agents = []
    for agent in version.agents:
        role = _tidy(agent.role) if agent.role else agent.role
        agents.append(agent.model_copy(update={"role": role, "evidence": snapped(agent.evidence)}))
    if [agent.role for agent in agents] != [agent.role for agent in version.agents]:
        fixes.append("normalised a role")
    changes = {"sentence": sentence, "agents": tuple(agents), "cause_span": snapped(version.cause_span)}
    return version.model_copy(update=changes), fixes


def _tidy(text: str) -> str:
    """Return the text with straight quotes, single spaces, and no invisible or control characters."""
    text = unicodedata.normalize("NFC", text).translate(STRAIGHT_QUOTES)
    visible = "".join(char for char in text if char not in INVISIBLE and (char >= " " or char.isspace()))
    return " ".join(visible.split())


def _snap(span: str, sentence: str) -> str:
    """Return the part of the sentence that the span nearly copies, or the span itself if there is none."""
    if span in sentence:
        return span
    core = span.strip(" .,;:!?\"'…")
    match = fuzz.partial_ratio_alignment(core.lower(), sentence.lower(), score_cutoff=NEAR_MISS)
    if match is None or len(core) >= len(sentence):
        return span
    # Keep the words that lie mostly inside the match, whole.
    inside = []
    for token in tokenize(sentence):
        middle = (token.start + token.end) / 2
        if token.word[-1].isalnum() and match.dest_start <= middle <= match.dest_end:
            inside.append(token)
    return sentence[inside[0].start : inside[-1].end] if inside else span


def carried_over(span: str | None, old: str, new: str) -> str | None:
    """Return what a span of the old sentence has become in the new one, or None if under a third of it is left."""
    if not span or span in new:
        return span
    old_tokens = tokenize(old)
    new_tokens = tokenize(new)
    inside = set(tokens_in(span, old))
    if not inside:
        return None
    old_words = [token.word for token in old_tokens]
    new_words = [token.word for token in new_tokens]
    # Both are places among the new tokens.
    kept: list[int] = []
    reworded: list[int] = []
    matcher = SequenceMatcher(None, old_words, new_words, autojunk=False)
    for kind, start, end, new_start, new_end in matcher.get_opcodes():
        if kind == "equal":
            kept += [new_start + index - start for index in range(start, end) if index in inside]
        elif _is_edit_within(inside, start, end):
            reworded += range(new_start, new_end)
    if 3 * len(kept) < len(inside):
        return None
    places = kept + reworded
    return new[new_tokens[min(places)].start : new_tokens[max(places)].end]


def _is_edit_within(span: set[int], start: int, end: int) -> bool:
    """Tell whether an edit of the tokens from start to end lies inside a span. An insertion at its edge does not."""
    if start == end:
        return min(span) < start <= max(span)
    return span.issuperset(range(start, end))

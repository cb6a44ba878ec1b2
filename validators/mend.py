"""Fix in code what needs no model: quotes, spaces, a missing full stop and near-miss spans."""

import unicodedata
from difflib import SequenceMatcher

from rapidfuzz import fuzz

from chiaroscuro.taxonomy.records import Version
from chiaroscuro.validators.text import INVISIBLE, STRAIGHT_QUOTES, tokenize

NEAR_MISS = 88


def mend(version: Version) -> tuple[Version, list[str]]:
    """The mended version, and a note for each fix."""
    fixes = []
    sentence = _tidy(version.sentence)
    if sentence != version.sentence:
        fixes.append("normalised quotes and spaces")
    if sentence[-1:].isalnum():
        sentence += "."
        fixes.append("added a full stop")

    def snapped(span: str | None) -> str | None:
        fitted = span and _snap(_tidy(span), sentence)
        if fitted != span:
            fixes.append(f"snapped the span '{span}' to '{fitted}'")
        return fitted

    agents = tuple(
        agent.model_copy(update={"role": agent.role and _tidy(agent.role), "evidence": snapped(agent.evidence)})
        for agent in version.agents
    )
    if [agent.role for agent in agents] != [agent.role for agent in version.agents]:
        fixes.append("normalised a role")
    changes = {"sentence": sentence, "agents": agents, "cause_span": snapped(version.cause_span)}
    return version.model_copy(update=changes), fixes


def _tidy(text: str) -> str:
    text = unicodedata.normalize("NFC", text).translate(STRAIGHT_QUOTES)
    return " ".join("".join(c for c in text if c not in INVISIBLE and (c >= " " or c.isspace())).split())


def _snap(span: str, sentence: str) -> str:
    if span in sentence:
        return span
    core = span.strip(" .,;:!?\"'…")
    match = fuzz.partial_ratio_alignment(core.lower(), sentence.lower(), score_cutoff=NEAR_MISS)
    if match is None or len(core) >= len(sentence):
        return span
    # Keep the words that lie mostly inside the match, whole.
    inside = [
        token
        for token in tokenize(sentence)
        if match.dest_start <= (token.start + token.end) / 2 <= match.dest_end and token.word[-1].isalnum()
    ]
    return sentence[inside[0].start : inside[-1].end] if inside else span


def carried_over(span: str | None, old: str, new: str) -> str | None:
    """What has become of a span of the old sentence in the new one, or None if too little is left of it."""
    if not span or span in new:
        return span
    start, before, after = old.find(span), tokenize(old), tokenize(new)
    inside = {i for i, token in enumerate(before) if start >= 0 and start <= token.start < start + len(span)}
    matcher = SequenceMatcher(None, [token.word for token in before], [token.word for token in after], autojunk=False)
    kept, places = 0, list[int]()
    for kind, first, last, new_first, new_last in matcher.get_opcodes():
        if kind == "equal":
            same = [new_first + i - first for i in range(first, last) if i in inside]
            kept, places = kept + len(same), places + same
        elif inside and inside >= set(range(first, last)) and (first < last or min(inside) < first <= max(inside)):
            places += range(new_first, new_last)
    if not kept or 3 * kept < len(inside):
        return None
    return new[after[min(places)].start : after[max(places)].end]

"""Read a model's choices from its reply. A release carries a copy of this file, so it needs only Python."""

import re
from collections.abc import Mapping, Sequence

_DECORATION = re.compile(r"[*_`#\"'“”‘’<>{}\[\]$\\]")
_HEADING = re.compile(r"\b(?:agent|person) ?([AB])\b", re.IGNORECASE)
_BARE_HEADING = re.compile(r"^\W*([AB]) ?:", re.MULTILINE)
_LEAD = re.compile(r"^\W*(?:(?:is|feels|option|answer|letter|choice)\b\W*)*", re.IGNORECASE)


def read_choices(reply: str, options: Sequence[Mapping[str, str]]) -> list[str | None]:
    """The emotion chosen for each person, or None where the reply is silent or says two things."""
    text = _DECORATION.sub(" ", re.sub(r"(?s)^.*</think>", "", reply))
    parts = (_HEADING if _HEADING.search(text) else _BARE_HEADING).split(text)
    said = list(zip(map(str.upper, parts[1::2]), parts[2::2], strict=True)) or [("A", text)] * (len(options) == 1)
    choices = []
    for side, own in zip("AB", options, strict=False):
        found = [choice for heading, words in said if heading == side and (choice := _choice(words, own))]
        # A model that thinks aloud ends with its answer.
        choices.append(found[-1] if found else None)
    return choices


def _choice(words: str, options: Mapping[str, str]) -> str | None:
    lines = [line for line in words.splitlines() if re.search(r"\w", line)] or [""]
    # What stands before a colon is the person's role, unless it is the letter itself.
    line = re.sub(
        r"^(?!\W*\w\W*:)[^:]{0,80}:", "", lines[0] + (" " + "".join(lines[1:2])) * lines[0].rstrip().endswith(":")
    )
    line = _LEAD.sub("", line)
    named = {name for name in options.values() if re.search(rf"\b{re.escape(name.replace('_', ' '))}\b", line, re.I)}
    letter = re.match(r"([A-Z])\b(?! [a-z]+ [a-z])|([a-z])(?=\s*(?:[).,:(-]|$))", line)
    if not letter:
        return named.pop() if len(named) == 1 else None
    chosen = options.get(letter[0].upper())
    hedged = re.match(r"\w\W*(?:or|and|/|,)\W*[A-Z]\b", line)
    return None if hedged or (named and chosen not in named) else chosen

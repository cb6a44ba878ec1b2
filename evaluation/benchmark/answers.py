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
    heading = _HEADING if _HEADING.search(text) else _BARE_HEADING
    parts = heading.split(text)
    said = list(zip(map(str.upper, parts[1::2]), parts[2::2], strict=True))
    if not said and len(options) == 1:
        said = [("A", text)]

    choices = []
    for side, offered in zip("AB", options, strict=False):
        readings = [_choice(words, offered) for about, words in said if about == side]
        # A model that thinks aloud ends with its answer.
        choices.append(next(filter(None, reversed(readings)), None))
    return choices


def _choice(words: str, options: Mapping[str, str]) -> str | None:
    lines = [line for line in words.splitlines() if re.search(r"\w", line)] or [""]
    line = lines[0]
    if line.rstrip().endswith(":"):
        line = " ".join(lines[:2])
    # What stands before a colon is the person's role, unless it is the letter itself.
    line = re.sub(r"^(?!\W*\w\W*:)[^:]{0,80}:", "", line)
    line = _LEAD.sub("", line)
    named = {name for name in options.values() if re.search(rf"\b{re.escape(name.replace('_', ' '))}\b", line, re.I)}
    letter = re.match(r"([A-Z])\b(?! [a-z]+ [a-z])|([a-z])(?=\s*(?:[).,:(-]|$))", line)
    if not letter:
        return named.pop() if len(named) == 1 else None
    chosen = options.get(letter[0].upper())
    hedged = re.match(r"\w\W*(?:or|and|/|,)\W*[A-Z]\b", line)
    return None if hedged or (named and chosen not in named) else chosen

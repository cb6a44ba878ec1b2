"""Read a model's reply: rightly, or not at all. A release carries a copy of this file, so it needs only Python."""

import re
from collections.abc import Mapping, Sequence

_TAG = r"(?:think|thinking|thought|reasoning)"
_UP_TO_THE_END_OF_THINKING = re.compile(rf"^.*(?:</{_TAG}>|\[/{_TAG}\]|<\|end_of_thought\|>)", re.DOTALL | re.I)
_START_OF_THINKING = re.compile(rf"\s*(?:<{_TAG}>|\[{_TAG}\]|<\|begin_of_thought\|>)", re.IGNORECASE)

_DECORATION = re.compile(r"\\(?:boxed|text|textbf|mathrm|mathbf)\b|[*_`#\"“”<>{}\[\]$\\]|(?<!\w)['‘’]|['’](?!\w)")
_HEADING = re.compile(r"\b(?:agent|person) ?([AB])\b", re.IGNORECASE)
_BARE_HEADING = re.compile(r"^\W*([AB]) ?(?=:)", re.MULTILINE)
# After a heading: perhaps the person's role, and then the sign that an answer follows.
_STATEMENT = re.compile(r" *(?:\([^)\n]*\) *)?[:=]")
_THE_ANSWER_IS = re.compile(r"\b(?:answer|choice)(?: is| would be| *:)", re.IGNORECASE)
_LEAD = re.compile(r"^\W*(?:(?:is|feels|option|answer|letter|choice)\b\W*)*", re.IGNORECASE)
_LETTER = re.compile(r"([A-Z])\b(?! [a-z]+ [a-z])|([a-z])(?=\s*(?:[).,:(-]|$))")
_NEGATION = re.compile(r"\b(?:not|never|cannot|unlikely|wrong|incorrect|ruled? out|rather than)\b|n['’]t\b", re.I)
_END_OF_CLAUSE = re.compile(r"(?<=\w\w)[,.;(–—]|\b(?:because|since|as)\b")


def without_thinking(reply: str) -> str:
    """Return what follows a model's thinking. That is nothing if the thinking never ends."""
    answer = _UP_TO_THE_END_OF_THINKING.sub("", reply)
    return "" if _START_OF_THINKING.match(answer) else answer


def seems_cut_off(reply: str) -> bool:
    """Guess, for a tool that is not told why a reply ended, whether it goes on past its answer and breaks off."""
    last_line = without_thinking(reply).strip().rpartition("\n")[2]
    has_heading = _HEADING.search(_DECORATION.sub(" ", last_line)) or _BARE_HEADING.match(last_line)
    return not last_line or (not has_heading and bool(re.search(r"\w+ \w+,?$", last_line)))


def read_choices(reply: str, options: Sequence[Mapping[str, str]]) -> list[str | None]:
    """Return the emotion chosen for each person, or None where the reply is silent or says two things."""
    text = _DECORATION.sub(" ", without_thinking(reply))
    heading = _HEADING if _HEADING.search(text) else _BARE_HEADING
    parts = heading.split(text)
    said = list(zip(map(str.upper, parts[1::2]), parts[2::2], strict=True))
    if not said and len(options) == 1:
        said = [("A", text)]
    return [
        _last_word([words for about, words in said if about == side], offered)
        for side, offered in zip("AB", options, strict=False)
    ]


def _last_word(passages: Sequence[str], options: Mapping[str, str]) -> str | None:
    """The last statement in the form that was asked for counts. Without one, all that the prose says must agree."""
    statements = [words for words in passages if _STATEMENT.match(words) and _names_an_option(words, options)]
    if statements:
        return _choice(statements[-1], options)
    readings = {_choice(words, options) for words in passages if _names_an_option(words, options)}
    return readings.pop() if len(readings) == 1 else None


def _names_an_option(words: str, options: Mapping[str, str]) -> bool:
    line = _answer_line(words)
    return bool(_LETTER.match(line) or _emotions_in(line, options) or _letters_in(line, options))


def _answer_line(words: str) -> str:
    """Return the line that holds the choice, from where the choice begins."""
    lines = [line for line in words.splitlines() if re.search(r"\w", line)] or [""]
    line = " ".join(lines[:2]) if lines[0].rstrip().endswith(":") else lines[0]
    *reasoning, conclusion = _THE_ANSWER_IS.split(line)
    if not reasoning:
        # What stands before a colon is the person's role, unless it is the letter itself.
        conclusion = re.sub(r"^(?!\W*\w\W*:)[^:]{0,80}:", "", line)
    return _LEAD.sub("", conclusion)


def _choice(words: str, options: Mapping[str, str]) -> str | None:
    line = _answer_line(words)
    if _NEGATION.search(_END_OF_CLAUSE.split(line)[0]):
        return None
    named = _emotions_in(line, options)
    letter = _LETTER.match(line)
    if not letter:
        return named.pop() if len(named) == 1 else None
    chosen = options.get(letter[0].upper())
    is_hedged = re.match(r"\w\W*(?:or|and|/|,)\W*[A-Z]\b", line) or _letters_in(line, options) - {letter[0].upper()}
    return None if is_hedged or (named and chosen not in named) else chosen


def _emotions_in(line: str, options: Mapping[str, str]) -> set[str]:
    return {name for name in options.values() if re.search(rf"\b{re.escape(name.replace('_', ' '))}\b", line, re.I)}


def _letters_in(line: str, options: Mapping[str, str]) -> set[str]:
    """A and I are words too, so they count only before a bracket."""
    return set(re.findall(r"\b(?:[B-HJ-Z]\b|[AI](?=\)))", line)) & options.keys()

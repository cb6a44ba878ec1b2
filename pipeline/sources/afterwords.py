"""Cut the edits, updates and summaries that follow a story, and never the story."""

import re
from collections.abc import Iterator

_SUMMARY = r"tl[;:,/ ]{0,2}dr"
_ORDINAL = r"final|quick|small|last|another|second|third|mini|big|important|minor|\d(?:st|nd|rd|th)"
_WORD = rf"(?:(?:{_ORDINAL}) )?(?:edit(?:ed|s|ing)?|update[ds]?|eta)"
# What may stand between the word and its colon: a number, a date, or a few words such as "for more info".
_DETAIL = (
    r"(?: ?[#(]?\d[\w/.,: -]{0,20}\)?| ?\([^()\n]{1,40}\)| (?:two|three|ii+)"
    r"| (?:to|for|because|since|after|as|with|on|and|again|from|number|no|part|info)\b[^:.!?\n]{0,45})"
)
_PURPOSE = r"to (?:add|clarify|say|include|answer)|for (?:clari|more|context|info|spelling|typo|grammar)"
_LABEL = rf"{_WORD}(?:{_DETAIL}?? ?(?:[:;)\]–—-]|$)| ?#?\d{{0,2}}[,.!]| (?:{_PURPOSE})| ?#?\d\b)"
# At the start of a line the label needs no colon. In running text it does, or "Update your phone" would count.
_MARK = re.compile(
    rf"^[ (\[{{*~=/-]{{0,4}}(?:{_SUMMARY}\b|(?-i:EDIT|UPDATE|ETA)\b|{_LABEL}"
    r"|edit\b(?! (?-i:the|an?|this|that|these|those|your|it|them|out)\b)|(?:\w+[ /]){1,2}(?:edit|update)(?: "
    r"[\w ]{1,12})? ?:|editing (?:because|to)\b)"
    rf"|(?:(?<=[.?!] )|(?<=[.?!]))[(\[]?(?:{_WORD}{_DETAIL}?? ?:|{_SUMMARY}\b)",
    re.I | re.M,
)
_POINTER = re.compile(
    rf"\W*(?:{_SUMMARY}|{_WORD})\W{{0,3}}(?:is |are |will be |added |included )?"
    r"(?:(?:at|on|in) (?:the )?(?:very )?(?:bottom|end|comments)|(?:down )?below)\b[^.!?\n)\]]{0,30}[.!?)\]]*",
    re.I,
)
_ASIDE = re.compile(r"\([^()\n]*\)|\[[^\[\]\n]*\]")
# A story on this forum ends by asking for a verdict.
_QUESTION = re.compile(
    r"\b(?:aita|wibta|aitah|wita)\b|\b(?:am|was|would|were|are) (?:i|we)\b[^.?!\n]{0,40}"
    r"\b(?:a+[ -]?s*hole|ass|ah|ta|wrong|jerk|bad guy|overreacting|unreasonable)\b",
    re.I,
)
_LEAST_STORY = 300
_LONGEST_NOTE = 400


def without_afterwords(text: str) -> str:
    """Cut a text at the first edit, update or summary that follows its story.

    A note before or inside the story costs only its own words, and stays if it is unclear where it ends.
    """
    lowered = text.lower()
    if not any(hint in lowered for hint in ("edit", "update", "eta", "tl")):
        return text
    marks = list(_MARK.finditer(text))
    if not marks:
        return text
    next_starts = [mark.start() for mark in marks[1:]] + [len(text)]
    kept = ""
    story = ""
    position = 0
    for mark, next_start in zip(marks, next_starts, strict=True):
        start = mark.start()
        if start < position:
            continue
        kept += text[position:start]
        story += text[position:start]
        short_note = _POINTER.match(text, start) or _aside(text, start)
        if short_note:
            position = short_note.end()
            continue
        line, _, later = text[start:next_start].partition("\n")
        if _follows_story(story, mark, line, later, text):
            return kept.rstrip()
        # The marked line counts as no story, and is kept since it may run on into one.
        kept += line
        position = start + len(line)
    kept += text[position:]
    return re.sub(r" ?\n\s*", "\n", kept).strip()


def possible_stories(text: str) -> Iterator[str]:
    """Yield every way in which this text may have been cut when it was stored."""
    yield text
    yield from (text[: mark.start()] for mark in _MARK.finditer(text))


def _aside(text: str, start: int) -> re.Match[str] | None:
    """Match a whole note in brackets. Brackets around only the label say nothing about where the note ends."""
    aside = _ASIDE.match(text, start)
    if aside and 20 < len(aside[0]) <= _LONGEST_NOTE:
        return aside
    return None


def _follows_story(story: str, mark: re.Match[str], line: str, later: str, text: str) -> bool:
    """Tell whether the story is over by the time of this mark.

    `story` is the text before the mark, less its notes. `line` runs from the mark to the end of its line, and
    `later` from there to the next mark.
    """
    if len(story) < min(_LEAST_STORY, len(text) / 4):
        return False
    if _ends_with_question(story, later):
        return True

    is_inline = mark.start() > 0 and text[mark.start() - 1] != "\n"
    is_summary = re.search(_SUMMARY, mark[0], re.I) is not None
    if is_inline and len(line) > len(story) and (is_summary or len(story) < 2 * _LEAST_STORY):
        return False

    note = line
    rest = later
    if len(line) < len(mark[0]) + 3:
        # A label on a line of its own has its note on the next.
        note, _, rest = later.partition("\n")
    if is_summary:
        return len(rest) < min(_LONGEST_NOTE, len(story)) and len(note) < max(len(story), _LONGEST_NOTE)
    if _QUESTION.search(rest):
        return False
    lines_below = text[mark.end() :].split("\n")[1:]
    unmarked_length = sum(len(below) for below in lines_below if below != note and not _MARK.match(below))
    return len(story) >= min(unmarked_length, 3 * _LEAST_STORY)


def _ends_with_question(story: str, later: str) -> bool:
    # Many posts also open with the question, so only one near the end closes the story.
    near_the_end = max(len(story) - _LONGEST_NOTE, len(story) // 2)
    if _QUESTION.search(story, near_the_end) and len(story) > len(later) / 4:
        return True
    return story.rstrip().endswith("?") and len(story) > max(2 * _LEAST_STORY, len(later))

"""One finished sentence of at most 300 characters."""

import re
from collections.abc import Iterator

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import words

MAX_CHARACTERS = 300
_BREAK = re.compile(r"(?<!\w)(\w*+)(?:[.!?]+\s+(?=[\"“]?[A-Z])|\s*\n\s*(?=\S))")
_ABBREVIATIONS = {"mr", "mrs", "ms", "mx", "dr", "prof", "st", "mt", "jr", "sr", "vs", "no", "inc", "co", "sgt", "rev"}


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    sentence = version.sentence
    if len(sentence) > MAX_CHARACTERS:
        message = f"The sentence has {len(sentence)} characters. Shorten it to {MAX_CHARACTERS} at most."
        yield Violation(validator="length", code="too_long", message=message, span=(MAX_CHARACTERS, len(sentence)))
    if profile == "paper":
        return
    if not _is_finished(sentence, rules):
        message = "The sentence is not finished. Complete it and end it with a full stop."
        yield Violation(validator="length", code="unfinished", message=message)
    for match in _BREAK.finditer(sentence):
        if len(match[1]) != 1 and match[1].lower() not in _ABBREVIATIONS:
            message = "There is more than one sentence. Tell the scene in one."
            span = (match.end(), len(sentence))
            yield Violation(validator="length", code="several_sentences", message=message, span=span)
            break


def _is_finished(sentence: str, rules: Rules) -> bool:
    ending = sentence.rstrip().rstrip("\"'”’)")
    if not words(sentence) or not ending.endswith((".", "!", "?")) or ending.endswith(".."):
        return False
    # "an A." and "or so." end sentences well, and so do prepositions ("the order he paid for.").
    dangling = rules.people.articles | {"and", "but", "or", "because", "whereas", "their", "my", "your", "our"}
    return not (words(sentence)[-1] in dangling and ending.rstrip(".!? ")[-1].islower())

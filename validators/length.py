"""One finished sentence of at most 300 characters."""

import re
from collections.abc import Iterator

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import words

MAX_CHARACTERS = 300
# The last word before a full stop and a capital, or before a line break.
_BREAK = re.compile(r"(?<!\w)(\w*+)(?:[.!?]+\s+(?=[\"“]?[A-Z])|\s*\n\s*(?=\S))")
_ABBREVIATIONS = {"mr", "mrs", "ms", "mx", "dr", "prof", "st", "mt", "jr", "sr", "vs", "no", "inc", "co", "sgt", "rev"}
# Like the articles, these cannot end a sentence. "Or so" can, and so can a preposition ("the order he paid for").
_DANGLING = {"and", "but", "or", "because", "whereas", "their", "my", "your", "our"}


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
    second_start = _start_of_second_sentence(sentence)
    if second_start is not None:
        message = "There is more than one sentence. Tell the scene in one."
        span = (second_start, len(sentence))
        yield Violation(validator="length", code="several_sentences", message=message, span=span)


def _start_of_second_sentence(text: str) -> int | None:
    for match in _BREAK.finditer(text):
        last_word = match[1]
        is_initial = len(last_word) == 1
        if not is_initial and last_word.lower() not in _ABBREVIATIONS:
            return match.end()
    return None


def _is_finished(sentence: str, rules: Rules) -> bool:
    if not words(sentence):
        return False
    ending = sentence.rstrip().rstrip("\"'”’)")
    if not ending.endswith((".", "!", "?")) or ending.endswith(".."):
        return False
    last_word = words(sentence)[-1]
    if last_word not in rules.people.articles and last_word not in _DANGLING:
        return True
    # In "she gets an A.", the last word is no article.
    return not ending.rstrip(".!? ")[-1].islower()

"""The sentence is in English. Every other validator knows only English words, and would pass anything else."""

from collections.abc import Iterator

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import is_english_word, tokenize

# English sentences have nine in ten or more. Other languages share their short words with English, but no more.
LEAST_ENGLISH_SHARE = 0.6
# With fewer letters than this, one rare word or a dish's name would decide.
FEWEST_LETTERS = 20
# A script such as Chinese says a sentence in fewer.
FEWEST_LETTERS_OF_ANOTHER_SCRIPT = 10


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    if profile == "paper":
        return
    # A capitalised word may be a name, which can be from any language.
    common_words = [
        token.word for token in tokenize(version.sentence) if token.word.isalpha() and not token.capitalised
    ]
    letters = sum(len(word) for word in common_words)
    english_letters = sum(len(word) for word in common_words if is_english_word(word))
    is_in_another_script = not version.sentence.isascii() and not english_letters
    if letters < (FEWEST_LETTERS_OF_ANOTHER_SCRIPT if is_in_another_script else FEWEST_LETTERS):
        return
    if english_letters < LEAST_ENGLISH_SHARE * letters:
        message = "The sentence is not in English, so its wording cannot be checked. Tell the scene in English."
        yield Violation(validator="language", code="not_english", message=message)

"""The two roles can be told apart, and each points at someone in the sentence."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.mentions import head_phrase, locate
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import tokenize, word_at, words

# How alike, out of 100, two words must be to be taken for each other.
NEAR_IDENTICAL = 90
# Two roles collide if they have this share of their words in common.
MOST_SHARED = 0.75


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    role_a, role_b = (agent.role or "" for agent in version.agents)
    if _collide(role_a, role_b, rules) or (profile == "strict" and _too_close(role_a, role_b, rules)):
        message = f"'{role_a}' and '{role_b}' are hard to tell apart. Open each with its own name or noun."
        yield _violation("collision", message)
    if profile == "paper":
        return
    for role in (role_a, role_b):
        if not words(role):
            yield _violation("empty", "A role is empty. Give the name or noun that the sentence uses.")
            continue
        if _is_cut_off(role, rules):
            yield _violation("cut_off", f"'{role}' is cut off. Finish it, or keep only its name or noun.")
        for hit in rules.affect.find(role, [role]):
            yield _violation("affect_word", f"'{role}' gives a feeling away with '{role[hit.start : hit.end]}'.")
        if locate(role, version.sentence, rules) is None:
            yield _violation("not_in_sentence", f"'{role}' points at nobody. Use the sentence's own name or noun.")


def _collide(role_a: str, role_b: str, rules: Rules) -> bool:
    """Apply the paper's rule: the roles open with the same three words, or share most of their words."""
    words_a = _content_words(role_a, rules)
    words_b = _content_words(role_b, rules)
    if words_a[:3] == words_b[:3] and "'s" not in words_a[:3]:
        return True
    shared = set(words_a) & set(words_b)
    return len(shared) / max(len({*words_a, *words_b}), 1) >= MOST_SHARED


def _content_words(role: str, rules: Rules) -> Sequence[str]:
    """Return a role's words without "the", "of" and the like, or all of them if it has no others."""
    return [word for word in words(role) if word not in rules.function_words] or words(role)


def _too_close(role_a: str, role_b: str, rules: Rules) -> bool:
    """Tell whether one role's head could be read as the other's."""
    shorter, longer = sorted((head_phrase(role_a, rules), head_phrase(role_b, rules)), key=len)
    if not shorter:
        return False
    # "the owner" could be either of "the owner" and "the rival owner", but "Maya" is not "Maya's mother".
    if longer[-len(shorter) :] == shorter and "'s" not in longer[: -len(shorter)]:
        return True
    return len(shorter) == len(longer) and all(map(_alike, shorter, longer))


def _alike(word_a: str, word_b: str) -> bool:
    return fuzz.ratio(word_a, word_b) >= NEAR_IDENTICAL


def _is_cut_off(role: str, rules: Rules) -> bool:
    people = rules.people
    tokens = tokenize(role)
    last = tokens[-1]
    if last.word in (",", "'s", "(", "…") or role.rstrip().endswith(("-", "...")) or role.count("(") > role.count(")"):
        return True
    if last.capitalised and last.word != "the" and not role.isupper():
        return False  # "Will", "Team A"
    if len(tokens) > 1 and role[last.start - 1] == "-":
        return False  # "the stand-in"
    before = word_at(tokens, len(tokens) - 2)
    if before in people.role_nouns and last.word.endswith("ing") and last.word not in people.role_nouns:
        return True  # "the tenant holding"
    if before in people.articles and last.word in people.attributive:
        return True  # "the older"
    return last.word in rules.function_words


def _violation(code: str, message: str) -> Violation:
    return Violation(validator="roles", code=code, message=message)

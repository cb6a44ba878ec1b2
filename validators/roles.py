"""The two roles can be told apart, and each points at someone in the sentence."""

from collections.abc import Iterator

from rapidfuzz import fuzz

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.mentions import head_phrase, locate
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import tokenize, words

NEAR_IDENTICAL = 90


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    a, b = (agent.role or "" for agent in version.agents)
    if _collide(a, b, rules) or (profile == "strict" and _too_close(a, b, rules)):
        yield _violation("collision", f"'{a}' and '{b}' are hard to tell apart. Open each with its own name or noun.")
    if profile == "paper":
        return
    for role in (a, b):
        if not words(role):
            yield _violation("empty", "A role is empty. Give the name or noun that the sentence uses.")
            continue
        if _is_cut_off(role, rules):
            yield _violation("cut_off", f"'{role}' is cut off. Finish it, or keep only its name or noun.")
        for hit in rules.affect.find(role, [role]):
            yield _violation("affect_word", f"'{role}' gives a feeling away with '{role[hit.start : hit.end]}'.")
        if locate(role, version.sentence, rules) is None:
            yield _violation("not_in_sentence", f"'{role}' points at nobody. Use the sentence's own name or noun.")


def _collide(a: str, b: str, rules: Rules) -> bool:
    first, second = ([w for w in words(role) if w not in rules.function_words] or words(role) for role in (a, b))
    shared = len(set(first) & set(second)) / max(len({*first, *second}), 1)
    return (first[:3] == second[:3] and "'s" not in first[:3]) or shared >= 0.75


def _too_close(a: str, b: str, rules: Rules) -> bool:
    first, second = sorted((head_phrase(a, rules), head_phrase(b, rules)), key=len)
    if not first:
        return False
    # "the owner" could be either of "the owner" and "the rival owner", but "Maya" is not "Maya's mother".
    ends_alike = second[-len(first) :] == first and "'s" not in second[: -len(first)]
    return ends_alike or (len(first) == len(second) and all(map(_alike, first, second)))


def _alike(a: str, b: str) -> bool:
    return fuzz.ratio(a, b) >= NEAR_IDENTICAL


def _is_cut_off(role: str, rules: Rules) -> bool:
    people, tokens = rules.people, tokenize(role)
    last = tokens[-1]
    if last.word in (",", "'s", "(", "…") or role.rstrip().endswith(("-", "...")) or role.count("(") > role.count(")"):
        return True
    if last.capitalised and last.word != "the" and not role.isupper():
        return False  # "Will", "Team A"
    if len(tokens) > 1 and role[last.start - 1] == "-":
        return False  # "the stand-in"
    before = tokens[-2].word if len(tokens) > 1 else ""
    participle = before in people.role_nouns and last.word.endswith("ing") and last.word not in people.role_nouns
    adjective = before in people.articles and last.word in people.attributive
    return last.word in rules.function_words or participle or adjective


def _violation(code: str, message: str) -> Violation:
    return Violation(validator="roles", code=code, message=message)

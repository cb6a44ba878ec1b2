"""The sentence names no feeling and shows none through the body."""

import re
from collections.abc import Iterator
from functools import cache

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.affect import Hit
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import tokenize, words

_MATCHES_NOTHING = "(?!)"
_FAULTS = {
    "banned_term": "is on the published list of banned terms",
    "affect_word": "names a feeling",
    "idiom": "is an idiom for a feeling",
    "bodily_cue": "shows a feeling through the body or manner",
    "misspelt": "looks like a misspelt word for a feeling",
}


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    hits = _banned_terms(version, rules) if profile == "paper" else rules.affect.find(version.sentence, version.roles)
    for code, start, end in hits:
        message = f"'{version.sentence[start:end]}' {_FAULTS[code]}. Tell what happens to the person instead."
        yield Violation(validator="leakage", code=code, message=message, span=(start, end))
    if profile == "strict" and rules.nrc_gate:
        yield from nrc_hits(version, rules)


def nrc_hits(version: Version, rules: Rules) -> Iterator[Violation]:
    """Yield the words that the NRC lexicon ties to a person's emotion. Only their evidence counts, if it is known."""
    from nrclex import NRCLex

    agents = [agent for agent in version.agents if agent.emotion in rules.taxonomy.emotions]
    if not agents:
        return
    nrc = NRCLex(None)
    nrc.load_token_list(list(words(version.sentence)))
    for agent in agents:
        emotion = str(agent.emotion)
        categories = set(rules.taxonomy.emotions[emotion].nrc)
        evidence_words = words(agent.evidence or version.sentence)
        for token in tokenize(version.sentence):
            if token.word in evidence_words and not categories.isdisjoint(nrc.affect_dict.get(token.word, ())):
                message = f"The NRC lexicon ties '{token.text}' to {emotion}. A more neutral word would hide it better."
                yield Violation(validator="leakage", code="nrc", message=message, span=(token.start, token.end))


def _banned_terms(version: Version, rules: Rules) -> list[Hit]:
    """Return the paper's banned terms: those for every scene, and those for these two emotions."""
    paper = rules.lexicon.paper
    terms = paper.terms
    for agent in version.agents:
        terms += paper.by_emotion.get(agent.emotion or "", ())
    return [Hit("banned_term", *match.span()) for match in _any_of(terms).finditer(version.sentence)]


@cache
def _any_of(terms: tuple[str, ...]) -> re.Pattern[str]:
    longest_first = sorted(terms, key=len, reverse=True)
    alternatives = "|".join(map(re.escape, longest_first)) or _MATCHES_NOTHING
    return re.compile(rf"\b(?:{alternatives})\b", re.IGNORECASE)

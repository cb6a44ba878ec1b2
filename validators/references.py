"""Two people drive the action, and both are in the sentence."""

import re
from collections.abc import Iterator, Sequence

from chiaroscuro.taxonomy.records import Version, Violation
from chiaroscuro.validators.mentions import head_phrase, locate
from chiaroscuro.validators.pronouns import ambiguous_pronouns
from chiaroscuro.validators.rules import Profile, Rules
from chiaroscuro.validators.text import Token, dictionary, tokenize, union, words

_PLACEHOLDER = re.compile(r"\b(?i:agent|person|character)[ _-]?[AB12]\b|\b(?i:agent[ _-]?b|agent_a)\b")
_PLACE_PREPOSITIONS = {"in", "at", "on", "near", "into", "across", "through", "via", "outside", "inside", "around"}
_TIME_PREPOSITIONS = {"from", "until", "since", "by", "before", "last", "next"}
_NAME_PARTICLES = {"de", "del", "da", "van", "von", "der", "bin", "al", "el", "la", "le", "di", "dos"}
# Bystanders may act: one may bring the event about, and another may help or wrong someone.
MAX_BYSTANDERS = 2


def check(version: Version, rules: Rules, profile: Profile) -> Iterator[Violation]:
    sentence, roles = version.sentence, version.roles
    tokens = tokenize(sentence)
    names = named_people(sentence, roles, rules)
    role_words = {word for role in roles for word in words(role)}
    others = [name for name in names if role_words.isdisjoint(token.word for token in name)]
    places = [locate(role, sentence, rules) for role in roles]
    # A role that is not in the sentence may be one of its named people under another description.
    room = 2 - sum(place is not None for place in places) if profile == "strict" else 2 - (len(names) - len(others))
    for name in others[max(room, 0) :]:
        span = (name[0].start, name[-1].end)
        message = f"'{sentence[span[0] : span[1]]}' is a third named person. Drop them, or call them by a role noun."
        yield Violation(validator="references", code="third_person", message=message, span=span)
    if profile == "paper":
        return
    for match in _PLACEHOLDER.finditer(sentence):
        message = f"'{match[0]}' is a placeholder. Use the person's name or role."
        yield Violation(validator="references", code="placeholder", message=message, span=match.span())
    for role, place in zip(roles, places, strict=True):
        if place is None:
            message = f"The sentence never mentions '{role}'. Both people must be in it."
            yield Violation(validator="references", code="missing_person", message=message)
    yield from ambiguous_pronouns(version, rules)
    heads = {word for role in roles for word in head_phrase(role, rules)}
    actors = _acting_role_nouns(tokens, rules) - heads
    if len(actors) > MAX_BYSTANDERS + max(room - len(others), 0):
        message = f"Too many people act: {', '.join(sorted(actors))}. Keep the action to the two who matter."
        yield Violation(validator="references", code="crowded", message=message)


def named_people(sentence: str, roles: Sequence[str], rules: Rules) -> list[Sequence[Token]]:
    """Each named person once. Position and context decide, so a name need not be on any list."""
    tokens = tokenize(sentence)
    if not any(token.text[0].islower() for token in tokens):
        return []
    role_names = {token.text for role in roles for token in tokenize(role) if token.capitalised}
    found: list[Sequence[Token]] = []
    for start, end in _capitalised_runs(tokens, role_names, rules):
        name = [token for token in tokens[start:end] if token.word not in rules.people.titles and token.word != "."]
        own = {token.word for token in name}
        # "Omar" after "Omar Haddad" is the same person; "Lena Haddad" is not.
        seen = any(own <= (other := {t.word for t in known}) or own >= other for known in found)
        if name and not seen and _is_person(tokens, start, end, role_names, rules):
            found.append(name)
    return found


def _capitalised_runs(tokens: Sequence[Token], role_names: set[str], rules: Rules) -> Iterator[tuple[int, int]]:
    def belongs(index: int) -> bool:
        token = tokens[index]
        if token.capitalised:
            return token.word != "i" and (index > 0 or _opens_with_name(tokens, role_names, rules))
        after_title = token.word == "." and tokens[index - 1].word in ("mr", "mrs", "ms", "mx", "dr", "prof")
        before_capital = index + 1 < len(tokens) and tokens[index + 1].capitalised
        return before_capital and (after_title or token.word in _NAME_PARTICLES)

    end = 0
    for start, token in enumerate(tokens):
        if start >= end and token.capitalised and belongs(start):
            end = start + 1
            while end < len(tokens) and belongs(end):
                end += 1
            yield start, end


def _opens_with_name(tokens: Sequence[Token], role_names: set[str], rules: Rules) -> bool:
    """A capital on the first word says nothing by itself."""
    first = tokens[0]
    if first.word in rules.function_words:
        return first.text in role_names and first.word not in rules.people.articles
    known = first.text in role_names or first.text in rules.names or first.word in rules.people.common_names
    return known or first.word in rules.people.titles or first.word not in dictionary()


def _is_person(tokens: Sequence[Token], start: int, end: int, role_names: set[str], rules: Rules) -> bool:
    people, run = rules.people, tokens[start:end]
    run_words = {token.word for token in run}
    before = tokens[start - 1].word if start else ""
    after = tokens[end].word if end < len(tokens) else ""
    if run_words <= union(people.role_nouns, people.titles):
        return False  # "Mom" and "Coach" are role nouns with a capital.
    if any(token.text in role_names for token in run) or run[0].word in people.titles:
        return True
    shouting = all(token.text.isupper() for token in run)
    if shouting or any(not token.word.isalpha() and token.word != "." for token in run):
        return False
    known = run[0].text in rules.names or run[0].word in people.common_names
    if run[-1].word in people.place_words or not (known or run_words.isdisjoint(people.not_people)):
        return False
    if (not known and run[0].word in people.place_words) or (after.isdigit() and not known):
        return False
    if before in people.articles or (before in people.determiners - {"that"} | {"'s"} and not known):
        return False  # "the Honda", "her Kindle"
    if before in _TIME_PREPOSITIONS | {"in"} and run[0].word in ("april", "may", "june", "august"):
        return False  # "from June"
    if before in people.role_nouns:
        return True
    if before in _PLACE_PREPOSITIONS:
        return known and before not in ("in", "via") and after not in people.place_words
    travels = any(token.word in people.travel_words for token in tokens[max(start - 4, 0) : start])
    if before in ("to", "from", "for", "of") and travels and after != "'s":
        return False
    return known or not (run[0].word in dictionary() and after in union(people.place_words, people.role_nouns))


def _acting_role_nouns(tokens: Sequence[Token], rules: Rules) -> set[str]:
    """Role nouns that open a clause and are followed by a verb: "and her brother takes"."""
    people = rules.people
    acting = set()
    for index, token in enumerate(tokens[1:-1], 1):
        if token.word in people.role_nouns and tokens[index - 1].word in union(people.articles, people.determiners):
            opener = tokens[index - 2].word if index > 1 else ","
            verb = tokens[index + 1].word
            if (opener in people.connectives or opener in (",", ";", ":", "as", "after")) and (
                verb in people.auxiliaries or (verb.endswith(("s", "ed")) and verb.isalpha())
            ):
                acting.add(token.word)
    return acting

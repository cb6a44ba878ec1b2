"""Find the people whom a sentence calls by name. Position and context decide, so a name need not be on any list."""

from collections.abc import Iterator, Sequence

from chiaroscuro.validators.grammar import tense_of
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import Token, dictionary, tokenize, union, word_at

Name = Sequence[Token]

_PLACE_PREPOSITIONS = {"in", "at", "on", "near", "into", "across", "through", "via", "outside", "inside", "around"}
_TIME_PREPOSITIONS = {"in", "from", "until", "since", "by", "before", "last", "next"}
_MONTHS_THAT_ARE_NAMES = {"april", "may", "june", "august"}
_ADDRESSING = {"tells", "asks", "gives", "hands", "shows", "with", "and"}
_NAME_PARTICLES = {"de", "del", "da", "van", "von", "der", "bin", "al", "el", "la", "le", "di", "dos"}
_SHORT_TITLES = {"mr", "mrs", "ms", "mx", "dr", "prof"}


def named_people(sentence: str, roles: Sequence[str], rules: Rules) -> list[Name]:
    """Return each named person once, without their title."""
    tokens = tokenize(sentence)
    if not any(token.text[0].islower() for token in tokens):
        return []  # Where every word has a capital, a capital says nothing.
    role_names: set[str] = set()
    for role in roles:
        role_names.update(token.text for token in tokenize(role) if token.capitalised)
    names: list[Name] = []
    for start, end in _capitalised_runs(tokens, role_names, rules):
        name = [token for token in tokens[start:end] if token.word not in rules.people.titles and token.word != "."]
        if not name or any(_is_same_person(name, earlier) for earlier in names):
            continue
        if _is_person(tokens, start, end, role_names, rules):
            names.append(name)
    return names


def _is_same_person(name: Name, earlier: Name) -> bool:
    """After "Omar Haddad", "Omar" is the same person, and "Lena Haddad" is not."""
    name_words = {token.word for token in name}
    earlier_words = {token.word for token in earlier}
    return name_words <= earlier_words or name_words >= earlier_words


def _capitalised_runs(tokens: Sequence[Token], role_names: set[str], rules: Rules) -> Iterator[tuple[int, int]]:
    """Yield the start and the end of each run of tokens that could be a name."""
    end = 0
    for start, token in enumerate(tokens):
        if start < end or not token.capitalised or token.word == "i":
            continue
        if start == 0 and not _is_name_at_the_start(token, role_names, rules):
            continue
        end = start + 1
        while end < len(tokens) and _continues_name(tokens, end):
            end += 1
        yield start, end


def _continues_name(tokens: Sequence[Token], index: int) -> bool:
    token = tokens[index]
    if token.capitalised:
        return token.word != "i"
    is_before_capital = index + 1 < len(tokens) and tokens[index + 1].capitalised
    ends_title = token.word == "." and tokens[index - 1].word in _SHORT_TITLES
    return is_before_capital and (ends_title or token.word in _NAME_PARTICLES)


def _is_name_at_the_start(first: Token, role_names: set[str], rules: Rules) -> bool:
    """Judge a sentence's first word, whose capital says nothing by itself."""
    if first.word in rules.function_words:
        return first.text in role_names and first.word not in rules.people.articles
    if first.text in role_names or _is_given_name(first, rules) or first.word in rules.people.titles:
        return True
    return first.word not in dictionary()


def _is_given_name(token: Token, rules: Rules) -> bool:
    return token.text in rules.names or token.word in rules.people.common_names


def _is_person(tokens: Sequence[Token], start: int, end: int, role_names: set[str], rules: Rules) -> bool:
    """Tell whether a run of capitalised words names a person, and not a place, a brand or a date."""
    people = rules.people
    run = tokens[start:end]
    if all(token.word in union(people.role_nouns, people.titles) for token in run):
        return False  # "Mom" and "Coach" are role nouns with a capital.
    if any(token.text in role_names for token in run) or run[0].word in people.titles:
        return True
    if _looks_like_a_thing(run, rules):
        return False
    return _stands_like_a_person(tokens, start, end, rules)


def _looks_like_a_thing(run: Sequence[Token], rules: Rules) -> bool:
    people = rules.people
    if all(token.text.isupper() for token in run):
        return True  # "ATM"
    if any(not token.word.isalpha() and token.word != "." for token in run):
        return True  # "B12"
    if run[-1].word in people.place_words:
        return True  # "Victoria Station"
    if _is_given_name(run[0], rules):
        return False
    return run[0].word in people.place_words or any(token.word in people.not_people for token in run)


def _month_is_a_person(before: str, after: str, rules: Rules) -> bool:
    """May is a month ("this May", "the May fair", "from May"), unless she acts or is spoken to."""
    if before in _TIME_PREPOSITIONS:
        return False
    return before in _ADDRESSING or tense_of(after, rules) is not None


def _describes_a_thing(tokens: Sequence[Token], start: int, end: int, rules: Rules) -> bool:
    """Tell whether an unknown name only says where someone is from, or what kind of thing follows."""
    people = rules.people
    before = word_at(tokens, start - 1)
    further_back = word_at(tokens, start - 2)
    after = word_at(tokens, end)
    if before == "from" and further_back in people.role_nouns:
        return True  # "a surgeon from Auckland"
    is_inside_noun_phrase = further_back in people.articles | people.determiners and before.isalpha()
    noun_follows = after.isalpha() and after not in rules.function_words and tense_of(after, rules) is None
    return is_inside_noun_phrase and tense_of(before, rules) is None and noun_follows  # "her solo Baltic crossing"


def _stands_like_a_person(tokens: Sequence[Token], start: int, end: int, rules: Rules) -> bool:
    """Judge a run of capitalised words by the words around it."""
    people = rules.people
    first = tokens[start]
    is_given_name = _is_given_name(first, rules)
    before = word_at(tokens, start - 1)
    after = word_at(tokens, end)
    if before in people.articles:
        return False  # "the Honda"
    if not is_given_name and (after.isdigit() or before in people.determiners - {"that"} or before == "'s"):
        return False  # "Gate 4", "her Kindle"
    if before in people.role_nouns:
        return True  # "her cousin Dara"
    if first.word in _MONTHS_THAT_ARE_NAMES and end == start + 1:
        return _month_is_a_person(before, after, rules)
    if not is_given_name and _describes_a_thing(tokens, start, end, rules):
        return False
    if before in _PLACE_PREPOSITIONS:
        return is_given_name and before not in ("in", "via") and after not in people.place_words
    travels = any(token.word in people.travel_words for token in tokens[max(start - 4, 0) : start])
    if travels and before in ("to", "from", "for", "of") and after != "'s":
        return False  # "a flight to Florence"
    if is_given_name:
        return True
    describes_next_word = after in union(people.place_words, people.role_nouns) and first.word in dictionary()
    return not describes_next_word

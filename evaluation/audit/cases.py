"""The few facts about each row that the audit needs. They take far less memory than the rows."""

from collections.abc import Iterable
from typing import NamedTuple

from chiaroscuro.taxonomy.records import Pair, Record, Row
from chiaroscuro.validators.mentions import first_mentioned
from chiaroscuro.validators.references import named_people
from chiaroscuro.validators.rules import Rules
from chiaroscuro.validators.text import words


class Case(NamedTuple):
    id: str
    scene_id: str
    sentence: str
    mode: str | None
    scenario_type: str | None
    split: str | None
    # These three hold the positive person, then the negative one. Unlabelled rows keep the file's order.
    pair: Pair | None
    roles: tuple[str, ...]
    names: tuple[str | None, ...]
    a_is_positive: bool | None
    positive_first: bool | None
    has_gold: bool


class Finding(Record):
    code: str
    message: str
    # What the maintainer, or someone who uses the set, can do about it.
    remedy: str
    p: float | None = None


def case_of(row: Row, rules: Rules) -> Case:
    version = row.version
    pair = rules.taxonomy.pair(version.labels)
    a_is_positive = pair and pair == version.labels
    roles = [agent.role or "" for agent in version.agents][:: -1 if a_is_positive is False else 1]
    first = first_mentioned(version, rules) if pair else None
    return Case(
        id=row.id,
        scene_id=row.scene_id,
        sentence=version.sentence,
        mode=version.mode,
        scenario_type=row.provenance.scenario_type,
        split=row.split,
        pair=pair,
        roles=tuple(roles),
        names=tuple(_name_in(role, rules) for role in roles) if any(roles) else _names(version.sentence, rules),
        a_is_positive=None if pair is None else bool(a_is_positive),
        positive_first=None if first is None else (first == 0) == a_is_positive,
        has_gold=bool(version.gold),
    )


def one_per_scene(cases: Iterable[Case]) -> list[Case]:
    """Two versions of a scene share their people, so as evidence they count once: the one with gold, if any has."""
    chosen: dict[str, Case] = {}
    for case in cases:
        if case.scene_id not in chosen or case.has_gold > chosen[case.scene_id].has_gold:
            chosen[case.scene_id] = case
    return list(chosen.values())


def _name_in(role: str, rules: Rules) -> str | None:
    head = role.split(",")[0].split("(")[0].strip()
    own = words(head)
    common = any(word in rules.people.role_nouns or word in rules.people.articles for word in own)
    return head if head[:1].isupper() and len(head) > 1 and len(own) <= 3 and not common else None


def _names(sentence: str, rules: Rules) -> tuple[str, ...]:
    return tuple(sentence[name[0].start : name[-1].end] for name in named_people(sentence, [], rules))

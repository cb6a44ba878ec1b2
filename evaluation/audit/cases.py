"""The few facts about each row that the audit needs. They take far less memory than the rows."""

from collections.abc import Iterable
from typing import NamedTuple

from chiaroscuro.taxonomy.records import Contrast, Pair, Record, Row
from chiaroscuro.validators.mentions import first_mentioned
from chiaroscuro.validators.named_people import named_people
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
    # Each emotion that was asked for, with its way, where the row names one.
    ways: tuple[tuple[str, str], ...] = ()
    contrast: Contrast | None = None

    @property
    def is_opposite(self) -> bool:
        """A row without labels is taken to be."""
        return self.contrast == "opposite" or not self.pair


class Finding(Record):
    code: str
    message: str
    # What the maintainer, or someone who uses the set, can do about it.
    remedy: str
    p: float | None = None


def case_of(row: Row, rules: Rules) -> Case:
    version = row.version
    pair = rules.taxonomy.pair(version.labels)
    roles = tuple(agent.role or "" for agent in version.agents)
    a_is_positive = None
    positive_first = None
    if pair:
        a_is_positive = pair == version.labels
        positive_side = 0 if a_is_positive else 1
        first_side = first_mentioned(version, rules)
        if first_side is not None:
            positive_first = first_side == positive_side
        if not a_is_positive:
            roles = roles[::-1]
    names = tuple(_name_in(role, rules) for role in roles) if any(roles) else _names(version.sentence, rules)
    return Case(
        id=row.id,
        scene_id=row.scene_id,
        sentence=version.sentence,
        mode=version.mode,
        scenario_type=row.provenance.scenario_type,
        split=row.split,
        pair=pair,
        roles=roles,
        names=names,
        a_is_positive=a_is_positive,
        positive_first=positive_first,
        has_gold=bool(version.gold),
        ways=tuple((agent.emotion, agent.way) for agent in version.agents if agent.emotion and agent.way),
        contrast=rules.taxonomy.contrast(pair),
    )


def one_per_scene(cases: Iterable[Case]) -> list[Case]:
    """Keep one version of each scene: the first with gold, or else the first.

    The two versions share their people, so as evidence they count once.
    """
    chosen: dict[str, Case] = {}
    for case in cases:
        earlier = chosen.get(case.scene_id)
        if earlier is None or (case.has_gold and not earlier.has_gold):
            chosen[case.scene_id] = case
    return list(chosen.values())


def _name_in(role: str, rules: Rules) -> str | None:
    """Return the name that a role opens with, such as "Ana" in "Ana, the lodger"."""
    head = role.split(",")[0].split("(")[0].strip()
    head_words = words(head)
    if len(head) < 2 or not head[0].isupper() or len(head_words) > 3:
        return None
    if any(word in rules.people.role_nouns or word in rules.people.articles for word in head_words):
        return None
    return head


def _names(sentence: str, rules: Rules) -> tuple[str, ...]:
    return tuple(sentence[name[0].start : name[-1].end] for name in named_people(sentence, [], rules))

"""A slot fixes all that we control before a model writes."""

from typing import NamedTuple

from chiaroscuro.taxonomy.records import Pair, Record


class Slot(Record):
    id: int
    positive: str
    negative: str
    scenario_type: str
    a_is_positive: bool
    positive_first: bool
    # The positive person's name, then the negative person's. None asks for role nouns.
    names: Pair | None
    generator: str

    @property
    def pair(self) -> Pair:
        return self.positive, self.negative

    def factors(self) -> "Factors":
        layout = (self.a_is_positive, self.positive_first)
        return Factors(self.pair, self.scenario_type, layout, self.names is not None, self.generator)


class Factors(NamedTuple):
    """What a scene or a slot counts toward. An imported scene may leave some unknown."""

    pair: Pair
    scenario_type: str | None = None
    # Whether A is the positive person, and whether the positive person comes first.
    layout: tuple[bool, bool] | None = None
    named: bool | None = None
    generator: str | None = None

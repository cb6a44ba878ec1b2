"""Turn the pairs that a set lacks into slots."""

from collections import Counter
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from random import Random
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.plan.dealing import LAYOUTS, Allowed, Groups, Layout, V, deal, next_layouts, next_values
from chiaroscuro.pipeline.plan.quotas import Shares, shares
from chiaroscuro.pipeline.plan.set_quotas import contrast_shares
from chiaroscuro.pipeline.records import Factors, Slot
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Pair


def type_shares(taxonomy: Taxonomy, config: Config) -> Shares:
    """Each scenario type's share of the set. A contrast's types divide its share among them."""
    by_type: Shares = {}
    for contrast, of_contrast in contrast_shares(config.weights).items():
        within = shares(taxonomy.types_of(contrast), config.weights.scenario_types)
        by_type |= {name: share * of_contrast for name, share in within.items()}
    return by_type


def type_weights(taxonomy: Taxonomy, config: Config) -> dict[str, float]:
    return {name: float(share) for name, share in type_shares(taxonomy, config).items()}


def generator_weights(config: Config) -> dict[str, float]:
    return {generator.label: generator.weight for generator in config.all_generators()}


def make_slots(
    pairs: Sequence[Pair],
    existing: Sequence[Factors],
    taxonomy: Taxonomy,
    config: Config,
    seed: int,
    names: Iterator[Pair],
    first_id: int = 1,
) -> Iterator[Slot]:
    """A slot for each pair. Every other factor is dealt evenly over the emotions and the factors before it."""
    dealer = _Dealer(pairs, existing, taxonomy, rng(seed, "slots", first_id))
    types = dealer.scenario_types(type_weights(taxonomy, config))
    layouts = dealer.layouts()
    namings = dealer.by_weight("named", _naming_weights(config))
    guided = {generator.label for generator in config.all_generators() if generator.is_guided}

    def can_write(index: int, generator: str) -> bool:
        return generator not in guided or taxonomy.contrast(pairs[index]) == "opposite"

    generators = dealer.by_weight("generator", generator_weights(config), can_write)

    for index, (positive, negative) in enumerate(pairs):
        a_is_positive, positive_first = layouts[index]
        yield Slot(
            id=first_id + index,
            positive=positive,
            negative=negative,
            scenario_type=types[index],
            a_is_positive=a_is_positive,
            positive_first=positive_first,
            names=next(names) if namings[index] else None,
            generator=generators[index],
        )


def _naming_weights(config: Config) -> dict[bool, float]:
    """The shares of scenes whose people have names (True), and go by role nouns (False)."""
    weights = {True: 1 - config.role_noun_share, False: config.role_noun_share}
    return {named: weight for named, weight in weights.items() if weight}


class _Dealer:
    """Deals the new slots one factor after another, in the order of the fields of `Factors`."""

    def __init__(self, pairs: Sequence[Pair], existing: Sequence[Factors], taxonomy: Taxonomy, random: Random) -> None:
        self._new = [Factors(pair) for pair in pairs]
        self._existing = existing
        self._taxonomy = taxonomy
        self._random = random

    def scenario_types(self, weights: Mapping[str, float]) -> list[str]:
        """The types that are due. If these slots may not take them all, the next ones due stand in."""
        allowed = {slot.pair: _allowed_types(slot.pair, weights, self._taxonomy) for slot in set(self._new)}

        def may_take(index: int, scenario_type: str) -> bool:
            return scenario_type in allowed[self._new[index].pair]

        have = self._totals("scenario_type", weights)
        # Among equals, a type that any pair may take is kept for last, so that the next small step can still be even.
        restricted = {rule.scenario_type for rule in self._taxonomy.exclude}
        due = next_values(have, weights, len(self._new), self._random, first=restricted)
        for _ in weights:
            dealt = self._deal("scenario_type", due, weights, may_take)
            if Counter(dealt) <= due:
                break
            due += next_values(have + due, weights, 1, self._random, first=restricted)
        return self._keep("scenario_type", dealt)

    def layouts(self) -> list[Layout]:
        weights = dict.fromkeys(LAYOUTS, 1)
        due = next_layouts(self._totals("layout", weights), len(self._new), self._random)
        return self._keep("layout", self._deal("layout", due, weights))

    def by_weight(
        self, factor: str, weights: Mapping[V, float], allowed: Allowed[V] = lambda index, value: True
    ) -> list[V]:
        due = next_values(self._totals(factor, weights), weights, len(self._new), self._random)
        return self._keep(factor, self._deal(factor, due, weights, allowed))

    def _totals(self, factor: str, known: Container[V]) -> Counter[V]:
        values = (getattr(scene, factor) for scene in self._existing)
        return Counter(value for value in values if value in known)

    def _deal(
        self, factor: str, due: Counter[V], weights: Mapping[V, float], allowed: Allowed[V] = lambda index, value: True
    ) -> list[V]:
        placed = Counter[tuple[Hashable, V]]()
        for scene, count in Counter(self._existing).items():
            for group in self._groups(scene, factor):
                placed[group, getattr(scene, factor)] += count
        groups = [self._groups(slot, factor) for slot in self._new]
        return deal(due, weights, placed, groups, self._random, allowed)

    def _groups(self, scene: Factors, factor: str) -> Groups:
        """What a factor is to be even over: the scene's emotions, and its factors that were dealt before."""
        dealt_before = scene[1 : Factors._fields.index(factor)]  # The first field is the pair.
        # The emotions count twice, because independence from them matters most.
        groups = (*scene.pair, *scene.pair, *dealt_before)
        if self._is_even_within_pairs(factor):
            return (*groups, scene.pair)
        return groups

    def _is_even_within_pairs(self, factor: str) -> bool:
        if self._taxonomy.is_mixed:
            # Its hidden rows show no valence, and only the pair says which of two emotions comes first.
            return True
        # A hidden row shows every factor but this. If those were even within a pair, public rows would tell its pair.
        return factor == "scenario_type"

    def _keep(self, factor: str, values: list[V]) -> list[V]:
        """Give the new slots these values, so that later factors are dealt evenly over them."""
        for index, value in enumerate(values):
            change: dict[str, Any] = {factor: value}
            self._new[index] = self._new[index]._replace(**change)
        return values


def _allowed_types(pair: Pair, weights: Mapping[str, float], taxonomy: Taxonomy) -> set[str]:
    allowed = weights.keys() & taxonomy.types_for(pair)
    if not allowed:
        raise InputError(f"No scenario type with a weight is allowed for {' and '.join(pair)}. Allow or weight one.")
    return allowed

"""Turn the pairs that a set lacks into slots."""

from collections import Counter
from collections.abc import Container, Hashable, Iterator, Mapping, Sequence
from random import Random
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config.settings import Config
from chiaroscuro.pipeline.plan.dealing import LAYOUTS, Groups, deal, next_layouts, next_values
from chiaroscuro.pipeline.plan.quotas import shares
from chiaroscuro.pipeline.records import Factors, Slot
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Pair


def type_weights(taxonomy: Taxonomy, config: Config) -> dict[str, float]:
    exact = shares(list(taxonomy.scenario_types), config.weights.scenario_types)
    return {name: float(share) for name, share in exact.items()}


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
    random = rng(seed, "slots", first_id)
    types = type_weights(taxonomy, config)
    fitting = {pair: types.keys() & taxonomy.types_for(pair) for pair in set(pairs)}
    for pair in (pair for pair, allowed in fitting.items() if not allowed):
        raise InputError(f"No scenario type with a weight is allowed for {' and '.join(pair)}. Allow or weight one.")
    naming = {True: 1 - config.role_noun_share, False: config.role_noun_share}
    factors: dict[str, Mapping[Any, float]] = {
        "scenario_type": types,
        "layout": dict.fromkeys(LAYOUTS, 1),
        "named": {value: weight for value, weight in naming.items() if weight},
        "generator": generator_weights(config),
    }
    new, values = [Factors(pair) for pair in pairs], list[Any]()
    for position, (factor, weights) in enumerate(factors.items(), 1):
        have = Counter[Any](old[position] for old in existing if old[position] in weights)
        placed = Counter[tuple[Hashable, Any]](
            (group, old[position]) for old in existing for group in _groups(old, position)
        )
        groups = [_groups(slot, position) for slot in new]
        if factor == "scenario_type":
            values = _types(have, types, placed, groups, [fitting[pair] for pair in pairs], taxonomy, random)
        elif factor == "layout":
            values = deal(next_layouts(have, len(new), random), weights, placed, groups, random)
        else:
            values = deal(next_values(have, weights, len(new), random), weights, placed, groups, random)
        new = [slot._replace(**dict[str, Any]({factor: value})) for slot, value in zip(new, values, strict=True)]
    for id, (pair, scenario_type, layout, named, generator) in enumerate(new, first_id):
        assert scenario_type and layout and generator
        yield Slot(
            id=id,
            positive=pair[0],
            negative=pair[1],
            scenario_type=scenario_type,
            a_is_positive=layout[0],
            positive_first=layout[1],
            names=next(names) if named else None,
            generator=generator,
        )


def _types(
    have: Counter[str],
    weights: Mapping[str, float],
    placed: Counter[tuple[Hashable, str]],
    groups: Sequence[Groups],
    allowed: Sequence[Container[str]],
    taxonomy: Taxonomy,
    random: Random,
) -> list[str]:
    """The types that are due. If these slots may not take them all, the next ones due stand in."""
    # Among equals, a type that any pair may take is kept for last, so that the next small step can still be even.
    excluded = {rule.scenario_type for rule in taxonomy.exclude}
    due = next_values(have, weights, len(groups), random, first=excluded)
    for _ in weights:
        dealt = deal(due, weights, placed.copy(), groups, random, lambda index, value: value in allowed[index])
        if Counter(dealt) <= due:
            break
        due += next_values(have + due, weights, 1, random, first=excluded)
    return dealt


def _groups(factors: Factors, position: int) -> tuple[Hashable, ...]:
    # The emotions count twice, because independence from them matters most.
    return (*factors.pair, *factors.pair, *factors[:position])

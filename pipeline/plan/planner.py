"""Turn the pairs that a set lacks into slots."""

from collections import Counter
from collections.abc import Hashable, Iterator, Mapping, Sequence
from typing import Any

from chiaroscuro.errors import InputError
from chiaroscuro.pipeline.config import Config
from chiaroscuro.pipeline.plan.dealing import LAYOUTS, deal, next_layouts, next_values
from chiaroscuro.pipeline.plan.quotas import shares
from chiaroscuro.pipeline.records import Factors, Slot
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.taxonomy.emotions import Taxonomy
from chiaroscuro.taxonomy.records import Pair


def type_weights(taxonomy: Taxonomy, config: Config) -> dict[str, float]:
    exact = shares(list(taxonomy.scenario_types), config.weights.scenario_types)
    return {name: float(share) for name, share in exact.items()}


def generator_weights(config: Config) -> dict[str, float]:
    weights = {generator.public_name: generator.weight for generator in config.all_generators()}
    if len(weights) < len(config.generators):
        raise InputError("Two generators in chiaroscuro.yaml name the same model. Keep one, and add up their weights.")
    return weights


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
    new = [Factors(pair) for pair in pairs]
    for position, (factor, weights) in enumerate(factors.items(), 1):
        have = Counter[Any](old[position] for old in existing if old[position] in weights)
        placed = Counter((group, old[position]) for old in existing for group in _groups(old, position))
        values: list[Any] = deal(
            next_layouts(have, len(new), random)
            if factor == "layout"
            else next_values(have, weights, len(new), random),
            weights,
            placed,
            [_groups(slot, position) for slot in new],
            random,
            (lambda index, value: value in fitting[pairs[index]]) if factor == "scenario_type" else lambda *_: True,
        )
        new = [slot._replace(**{factor: value}) for slot, value in zip(new, values, strict=True)]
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


def _groups(factors: Factors, position: int) -> tuple[Hashable, ...]:
    # The emotions count twice, because independence from them matters most.
    return (*factors.pair, *factors.pair, *factors[:position])

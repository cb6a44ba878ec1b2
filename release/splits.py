"""Splits that never change, and never part a scene from its near-duplicates."""

from collections import Counter
from collections.abc import Hashable, Mapping, Sequence

from chiaroscuro.pipeline.plan.dealing import deal, next_values
from chiaroscuro.pipeline.support.seeds import rng

SHARES = {"train": 0.8, "val": 0.1, "test": 0.1}
Groups = Sequence[Sequence[str]]


def would_straddle(known: Mapping[str, str], among_known: Groups, among_all: Groups) -> set[str]:
    """Scenes to leave out. `known` maps scenes to their splits, those with the strongest claim first."""
    rank, out = {id: place for place, id in enumerate(known)}, set()
    for group in among_known:
        kept = known[min(group, key=rank.__getitem__)]
        out |= {id for id in group if known[id] != kept}
    for group in among_all:
        if len({known[id] for id in group if id in known}) > 1:
            out |= {id for id in group if id not in known}
    return out


def assign(
    strata: Mapping[str, Sequence[Hashable]], known: Mapping[str, str], groups: Groups, seed: int
) -> dict[str, str]:
    """A split for each scene in `strata`. New scenes fill the splits toward their shares, evenly in each stratum."""
    splits, random = {id: known[id] for id in strata if id in known}, rng(seed, "splits", len(strata))
    together = []
    for group in groups:
        new = [id for id in group if id in strata and id not in known]
        if inherited := next((known[id] for id in group if id in known), None):
            splits |= dict.fromkeys(new, inherited)
        elif new:
            together.append(new)
    grouped = {id for group in together for id in group}
    alone = [[id] for id in strata if id not in splits and id not in grouped]
    # Groups go first, so that single scenes can make up for their bulk.
    for units in (together, random.sample(alone, len(alone))):
        placed = Counter((stratum, split) for id, split in splits.items() for stratum in strata[id])
        values = next_values(Counter(splits.values()), SHARES, len(units), random)
        for unit, split in zip(units, deal(values, SHARES, placed, [strata[u[0]] for u in units], random), strict=True):
            splits |= dict.fromkeys(unit, split)
    return splits

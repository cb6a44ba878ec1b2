"""Splits that never change, and never part a scene from its near-duplicates."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence

from chiaroscuro.pipeline.plan.quotas import Shares
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.release.balancing import Kind, even_part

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
    kinds: Mapping[str, Kind],
    known: Mapping[str, str],
    given: Container[str],
    groups: Groups,
    ratios: Mapping[str, float],
    by_valence: tuple[Shares, Shares],
    seed: int,
) -> dict[str, str]:
    """A split for each scene in `kinds`. New scenes are split by the ratios among themselves.

    `given` holds the scenes that came with a split. They have no say in where new ones go.
    """
    splits, random = {id: known[id] for id in kinds if id in known}, rng(seed, "splits", len(kinds))
    ratios = {name: share / sum(ratios.values()) for name, share in ratios.items() if share}
    new = [id for id in kinds if id not in known]
    wanted = Counter({name: int(share * len(new) + 1e-9) for name, share in ratios.items()})
    # What rounding leaves goes where earlier releases fell short, or small steps would never reach the test split.
    earlier = Counter(split for id, split in known.items() if id not in given)
    uneven = {name: share for name, share in ratios.items() if wanted[name] + 1e-9 < share * len(new)}
    for name in sorted(uneven, key=lambda name: (earlier[name] + wanted[name] + 0.5) / ratios[name]):
        wanted[name] += wanted.total() < len(new)
    for group in groups:
        if own := [id for id in group if id in kinds and id not in known]:
            split = next((known[id] for id in group if id in known), None) or max(wanted, key=wanted.__getitem__)
            splits |= dict.fromkeys(own, split)
            wanted[split] -= len(own)
    pool: dict[Kind, list[str]] = defaultdict(list)
    for id in random.sample(new, len(new)):
        if id not in splits:
            pool[Kind(kinds[id].pair, kinds[id].mode, kinds[id].a_is_positive, None, None, False)].append(id)
    *smaller, largest = sorted(ratios, key=lambda name: (ratios[name], name))
    for name in smaller:
        have = {kind: len(ids) for kind, ids in pool.items() if ids}
        placed = Counter(e for id, split in splits.items() if split == name and id not in given for e in kinds[id].pair)
        for kind, count in even_part(have, by_valence, min(max(wanted[name], 0), sum(have.values())), placed).items():
            splits |= {pool[kind].pop(): name for _ in range(count)}
    return splits | {id: largest for ids in pool.values() for id in ids}

"""Splits that never change, and never part a scene from its near-duplicates."""

from collections import Counter, defaultdict
from collections.abc import Container, Mapping, Sequence

from chiaroscuro.pipeline.plan.quotas import Shares, emotion_counts
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.release.balancing import Kind, even_part

Groups = Sequence[Sequence[str]]
# So that a share such as 0.1 of 30 is 3, and not just under it.
_ROUNDING = 1e-9


def would_straddle(known: Mapping[str, str], among_known: Groups, among_all: Groups) -> set[str]:
    """The scenes to leave out, so that no near-duplicates end up in two splits.

    `known` maps scenes to their splits, those with the strongest claim first.
    """
    rank = {scene_id: place for place, scene_id in enumerate(known)}
    left_out = set()
    for group in among_known:
        strongest = min(group, key=rank.__getitem__)
        left_out |= {scene_id for scene_id in group if known[scene_id] != known[strongest]}
    for group in among_all:
        splits = {known[scene_id] for scene_id in group if scene_id in known}
        if len(splits) > 1:
            left_out |= {scene_id for scene_id in group if scene_id not in known}
    return left_out


def assign(
    kinds: Mapping[str, Kind],
    known: Mapping[str, str],
    given: Container[str],
    near_duplicates: Groups,
    ratios: Mapping[str, float],
    by_valence: tuple[Shares, Shares],
    seed: int,
) -> dict[str, str]:
    """A split for each scene in `kinds`. Those in `known` keep theirs, and new ones are split by the ratios.

    `given` holds the scenes that came with a split. They have no say in where new ones go.
    """
    split_of = {scene_id: known[scene_id] for scene_id in kinds if scene_id in known}
    new = [scene_id for scene_id in kinds if scene_id not in known]
    ratios = {name: share / sum(ratios.values()) for name, share in ratios.items() if share}
    earlier = Counter(split for scene_id, split in known.items() if scene_id not in given)
    room = _sizes(len(new), ratios, earlier)

    # Near-duplicates go together: to the split that one of them has, or else to the one with the most room.
    for group in near_duplicates:
        unplaced = [scene_id for scene_id in group if scene_id in kinds and scene_id not in known]
        their_splits = [known[scene_id] for scene_id in group if scene_id in known]
        if unplaced:
            split = their_splits[0] if their_splits else max(room, key=room.__getitem__)
            split_of |= dict.fromkeys(unplaced, split)
            room[split] -= len(unplaced)

    pool: dict[Kind, list[str]] = defaultdict(list)
    for scene_id in rng(seed, "splits", len(kinds)).sample(new, len(new)):
        if scene_id not in split_of:
            kind = kinds[scene_id]
            pool[Kind(kind.pair, kind.mode, kind.a_is_positive, None, None, False)].append(scene_id)

    # The smaller splits are made as even as they can be, and the largest takes what is left.
    *smaller, largest = sorted(ratios, key=lambda name: (ratios[name], name))
    for name in smaller:
        there = [scene_id for scene_id, split in split_of.items() if split == name and scene_id not in given]
        placed = emotion_counts(Counter(kinds[scene_id].pair for scene_id in there))
        split_of |= dict.fromkeys(_take_evenly(pool, room[name], placed, by_valence), name)
    for scene_ids in pool.values():
        split_of |= dict.fromkeys(scene_ids, largest)
    return split_of


def _sizes(new: int, ratios: Mapping[str, float], earlier: Counter[str]) -> Counter[str]:
    """How many of the new scenes each split is due."""
    sizes = Counter({name: int(share * new + _ROUNDING) for name, share in ratios.items()})
    rounded_down = [name for name, share in ratios.items() if sizes[name] + _ROUNDING < share * new]
    # What rounding leaves goes where earlier releases fell short, or small steps would never reach the test split.
    rounded_down.sort(key=lambda name: (earlier[name] + sizes[name] + 0.5) / ratios[name])
    sizes.update(rounded_down[: new - sizes.total()])
    return sizes


def _take_evenly(
    pool: dict[Kind, list[str]], wanted: int, placed: Counter[str], by_valence: tuple[Shares, Shares]
) -> list[str]:
    """Take up to `wanted` scenes out of the pool, whose emotions even out those in `placed`."""
    have = Counter({kind: len(scene_ids) for kind, scene_ids in pool.items() if scene_ids})
    size = min(max(wanted, 0), have.total())
    return [pool[kind].pop() for kind in even_part(have, by_valence, size, placed).elements()]

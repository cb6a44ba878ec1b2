"""Deal a factor's values to new slots: exact in total, and even within every group."""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from random import Random
from typing import TypeVar

V = TypeVar("V", bound=Hashable)
# What one slot belongs to, such as its two emotions. A group that is listed twice weighs double.
Groups = Sequence[Hashable]
# Whether A is the positive person, and whether the positive person is mentioned first.
Layout = tuple[bool, bool]
LAYOUTS: list[Layout] = [(True, True), (False, False), (True, False), (False, True)]
# Whether the slot at an index may take a value.
Allowed = Callable[[int, V], bool]


def next_values(
    have: Counter[V], weights: Mapping[V, float], count: int, random: Random, first: Container[V] = ()
) -> Counter[V]:
    """The `count` values that bring the totals closest to their weights. Those in `first` win a tie."""
    shuffled = random.sample(list(weights), len(weights))
    order = sorted(shuffled, key=lambda value: value not in first)
    new = Counter[V]()
    for _ in range(count):
        furthest_behind = min(order, key=lambda value: (have[value] + new[value] + 0.5) / weights[value])
        new[furthest_behind] += 1
    return new


def next_layouts(have: Counter[Layout], count: int, random: Random) -> Counter[Layout]:
    """Like `next_values`, but each of a layout's two yes-or-no factors must also stay within one of half."""
    order = random.sample(LAYOUTS, len(LAYOUTS))
    totals = have.copy()
    for _ in range(count):
        best = min(order, key=lambda layout: (_lean_with(totals, layout), totals[layout]))
        totals[best] += 1
    return totals - have


def _lean_with(totals: Counter[Layout], added: Layout) -> int:
    """How far the two factors would be from half and half, with one more slot of this layout."""
    position_lean = order_lean = 0
    for (a_is_positive, positive_first), count in [*totals.items(), (added, 1)]:
        position_lean += count if a_is_positive else -count
        order_lean += count if positive_first else -count
    return abs(position_lean) + abs(order_lean)


def deal(
    values: Counter[V],
    weights: Mapping[V, float],
    placed: Counter[tuple[Hashable, V]],
    groups: Sequence[Groups],
    random: Random,
    allowed: Allowed[V] = lambda index, value: True,
) -> list[V]:
    """Give each new slot the one of `values` that its groups have least of.

    `groups` has an entry for each new slot. `placed` counts each (group, value) so far, and is updated.
    """
    left = values.copy()
    dealt: list[V] = []
    options = list(weights)
    for index, slot_groups in enumerate(groups):
        random.shuffle(options)
        fitting = [value for value in options if allowed(index, value)]
        available = [value for value in fitting if left[value] > 0]
        crowding = {value: _held(placed, slot_groups, value) / weights[value] for value in available or fitting}
        value = min(crowding, key=crowding.__getitem__)
        left[value] -= 1
        placed.update((group, value) for group in slot_groups)
        dealt.append(value)

    # A slot that could take none of what was left took too many of something. Pass that on along a chain of swaps.
    while min(left.values(), default=0) < 0:
        swaps = _chain_of_swaps(dealt, left, options, allowed)
        if not swaps:
            break
        for index, new_value in swaps:
            left[dealt[index]] += 1
            left[new_value] -= 1
            dealt[index] = new_value
    return dealt


def _held(placed: Counter[tuple[Hashable, V]], groups: Groups, value: V) -> float:
    """How often these groups hold the value. The half lets weights decide among values that none holds yet."""
    return sum(placed[group, value] + 0.5 for group in groups)


def _chain_of_swaps(dealt: list[V], left: Counter[V], options: list[V], allowed: Allowed[V]) -> list[tuple[int, V]]:
    """The shortest way from an overdrawn value to one that is left over: slots' indexes, each with its new value."""
    chains: dict[V, list[tuple[int, V]]] = {value: [] for value in options if left[value] < 0}
    queue = list(chains)
    for value in queue:
        for target in options:
            if target in chains:
                continue
            movable = (index for index, held in enumerate(dealt) if held == value and allowed(index, target))
            index = next(movable, None)
            if index is None:
                continue
            chains[target] = [*chains[value], (index, target)]
            if left[target] > 0:
                return chains[target]
            queue.append(target)
    return []

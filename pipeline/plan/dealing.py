"""Deal a factor's values to new slots: exact in total, and even within every group."""

from collections import Counter
from collections.abc import Callable, Container, Hashable, Mapping, Sequence
from random import Random
from typing import TypeVar

V = TypeVar("V", bound=Hashable)
Groups = Sequence[Hashable]
LAYOUTS = [(True, True), (False, False), (True, False), (False, True)]


def next_values(
    have: Counter[V], weights: Mapping[V, float], count: int, random: Random, first: Container[V] = ()
) -> Counter[V]:
    """The `count` values that bring the totals closest to their weights. Those in `first` win a tie."""
    order, new = sorted(random.sample(list(weights), len(weights)), key=lambda value: value not in first), Counter[V]()
    for _ in range(count):
        new[min(order, key=lambda value: (have[value] + new[value] + 0.5) / weights[value])] += 1
    return new


def next_layouts(have: Counter[tuple[bool, bool]], count: int, random: Random) -> Counter[tuple[bool, bool]]:
    """Like `next_values`, but each of the two yes-or-no factors must also stay within one of half."""
    order, new = random.sample(LAYOUTS, len(LAYOUTS)), Counter[tuple[bool, bool]]()
    lean = [sum(n if layout[i] else -n for layout, n in have.items()) for i in (0, 1)]

    def after(layout: tuple[bool, bool]) -> list[int]:
        return [lean[i] + (1 if layout[i] else -1) for i in (0, 1)]

    for _ in range(count):
        layout = min(order, key=lambda option: (sum(map(abs, after(option))), have[option] + new[option]))
        lean = after(layout)
        new[layout] += 1
    return new


def deal(
    values: Counter[V],
    weights: Mapping[V, float],
    placed: Counter[tuple[Hashable, V]],
    groups: Sequence[Groups],
    random: Random,
    allowed: Callable[[int, V], bool] = lambda index, value: True,
) -> list[V]:
    """Give each new slot the value that its groups have least of. `placed` counts (group, value) so far."""
    left, dealt = values.copy(), list[V]()
    options = list(weights)
    for index, own in enumerate(groups):
        random.shuffle(options)
        fitting = [value for value in options if allowed(index, value)]
        available = [value for value in fitting if left[value] > 0]
        value = min(available or fitting, key=lambda v: sum(placed[group, v] + 0.5 for group in own) / weights[v])
        left[value] -= 1
        placed.update((group, value) for group in own)
        dealt.append(value)
    # A slot that could take none of what was left took too many of something. Pass that on along a chain of swaps.
    while any(n < 0 for n in left.values()) and _pass_on(dealt, left, options, allowed):
        pass
    return dealt


def _pass_on(dealt: list[V], left: Counter[V], options: list[V], allowed: Callable[[int, V], bool]) -> bool:
    chains: dict[V, list[tuple[int, V]]] = {value: [] for value in options if left[value] < 0}
    queue = list(chains)
    for value in queue:
        for target in (option for option in options if option not in chains):
            index = next((i for i, held in enumerate(dealt) if held == value and allowed(i, target)), None)
            if index is None:
                continue
            chains[target] = [*chains[value], (index, target)]
            queue.append(target)
            if left[target] > 0:
                for i, new in chains[target]:
                    left[dealt[i]] += 1
                    left[new] -= 1
                    dealt[i] = new
                return True
    return False

"""Ask for a few more scenes where annotators tend to see another emotion."""

import math
from collections import Counter, defaultdict
from collections.abc import Container, Iterable, Sequence
from itertools import product

from chiaroscuro.taxonomy.records import Pair


def extra_pairs(
    lacking: Sequence[Pair], reviewed: Iterable[tuple[Pair, Pair]], max_share: float, allowed: Container[Pair]
) -> list[Pair]:
    """Pairs to add, so that the gold to be expected covers what is lacking. `reviewed` holds (asked, gold)."""
    became: dict[str, Counter[str]] = defaultdict(Counter)
    for asked, gold in reviewed:
        for asked_emotion, gold_emotion in zip(asked, gold, strict=True):
            became[asked_emotion][gold_emotion] += 1
    short: dict[str, float] = defaultdict(float, Counter(emotion for pair in lacking for emotion in pair))
    positives = sorted({positive for positive, _ in lacking})
    negatives = sorted({negative for _, negative in lacking})
    candidates = [pair for pair in product(positives, negatives) if pair in allowed]

    def expect(pair: Pair) -> None:
        """Count the gold that a scene of this pair is likely to get against what is short."""
        for emotion in pair:
            outcomes = became[emotion] or Counter([emotion])
            for gold_emotion, times in outcomes.items():
                short[gold_emotion] -= times / outcomes.total()

    for pair in lacking:
        expect(pair)
    extra: list[Pair] = []
    while len(extra) < math.ceil(max_share * len(lacking)) and max(short.values()) > 0.01:
        shortest = max(candidates, key=lambda pair: sum(short[emotion] for emotion in pair))
        extra.append(shortest)
        expect(shortest)
    return extra

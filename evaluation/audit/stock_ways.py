"""Find the ways that have taken over an emotion."""

from collections import defaultdict
from collections.abc import Sequence

from rapidfuzz import process

from chiaroscuro.evaluation.audit.cases import Case
from chiaroscuro.pipeline.support.similarity import SAME_WAY, way_gist, way_likeness
from chiaroscuro.taxonomy.records import Record

# A way has taken over if it is in this share of an emotion's scenes, and in at least this many.
STOCK_SHARE = 0.2
STOCK_SCENES = 5
# Every way is compared with every other, so only this many of an emotion's are read.
MOST_COMPARED = 600


class StockWay(Record):
    emotion: str
    way: str
    # Of the emotion's scenes that name a way, those that have this one in much the same words.
    share: float


def stock_ways(scenes: Sequence[Case]) -> list[StockWay]:
    """Return each emotion's commonest way if it has taken over, the largest share first."""
    by_emotion: dict[str, list[str]] = defaultdict(list)
    for case in scenes:
        for emotion, way in case.ways:
            by_emotion[emotion].append(way)

    stock = []
    for emotion, all_ways in by_emotion.items():
        ways = all_ways[:: 1 + len(all_ways) // MOST_COMPARED]
        gists = [way_gist(way) for way in ways]
        alike = (process.cdist(gists, gists, scorer=way_likeness) >= SAME_WAY).sum(axis=1)
        commonest = int(alike.argmax())
        share = alike[commonest] / len(ways)
        if alike[commonest] >= STOCK_SCENES and share >= STOCK_SHARE:
            stock.append(StockWay(emotion=emotion, way=ways[commonest], share=share))
    return sorted(stock, key=lambda stock_way: -stock_way.share)

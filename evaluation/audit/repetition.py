"""How varied the sentences are, and which of them are nearly the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Sequence
from itertools import pairwise
from statistics import mean

import numpy as np

from chiaroscuro.evaluation.audit.cases import Case
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.pipeline.support.similarity import alike, bands, gist
from chiaroscuro.taxonomy.records import Record

# Ratios of distinct words fall as a text grows, so they are taken on a sample of a fixed size.
SAMPLE = 1000
NEIGHBOURS = 4
_LINKS = ("while", "but", "yet", "whereas", "so", "leaving", "because", "though", "although", ";", ":")
_FRAME_PARTS = {*_LINKS, "when", "after", "as", "once", "before", "and", "then", ","}
_TOKEN = re.compile(r"\w+|[,;:]")


class Diversity(Record):
    mean_characters: float
    sampled: int
    distinct_words: float
    distinct_word_pairs: float
    # Shares of the rows.
    openings: dict[str, float]
    links: dict[str, float]
    frames: dict[str, float]


def diversity(cases: Sequence[Case]) -> Diversity:
    openings, links, frames = Counter[str](), Counter[str](), Counter[str]()
    for case in cases:
        tokens = _TOKEN.findall(case.sentence.lower())
        openings.update(tokens[:1])
        links.update(link for link in _LINKS if link in tokens)
        frame = " ".join(token if token in _FRAME_PARTS else "…" for token in tokens)
        frames[re.sub(r"…( …)+", "…", frame).replace(" ,", ",")] += 1
    sample = [re.findall(r"\w+", c.sentence.lower()) for c in rng("diversity").sample(cases, min(len(cases), SAMPLE))]
    words = [word for sentence in sample for word in sentence]
    pairs = [pair for sentence in sample for pair in pairwise(sentence)]

    def shares(counts: Counter[str]) -> dict[str, float]:
        return {name: count / len(cases) for name, count in counts.most_common(6)}

    return Diversity(
        mean_characters=mean(len(case.sentence) for case in cases),
        sampled=len(sample),
        distinct_words=len(set(words)) / max(len(words), 1),
        distinct_word_pairs=len(set(pairs)) / max(len(pairs), 1),
        openings=shares(openings),
        links=shares(links),
        frames=shares(frames),
    )


def duplicate_groups(cases: Sequence[Case]) -> list[list[str]]:
    """Groups of scene ids that near-duplicate sentences tie together."""
    if not cases:
        return []
    gists = [gist(case.sentence, case.roles) for case in cases]
    signatures = np.array([bands(text.split()) for text in gists], dtype=np.int64)
    parent: dict[str, str] = {}

    def root(id: str) -> str:
        while (above := parent.get(id, id)) != id:
            parent[id] = id = parent.get(above, above)
        return id

    for band in signatures.T:
        order = np.argsort(band, kind="stable")
        for distance in range(1, NEIGHBOURS + 1):
            same = band[order[:-distance]] == band[order[distance:]]
            for i, j in zip(order[:-distance][same].tolist(), order[distance:][same].tolist(), strict=True):
                a, b = root(cases[i].scene_id), root(cases[j].scene_id)
                if a != b and alike(gists[i], gists[j]):
                    parent[a], parent[b] = a, a
    groups = defaultdict(list)
    for id in sorted(parent):
        groups[root(id)].append(id)
    return list(groups.values())


def split_leaks(cases: Sequence[Case], duplicates: Sequence[Sequence[str]]) -> list[list[str]]:
    """Scenes, and groups of near-duplicates, that lie in more than one split."""
    splits: dict[str, set[str]] = defaultdict(set)
    for case in cases:
        if case.split:
            splits[case.scene_id].add(case.split)
    grouped = {id for group in duplicates for id in group}
    groups = [*map(list, duplicates), *([id] for id in splits if id not in grouped)]
    return [group for group in groups if len({split for id in group for split in splits.get(id, ())}) > 1]

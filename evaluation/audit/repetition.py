"""How varied the sentences are, and which of them are nearly the same."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import mean

import numpy as np
from numpy.typing import NDArray

from chiaroscuro.evaluation.audit.cases import Case
from chiaroscuro.pipeline.support.seeds import rng
from chiaroscuro.pipeline.support.similarity import alike, bands, gist
from chiaroscuro.taxonomy.records import Record

# Ratios of distinct words fall as a text grows, so they are taken on a sample of a fixed size.
SAMPLE = 1000
# Among the sentences that share a band, each is compared with only this many that follow it.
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
    openings = Counter[str]()
    links = Counter[str]()
    frames = Counter[str]()
    for case in cases:
        tokens = _TOKEN.findall(case.sentence.lower())
        openings.update(tokens[:1])
        links.update(link for link in _LINKS if link in tokens)
        frames[_frame(tokens)] += 1
    sampled_cases = rng("diversity").sample(cases, min(len(cases), SAMPLE))
    sample = [re.findall(r"\w+", case.sentence.lower()) for case in sampled_cases]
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


def _frame(tokens: Sequence[str]) -> str:
    """Reduce a sentence to its linking words, as in "when …, … while …"."""
    frame = " ".join(token if token in _FRAME_PARTS else "…" for token in tokens)
    return re.sub(r"…( …)+", "…", frame).replace(" ,", ",")


def duplicate_groups(cases: Sequence[Case]) -> list[list[str]]:
    """Return the groups of scene ids that near-duplicate sentences tie together."""
    if not cases:
        return []
    gists = [gist(case.sentence, case.roles) for case in cases]
    signatures = np.array([bands(text.split()) for text in gists], dtype=np.int64)
    # A union-find forest, which holds only the scenes that are in a group.
    parent: dict[str, str] = {}

    def root(id: str) -> str:
        while parent.get(id, id) != id:
            grandparent = parent[parent[id]]
            parent[id] = grandparent
            id = grandparent
        return id

    for first, second in _candidates(signatures):
        first_root = root(cases[first].scene_id)
        second_root = root(cases[second].scene_id)
        if first_root != second_root and alike(gists[first], gists[second]):
            parent[first_root] = first_root
            parent[second_root] = first_root
    groups = defaultdict(list)
    for id in sorted(parent):
        groups[root(id)].append(id)
    return list(groups.values())


def _candidates(signatures: NDArray[np.int64]) -> Iterator[tuple[int, int]]:
    """Yield the indices of pairs of sentences that share a MinHash band, and so may be near-duplicates."""
    for band in signatures.T:
        order = np.argsort(band, kind="stable")
        for distance in range(1, NEIGHBOURS + 1):
            earlier = order[:-distance]
            later = order[distance:]
            same = band[earlier] == band[later]
            yield from zip(earlier[same].tolist(), later[same].tolist(), strict=True)


def split_leaks(cases: Sequence[Case], duplicates: Sequence[Sequence[str]]) -> list[list[str]]:
    """Return the scenes, and the groups of near-duplicates, that lie in more than one split."""
    splits: dict[str, set[str]] = defaultdict(set)
    for case in cases:
        if case.split:
            splits[case.scene_id].add(case.split)
    grouped = {id for group in duplicates for id in group}
    groups = [list(group) for group in duplicates]
    groups += [[id] for id in splits if id not in grouped]
    leaks = []
    for group in groups:
        splits_of_group = {split for id in group for split in splits.get(id, ())}
        if len(splits_of_group) > 1:
            leaks.append(group)
    return leaks

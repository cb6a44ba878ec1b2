"""What a bag of words scores on a file of scenes, or on people's own accounts at several sizes.

python benchmarks/words.py data/example_scenes.jsonl
python benchmarks/words.py envent_authors.csv
"""

import csv
import random
import sys
from pathlib import Path
from statistics import fmean

import numpy as np

from chiaroscuro.evaluation.audit import words
from chiaroscuro.evaluation.audit.cases import case_of
from chiaroscuro.pipeline.files.flat import read_rows
from chiaroscuro.pipeline.project import packaged_rules

NEGATIVE_EMOTIONS = ("anger", "sadness", "fear", "disgust", "shame")
DRAWS = 10


def accuracy(sentences: list[str], labels: list[str], shuffle: int) -> float:
    guesses = words.cross_validated(words.tfidf(sentences), np.array(labels), shuffle)
    return 100 * float(np.mean(guesses.labels == labels))


def of_scenes(path: Path) -> None:
    """Each draw takes one version of each scene at random."""
    versions: dict[str, list] = {}
    for row in read_rows(path):
        versions.setdefault(row.scene_id, []).append(case_of(row, packaged_rules()))
    scores = []
    for draw in range(DRAWS):
        lot = random.Random(draw)
        scenes = [lot.choice(cases) for cases in versions.values()]
        sentences = [case.sentence for case in scenes]
        scores.append(fmean(accuracy(sentences, [case.pair[side] for case in scenes], draw) for side in (0, 1)))
    print(f"{len(versions)} scenes: {fmean(scores):.1f} ({min(scores):.1f} to {max(scores):.1f})")


def of_people(path: Path) -> None:
    """Each draw takes accounts at random. Shame stands in for embarrassment."""
    with path.open(encoding="utf-8", newline="") as file:
        accounts = [row for row in csv.DictReader(file) if row["emotion"] in NEGATIVE_EMOTIONS]
    for size in words.PEOPLE:
        scores = []
        for draw in range(DRAWS):
            drawn = random.Random(draw).sample(accounts, size)
            scores.append(accuracy([row["hidden_emo_text"] for row in drawn], [row["emotion"] for row in drawn], draw))
        print(f"{size} accounts: {fmean(scores):.1f}")


if __name__ == "__main__":
    given = Path(sys.argv[1])
    if given.suffix == ".csv":
        of_people(given)
    else:
        of_scenes(given)

"""The quotas, checked on flat rows with none of the product's own code."""

import re
from collections import Counter

POSITIVE = ["joy", "pride", "relief", "gratitude", "excitement"]
NEGATIVE = ["anger", "sadness", "fear", "disgust", "embarrassment"]
TYPES = [
    "zero_sum", "side_effect", "asymmetric_information", "unintended_consequence", "competing_preferences",
    "success_vs_failure",
]  # fmt: skip


def spread(values, names):
    counts = Counter(values)
    return max(counts[name] for name in names) - min(counts[name] for name in names)


def pair_of(row, column="generation_emotion"):
    return tuple(sorted((row[f"{column}_a"], row[f"{column}_b"]), key=lambda emotion: emotion not in POSITIVE))


def place(row, side):
    return re.search(rf"\b{row[f'agent_{side}_role']}\b", row["sentence"]).start()


def assert_balanced(rows, count, types=True):
    scenes = list({row["scene_id"]: row for row in rows}.values())
    assert (len(scenes), len(rows)) == (count, 2 * count)
    pairs = [pair_of(row) for row in scenes]
    assert spread([pair[0] for pair in pairs], POSITIVE) <= 1
    assert spread([pair[1] for pair in pairs], NEGATIVE) <= 1
    assert spread(pairs, [(p, n) for p in POSITIVE for n in NEGATIVE]) <= 1
    assert not types or spread([row["scenario_type"] for row in scenes], TYPES) <= 1
    a_positive = [row["generation_emotion_a"] in POSITIVE for row in scenes]
    a_first = [place(row, "a") < place(row, "b") for row in scenes]
    assert spread(a_positive, [True, False]) <= 1
    assert spread([a == b for a, b in zip(a_positive, a_first, strict=True)], [True, False]) <= 1
    assert len({row["source_id"] for row in scenes}) == count

"""The overlap probe finds a planted effect, and none where there is none."""

import pytest

from chiaroscuro.evaluation.probes import overlap

from encoders import word_vectors
from probing import EMOTIONS, planted_or_not


@planted_or_not
def test_overlap_statistics(planted):
    def signs(shared, prefix):
        return {emotion: [f"{emotion}{n}" if n < shared else f"{prefix}{n}" for n in range(10)] for emotion in EMOTIONS}

    listed = {"generator": signs(10, "")} | {
        f"model{shared}": signs(shared, f"m{shared}x") for shared in range(0, 10, 2)
    }
    accuracies = dict(zip(listed, [90, 30, 42, 49, 61, 70] if planted else [90, 50, 60, 40, 62, 49], strict=True))
    probed = overlap.analyse("generator", listed, accuracies, word_vectors)
    assert probed.parts["models"].figures["model4"] == pytest.approx(
        {"top_5": 80, "top_10": 40, "accuracy": accuracies["model4"]}
    )
    assert (probed.parts["correlation"].figures["p"] < 0.05) == ("may favour" in probed.finding) == planted
    sizes = overlap.sizes_of(
        list(listed), [f"model{n}={size}" for n, size in ((0, 1), (2, 3), (4, 6), (6, 19), (8, 48))]
    )
    assert "at equal size" in (finding := overlap.analyse("generator", listed, accuracies, word_vectors, sizes).finding)
    assert "may favour" not in finding
    assert overlap.sizes_of(["llama-3.1-8B-it", "qwen3:0.6b", "mixtral-8x7b", "gpt-5"], []) == {
        "llama-3.1-8B-it": 8,
        "qwen3:0.6b": 0.6,
    }

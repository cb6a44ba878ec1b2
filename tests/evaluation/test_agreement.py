"""How well annotators agree."""

import pytest

from balance import NEGATIVE, POSITIVE
from support import run, write_jsonl


def test_agreement_figures_match_known_values(space):
    def rows(*columns):
        return [
            {"sentence": "It rains."}
            | {
                f"annotator_{n}_{side}": names[label]
                for n, label in enumerate(labels, 1)
                for side, names in zip("AB", (POSITIVE, NEGATIVE), strict=True)
                if label is not None
            }
            for labels in zip(*columns, strict=True)
        ]

    two = rows([0] * 25 + [1] * 25, [0] * 20 + [1] * 5 + [0] * 10 + [1] * 15)
    result = run("review", "agreement", write_jsonl(space.folder / "two.jsonl", two), "--json").json
    figures = result["valences"]["positive"]
    assert (result["kappa_positive"], result["kappa_negative"], figures["raw"]) == pytest.approx((0.4, 0.4, 0.7))
    assert figures["kappa_interval"][0] < 0.4 < figures["kappa_interval"][1]
    assert result["confusions"]["joy/pride"] == 15
    # Krippendorff's worked example with four coders and missing values has a nominal α of 0.743.
    four = rows(
        [0, 1, 2, 2, 1, 0, 3, 0, 1, None, None, None],
        [0, 1, 2, 2, 1, 1, 3, 0, 1, 4, None, 2],
        [None, 2, 2, 2, 1, 2, 3, 1, 1, 4, 0, None],
        [0, 1, 2, 2, 1, 3, 3, 0, 1, 4, 0, None],
    )
    result = run("review", "agreement", write_jsonl(space.folder / "four.jsonl", four), "--json").json
    assert result["valences"]["positive"]["alpha"] == pytest.approx(0.743, abs=0.001)

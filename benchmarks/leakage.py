"""How many rows the leakage validator flags in sets with and without affect.

Usage: python benchmarks/leakage.py FOLDER, where FOLDER holds the three JSONL files named below.
Every third row was read while the lexicon was written. The others were not.
"""

import json
import sys
from pathlib import Path

from harness import COMMAND, measure


def leaks(report: str) -> bool:
    return any(violation["validator"] == "leakage" for violation in json.loads(report)["violations"])


for name in ("emotion_named", "emotion_embodied", "no_emotion"):
    for profile in ("paper", "strict"):
        file = Path(sys.argv[1]) / f"{name}.jsonl"
        reports = measure(COMMAND, "validate", file, "--profile", profile, "--json", codes=(0, 1)).output.splitlines()
        flagged = [leaks(report) for report in reports]
        unseen = [flag for number, flag in enumerate(flagged) if number % 3 != 0]
        print(f"{name}, {profile}: {sum(unseen) / len(unseen):.1%} of {len(unseen)} unseen rows", end="; ")
        print(f"{sum(flagged) / len(flagged):.1%} of all {len(flagged)}")

"""The speed of `validate` and `audit`, on synthetic scenes with two versions each."""

import json
import random
from pathlib import Path

from harness import COMMAND, Measured, measure, scratch
from simulated_replies import synthetic_rows


def write_scenes(path: Path, count: int) -> Path:
    random_source = random.Random(0)
    with path.open("w") as file:
        for number in range(count):
            file.writelines(json.dumps(row) + "\n" for row in synthetic_rows(number, random_source))
    return path


def validating(folder: Path, scenes: int) -> Measured:
    return measure(COMMAND, "validate", write_scenes(folder / "rows.jsonl", scenes), "--json", codes=(0, 1))


with scratch() as folder:
    few = validating(folder, 100)
    many = validating(folder, 10_100)
    print(f"validate: {20_000 / (many.seconds - few.seconds):,.0f} rows a second after {few.seconds:.1f} s of start-up")
    for count in (10_000, 100_000):
        rows = write_scenes(folder / "rows.jsonl", count)
        print(f"audit, {count:,} scenes:", measure(COMMAND, "audit", rows, "--json"))

"""How the time to write workbooks for two annotators grows with the scenes."""

import random

from harness import COMMAND, measure, scratch
from simulated_replies import synthetic_rows
from support import write_jsonl

with scratch() as folder:
    for count in (1_000, 10_000):
        rng = random.Random(0)
        project = folder / str(count)
        rows = write_jsonl(folder / "rows.jsonl", (synthetic_rows(number, rng)[0] for number in range(count)))
        measure(COMMAND, "import", rows, "-p", project)
        exporting = measure(COMMAND, "review", "export", "-p", project, "--format", "xlsx")
        print(f"XLSX sheets, {count:,} scenes:", exporting)
        print(f"find, {count:,} scenes:", measure(COMMAND, "find", "-p", project, "--text", "ladder", codes=(0, 2)))

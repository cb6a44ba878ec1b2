"""Stream zstd dumps in which a tenth of the lines are wanted, then choose posts from the larger."""

import json
import sys
import time
from collections import Counter
from pathlib import Path

from chiaroscuro.pipeline.plan.post_picker import PostPicker
from chiaroscuro.pipeline.plan.quotas import emotion_shares, lacking_pairs
from chiaroscuro.pipeline.project import Project

from harness import COMMAND, measure, scratch


def write_dump(path: Path, lines: int, window_log: int) -> None:
    from chiaroscuro.pipeline.files.streams import zstd

    from simulated_replies import synthetic_post

    unwanted = [synthetic_post(-number) for number in range(1, 500)]
    with zstd.ZstdFile(path, "w", options={zstd.CompressionParameter.window_log: window_log}) as file:
        for number in range(lines):
            is_wanted = number % 10 == 0
            post = synthetic_post(number) if is_wanted else unwanted[number % len(unwanted)]
            subreddit = "AmItheAsshole" if is_wanted else "other"
            extra = {"id": f"{number:x}", "subreddit": subreddit, "author": f"u{number}", "over_18": False}
            file.write(json.dumps(post | extra | {"created_utc": 1_600_000_000 + number}).encode() + b"\n")


if len(sys.argv) > 1:
    # In a process of its own, because a child's peak memory counts from its parent's.
    write_dump(Path(sys.argv[1]), *map(int, sys.argv[2:]))
    sys.exit()

with scratch() as folder:
    seconds = []
    # 27 is what `zstd --long` uses, and 31 is what Pushshift does.
    for lines, window_log in ((100_000, 27), (1_000_000, 27), (1_000_000, 31)):
        dump = folder / "dump.zst"
        project = folder / f"{lines}-{window_log}"
        measure(sys.executable, __file__, dump, lines, window_log)
        run = measure(COMMAND, "ingest", dump, "-p", project, "--subreddit", "AmItheAsshole", "--json")
        seconds.append(run.seconds)
        print(f"{lines:,} lines, window {window_log}, {json.loads(run.output)['kept']:,} kept: {run}")
    print(f"Ten times the lines took {seconds[1] / seconds[0]:.1f} times as long.")
    opened = Project.open(project)
    started = time.monotonic()
    picker = PostPicker(opened.store, opened.taxonomy, 0)
    pairs = lacking_pairs(Counter(), emotion_shares(opened.taxonomy, opened.config.weights), 1000, 0)
    print(f"Chose {len({picker.take(pair) for pair in pairs}):,} posts in {time.monotonic() - started:.1f} s.")

"""Builds against the simulated endpoint.

Usage: python benchmarks/building.py [overhead] [utilisation] [scale] [faults]
"""

import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import time
from pathlib import Path

from balance import assert_balanced
from harness import COMMAND, endpoint, measure, scratch, stats
from simulated_replies import synthetic_post


def ingested(folder: Path, posts: int) -> Path:
    project = folder / f"project-{len(list(folder.iterdir()))}"
    source = project.with_suffix(".jsonl")
    source.write_text("".join(json.dumps(synthetic_post(number)) + "\n" for number in range(posts)))
    measure(COMMAND, "ingest", source, "-p", project)
    return project


def build(project: Path, url: str, scenes: int, *flags: object) -> list[str]:
    command = [COMMAND, "build", "-p", project, "--scenes", scenes, "--model", "simulated", "--base-url", url]
    return [str(part) for part in (*command, "--concurrency", 64, "--json", *flags)]


def check_quotas(project: Path, scenes: int) -> None:
    assert_balanced([json.loads(line) for line in (project / "exports/scenes.jsonl").read_text().splitlines()], scenes)


def overhead(folder: Path) -> None:
    """500 scenes, three calls each, 200 ms replies, 64 at once. The median of five runs."""
    os.environ |= {"PREFECT_HOME": str(folder / "prefect"), "CHIAROSCURO_CACHE": str(folder / "cache")}
    with endpoint("--latency-ms", 200) as url:
        print("through Prefect, the first time on a machine:", measure(*build(ingested(folder, 600), url, 500)))
        runs = [
            (
                measure(sys.executable, Path(__file__).with_name("bare_client.py"), url, 500, 64),
                measure(*build(ingested(folder, 600), url, 500, "--direct")),
                measure(*build(ingested(folder, 600), url, 500)),
            )
            for _ in range(5)
        ]
    bare, direct, default = map(statistics.median_low, zip(*runs, strict=True))
    print(f"bare client: {bare}\nbuild --direct: {direct}, {direct.seconds / bare.seconds:.2f} times the bare client")
    print(f"build through Prefect: {default}, {default.seconds / direct.seconds:.2f} times --direct")


def utilisation(folder: Path) -> None:
    with endpoint("--latency-ms", 1000, "--lognormal") as url:
        measure(*build(ingested(folder, 700), url, 600, "--direct"))
        spans = sorted(stats(url)["spans"])
    # The last 64 slots have three calls each, and nothing is left to start behind them.
    first, last = spans[0][0], spans[-64 * 3][0]
    busy = sum(min(end, last) - start for start, end in spans if start < last)
    print(f"log-normal replies: {busy / (64 * (last - first)):.1%} of the concurrency in use until the last slots")


def scale(folder: Path) -> None:
    runs = []
    for scenes in (2_000, 20_000):
        with endpoint() as url:
            runs.append(measure(*build(project := ingested(folder, scenes * 11 // 10), url, scenes, "--direct")))
        print(f"{scenes:,} scenes: {runs[-1]}; status: {measure(COMMAND, 'status', '-p', project).seconds:.2f} s")
    small, large = runs
    print(
        f"{large.seconds / small.seconds:.1f} times the time, {large.megabytes / small.megabytes:.2f} times the memory"
    )
    check_quotas(project, 20_000)


def faults(folder: Path) -> None:
    moments, project = random.Random(0), ingested(folder, 3300)
    with endpoint("--latency-ms", 200, "--invalid-rate", 0.2) as url:
        stored, again = list[int](), set[int]()
        for kill in range(21):
            seen = len(stats(url)["seeds"])
            with subprocess.Popen(
                build(project, url, 3000, "--direct"), stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL
            ) as process:
                if kill < 20:
                    # Every fifth kill falls in the start-up, and the others among the calls.
                    while kill % 5 and len(stats(url)["seeds"]) == seen:
                        time.sleep(0.2)
                    time.sleep(moments.uniform(0, 2))
                    assert process.poll() is None
                    process.kill()
            time.sleep(0.3)
            again |= set(stored).intersection(stats(url)["seeds"][seen:])
            keys = sqlite3.connect(project / "store.sqlite").execute("SELECT key FROM calls")
            stored = [int(key[:7], 16) for (key,) in keys]
        # A request is known by its seed, and now and then two different requests share one.
        bought_again = sum(stored.count(seed) == 1 for seed in again)
        repeated = stats(url)["answered"] - stats(url)["distinct"]
    check_quotas(project, 3000)
    print(f"20 kills: quotas exact, {bought_again} stored replies bought again, {repeated} calls in flight repeated")
    with endpoint("--latency-ms", 200, "--fault-rate", 0.2) as url:
        run = measure(*build(project := ingested(folder, 800), url, 500, "--direct"))
        twice = stats(url)["answered"] - stats(url)["distinct"]
    check_quotas(project, 500)
    discards = json.loads(run.output)["discards"]
    print(f"20% mixed faults: quotas exact, {twice} replies bought twice, {discards} discards, {run}")


for part in (overhead, utilisation, scale, faults):
    if part.__name__ in sys.argv or len(sys.argv) == 1:
        with scratch() as scratch_folder:
            part(scratch_folder)

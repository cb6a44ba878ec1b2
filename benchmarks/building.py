"""Builds against the simulated endpoint.

Usage: python benchmarks/building.py [overhead] [larger_overhead] [utilisation] [scale] [faults]
"""

import json
import os
import random
import sqlite3
import statistics
import subprocess
import sys
import time
from contextlib import closing
from pathlib import Path

from balance import assert_balanced
from harness import COMMAND, endpoint, measure, scratch, stats
from simulated_replies import synthetic_post

KILLS = 20


def ingested(folder: Path, posts: int) -> Path:
    """Return a new project that holds this many posts."""
    project = folder / f"project-{len(list(folder.iterdir()))}"
    source = project.with_suffix(".jsonl")
    source.write_text("".join(json.dumps(synthetic_post(number)) + "\n" for number in range(posts)))
    measure(COMMAND, "ingest", source, "-p", project)
    return project


def build(project: Path, url: str, scenes: int, *flags: object) -> list[str]:
    """Return the command line of a build."""
    command = [COMMAND, "build", "-p", project, "--scenes", scenes, "--model", "simulated", "--base-url", url]
    return [str(part) for part in (*command, "--concurrency", 64, "--json", *flags)]


def check_quotas(project: Path, scenes: int) -> None:
    lines = (project / "exports/scenes.jsonl").read_text().splitlines()
    assert_balanced([json.loads(line) for line in lines], scenes)


def overhead(folder: Path) -> None:
    """Time 500 scenes of three calls each, with 200 ms replies and 64 at once. Print the median of five runs."""
    os.environ |= {"PREFECT_HOME": str(folder / "prefect"), "CHIAROSCURO_CACHE": str(folder / "cache")}
    with endpoint("--latency-ms", 200) as url:
        print("through Prefect, the first time on a machine:", measure(*build(ingested(folder, 600), url, 500)))
        bare_runs = []
        direct_runs = []
        default_runs = []
        # In turns, so that a busy spell of the machine falls on all three alike.
        for _ in range(5):
            bare_runs.append(measure(sys.executable, Path(__file__).with_name("bare_client.py"), url, 500, 64))
            direct_runs.append(measure(*build(ingested(folder, 600), url, 500, "--direct")))
            default_runs.append(measure(*build(ingested(folder, 600), url, 500)))
    bare = statistics.median_low(bare_runs)
    direct = statistics.median_low(direct_runs)
    default = statistics.median_low(default_runs)
    print(f"bare client: {bare}\nbuild --direct: {direct}, {direct.seconds / bare.seconds:.2f} times the bare client")
    print(f"build through Prefect: {default}, {default.seconds / direct.seconds:.2f} times --direct")


def larger_overhead(folder: Path) -> None:
    """The same for 2,000 scenes, where Prefect's start counts for less. Print the median of three runs."""
    os.environ |= {"PREFECT_HOME": str(folder / "prefect"), "CHIAROSCURO_CACHE": str(folder / "cache")}
    direct_runs = []
    default_runs = []
    with endpoint("--latency-ms", 200) as url:
        for _ in range(3):
            direct_runs.append(measure(*build(ingested(folder, 2200), url, 2000, "--direct")))
            default_runs.append(measure(*build(ingested(folder, 2200), url, 2000)))
    direct = statistics.median_low(direct_runs)
    default = statistics.median_low(default_runs)
    print(f"2,000 scenes, --direct: {direct}")
    print(f"2,000 scenes through Prefect: {default}, {default.seconds / direct.seconds:.2f} times --direct")


def utilisation(folder: Path) -> None:
    with endpoint("--latency-ms", 1000, "--lognormal") as url:
        measure(*build(ingested(folder, 700), url, 600, "--direct"))
        spans = sorted(stats(url)["spans"])
    # The last 64 slots have three calls each, and nothing is left to start behind them.
    first, _ = spans[0]
    last, _ = spans[-64 * 3]
    busy = sum(min(end, last) - start for start, end in spans if start < last)
    print(f"log-normal replies: {busy / (64 * (last - first)):.1%} of the concurrency in use until the last slots")


def scale(folder: Path) -> None:
    runs = []
    for scenes in (2_000, 20_000):
        with endpoint() as url:
            project = ingested(folder, scenes * 11 // 10)
            runs.append(measure(*build(project, url, scenes, "--direct")))
        print(f"{scenes:,} scenes: {runs[-1]}; status: {measure(COMMAND, 'status', '-p', project).seconds:.2f} s")
    small, large = runs
    print(
        f"{large.seconds / small.seconds:.1f} times the time, {large.megabytes / small.megabytes:.2f} times the memory"
    )
    check_quotas(project, 20_000)


def seeds_asked(url: str) -> list[int]:
    """Return the seed of each request so far. A request is known by its seed."""
    return stats(url)["seeds"]


def seeds_stored(project: Path) -> list[int]:
    with closing(sqlite3.connect(project / "store.sqlite")) as store:
        return [int(key[:7], 16) for (key,) in store.execute("SELECT key FROM calls")]


def kill_soon(process: subprocess.Popen, url: str, asked_before: int, delay: float, among_calls: bool) -> None:
    if among_calls:
        while len(seeds_asked(url)) == asked_before:
            time.sleep(0.2)
    time.sleep(delay)
    assert process.poll() is None
    process.kill()


def kills(folder: Path) -> None:
    moments = random.Random(0)
    project = ingested(folder, 3300)
    stored: list[int] = []
    asked_again: set[int] = set()
    with endpoint("--latency-ms", 200, "--invalid-rate", 0.2) as url:
        command = build(project, url, 3000, "--direct")
        for number in range(KILLS + 1):
            asked_before = len(seeds_asked(url))
            with subprocess.Popen(command, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL) as process:
                if number < KILLS:
                    # Every fifth kill falls in the start-up, and the others among the calls.
                    kill_soon(process, url, asked_before, moments.uniform(0, 2), among_calls=number % 5 != 0)
            time.sleep(0.3)
            asked_again |= set(stored).intersection(seeds_asked(url)[asked_before:])
            stored = seeds_stored(project)
        # Now and then two different requests share a seed.
        bought_again = sum(1 for seed in asked_again if stored.count(seed) == 1)
        repeated = stats(url)["answered"] - stats(url)["distinct"]
    check_quotas(project, 3000)
    print(
        f"{KILLS} kills: quotas exact, {bought_again} stored replies bought again, {repeated} calls in flight repeated"
    )


def mixed_faults(folder: Path) -> None:
    project = ingested(folder, 800)
    with endpoint("--latency-ms", 200, "--fault-rate", 0.2) as url:
        run = measure(*build(project, url, 500, "--direct"))
        twice = stats(url)["answered"] - stats(url)["distinct"]
    check_quotas(project, 500)
    discards = json.loads(run.output)["discards"]
    print(f"20% mixed faults: quotas exact, {twice} replies bought twice, {discards} discards, {run}")


def faults(folder: Path) -> None:
    kills(folder)
    mixed_faults(folder)


for part in (overhead, larger_overhead, utilisation, scale, faults):
    if part.__name__ in sys.argv or len(sys.argv) == 1:
        with scratch() as scratch_folder:
            part(scratch_folder)

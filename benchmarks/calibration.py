"""How often each interval holds the truth, and each test raises a false alarm or finds a planted effect."""

import sys

from threadpoolctl import threadpool_limits

from simulations import INTERVALS, TESTS, rate

RUNS = int(sys.argv[1]) if sys.argv[1:] else 400
threadpool_limits(1)
for name, cases in INTERVALS.items():
    coverages = [rate(case, RUNS) for case in cases]
    print(f"| {name} | {min(coverages):.1%} | {max(coverages):.1%} |", flush=True)
for name, cases in TESTS.items():
    alarms = max(rate(case, RUNS, False) for case in cases)
    print(f"| {name} | {alarms:.1%} | {rate(cases[-1], RUNS // 5, True):.0%} |", flush=True)

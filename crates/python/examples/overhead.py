"""Times built-in measurements as calls and as commands, by turns. Keep the machine otherwise idle.

python overhead.py target/release/bloomlab
"""

import statistics
import subprocess
import sys
import time
from typing import Any

import bloomlab

ROUNDS = 9
CASES: list[dict[str, Any]] = [
    {"backend": "standard", "keys": "random-u64", "n": "1k", "fpr": "1%"},
    {"backend": "guava,cuckoo", "keys": "url", "n": "100k", "fpr": "1%"},
    {"backend": "simd-blocked", "keys": "random-u64", "n": "10M", "fpr": "0.01%"},
]

for options in CASES:
    command = [sys.argv[1], "measure", "--format=json", *(f"--{k}={v}" for k, v in options.items())]
    commands, calls = [], []
    for _ in range(ROUNDS):
        start = time.perf_counter()
        subprocess.run(command, check=True, capture_output=True)
        middle = time.perf_counter()
        bloomlab.measure(**options)
        commands.append(middle - start)
        calls.append(time.perf_counter() - middle)
    by_command, by_call = statistics.median(commands), statistics.median(calls)
    print(f"{options}: {by_command:.3f} s, {by_call:.3f} s, ratio {by_call / by_command:.2f}")

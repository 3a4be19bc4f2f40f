"""Our time against a bare loop's, taken in turns so that both meet the same machine."""

import os
import subprocess
import time
from pathlib import Path
from statistics import median

from bench.goal import Goal
from support.project import records, tscbench
from tscbench.targets import native

CPU = max(os.sched_getaffinity(0))
TURNS = 9


def _seconds(*arguments):
    start = time.monotonic()
    tscbench(*arguments, "--target", "user")
    return time.monotonic() - start


def _engine_seconds(line):
    command = [native.collector(), "--target", "user", "run", f"{line} cpu={CPU}"]
    return records(subprocess.check_output(command, text=True), "run_end")[0]["seconds"]


def measure(folder):
    program, source = folder / "bare_loop", Path(__file__).with_name("bare_loop.c")
    subprocess.run(["cc", "-O2", "-Wall", "-Wextra", "-Werror", "-o", program, source], check=True)

    def bare(windows):
        return float(subprocess.check_output([program, str(windows), str(CPU)]))

    window = [
        _engine_seconds("empty plain=1 ensembles=40 samples=100000") / bare(4_000_000)
        for _ in range(TURNS)
    ]
    half_before = bare(50_000_000)
    whole = _seconds("run", "empty", "--ensembles", 1000, "--samples", 100_000)
    return [
        Goal("a window, histogram included / the bare loop", median(window), 1.3),
        Goal(
            "run empty, 1,000 x 100,000 / the bare loop",
            whole / (half_before + bare(50_000_000)),
            3,
        ),
        Goal("calibrate, slowest of 5, seconds", max(_seconds("calibrate") for _ in range(5)), 3),
    ]

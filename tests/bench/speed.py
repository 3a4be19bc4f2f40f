"""Our time against a bare loop's and the paper's, taken in turns."""

import subprocess
from statistics import median

from bench.goal import Goal
from bench.machine import CPU, HERE, IN_A_GUEST, run, timed
from bench.peers import PAPER_SAMPLES, Peers
from support.project import records, tscbench_json
from tscbench.targets import native

TURNS = 21
WINDOWS = 2_000_000
PAPER_SIZE = ("--ensembles", 1000, "--samples", 100_000)


def _engine_seconds():
    line = f"empty plain=1 ensembles={WINDOWS // 100_000} samples=100000 cpu={CPU}"
    command = [native.collector(), "--target", "user", "run", line]
    return records(subprocess.check_output(command, text=True), "run_end")[0]["seconds"]


def _calibrate(*options):
    return timed(tscbench_json, "calibrate", *options, *HERE)


def measure(folder):
    peers = Peers(folder)
    window = [_engine_seconds() / peers.bare_seconds("empty", WINDOWS) for _ in range(TURNS)]
    half_before = peers.bare_seconds("empty", PAPER_SAMPLES // 2)
    _, whole = timed(run, "empty", *PAPER_SIZE)
    bare = half_before + peers.bare_seconds("empty", PAPER_SAMPLES // 2)
    calibrations = [_calibrate() for _ in range(5)]
    full, ours = _calibrate("--method", calibrations[-1][0]["recommended"], *PAPER_SIZE)
    assert full["methods"][0]["total_samples"] == PAPER_SAMPLES
    _, theirs = peers.paper("empty")
    return [
        Goal("a window, histogram included / the bare loop", median(window), 1.1),
        Goal("run empty, 1,000 x 100,000 / the bare loop", whole / bare, 3),
        Goal("calibrate, slowest of 5, seconds", max(seconds for _, seconds in calibrations), 3),
        Goal(f"calibrate, 1,000 x 100,000 with {full['recommended']}, seconds", ours),
        # On bare metal CPUID is cheap.
        Goal("the paper's method / that", theirs / ours, least=50 if IN_A_GUEST else None),
    ]

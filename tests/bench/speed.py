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


def _collect(windows, method="lfence"):
    """The seconds by the collector's own account, and for its whole process."""
    line = f"empty plain=1 ensembles={windows // 100_000} samples=100000 cpu={CPU} method={method}"
    command = [native.collector(), "--target", "user", "run", line]
    output, seconds = timed(subprocess.check_output, command)
    return records(output.decode(), "run_end")[0]["seconds"], seconds


def _calibrate(*options):
    return timed(tscbench_json, "calibrate", *options, *HERE)


def measure(folder):
    peers = Peers(folder)
    window = [_collect(WINDOWS)[0] / peers.bare_seconds("empty", WINDOWS) for _ in range(TURNS)]
    half_before = peers.bare_seconds("empty", PAPER_SAMPLES // 2)
    _, whole = timed(run, "empty", *PAPER_SIZE)
    bare = half_before + peers.bare_seconds("empty", PAPER_SAMPLES // 2)
    calibrations = [_calibrate() for _ in range(5)]
    method = calibrations[-1][0]["recommended"]
    _, calibration = _calibrate("--method", method, *PAPER_SIZE)
    _, ours = _collect(PAPER_SAMPLES, method)
    _, theirs = peers.paper("empty")
    return [
        Goal("a window, histogram included / the bare loop", median(window), 1.1),
        Goal("run empty, 1,000 x 100,000 / the bare loop", whole / bare, 3),
        Goal("calibrate, slowest of 5, seconds", max(seconds for _, seconds in calibrations), 3),
        Goal(f"the paper's 10^8 samples, collected with {method}, seconds", ours),
        # On bare metal CPUID is cheap.
        Goal(
            "the paper's method, extrapolated from a hundredth / that",
            theirs / ours,
            least=50 if IN_A_GUEST else None,
        ),
        Goal("the paper's method / the bare loop, which is the limit", theirs / bare),
        Goal("the paper's method / all of calibrate at that size", theirs / calibration),
    ]

"""`show` and `report` on a run of the paper's size, and on ten times that."""

import os
import subprocess
import time

from bench.goal import Goal
from support.project import TSCBENCH
from tscbench.targets import native

PAPER = "stores param=10 samples=100000 ensembles="
SECONDS, MIB = 10, 500


def _collect(path, line):
    with path.open("wb") as file:
        subprocess.run(
            [native.collector(), "--target", "user", "run", line], stdout=file, check=True
        )
    return path


def _cost(*arguments):
    """Seconds, and peak MiB."""
    start = time.monotonic()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.DEVNULL}
    with subprocess.Popen([TSCBENCH, *arguments], **quiet) as process:
        _, status, usage = os.wait4(process.pid, 0)
    assert status == 0
    return time.monotonic() - start, usage.ru_maxrss / 1024


def measure(folder):
    paper, raw, tenfold = (
        _collect(folder / name, PAPER + rest)
        for name, rest in (("paper", "1000"), ("raw", "1000 raw=1"), ("tenfold", "10000"))
    )
    growth = tenfold.stat().st_size / paper.stat().st_size
    goals = []
    for command, *options in (["show"], ["report", "-o", folder / "report.html"]):
        usual, of_raw, large = (_cost(command, path, *options) for path in (paper, raw, tenfold))
        for place, (unit, most) in enumerate((("s", SECONDS), ("MiB", MIB))):
            goals += [
                Goal(f"{command}, 1,000 x 100,000, {unit}", usual[place], most),
                Goal(f"{command}, the same with --raw, {unit}", of_raw[place], most),
                Goal(
                    f"{command}, growth of {unit} at ten times",
                    large[place] / usual[place],
                    round(growth, 1),
                ),
            ]
    return goals

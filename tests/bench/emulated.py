"""The vm target's time, and the module's own instructions."""

import shutil

from bench.goal import Goal
from bench.machine import timed
from support import pace
from support.project import ROOT, tscbench
from support.shell import booted
from tscbench.targets import build, kernels
from tscbench.targets.qemu import Hardware


def measure(folder):
    kernel = kernels.find(None)
    build.module(kernel)
    source = shutil.copy(ROOT / "kmod/examples/example.c", folder)
    first, second = (timed(tscbench, "run", source, "--target", "vm")[1] for _ in range(2))
    with booted(kernel, Hardware(), ["driver"]) as shell:
        outside = pace.instructions_outside_a_window(shell)
    return [
        Goal("run FILE.c --target vm, with the file to build, seconds", first),
        Goal("the same a second time, seconds", second, 8),
        Goal("the module's instructions for a sample, outside the window", outside, pace.MOST),
    ]

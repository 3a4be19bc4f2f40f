"""The CPU that every timer gets, and the load on the others."""

import os
import subprocess
import sys
import time
from contextlib import ExitStack, contextmanager

from support.project import tscbench_json

*OTHERS, CPU = sorted(os.sched_getaffinity(0))
LOADS = ("idle", "loaded")
HERE = ("--target", "user", "--cpu", CPU)
# Branches, arithmetic, and copies that do not fit the core's own caches.
_BUSY = "data = bytearray(8 << 20)\nwhile True: sum(range(50_000)); bytes(data)"


@contextmanager
def under(load):
    with ExitStack() as stack:
        for cpu in OTHERS if load == "loaded" else ():
            command = ["taskset", "-c", str(cpu), sys.executable, "-c", _BUSY]
            stack.callback(stack.enter_context(subprocess.Popen(command)).kill)
        yield


def timed(function, *arguments):
    start = time.monotonic()
    return function(*arguments), time.monotonic() - start


def run(*arguments):
    return tscbench_json("run", *arguments, *HERE)

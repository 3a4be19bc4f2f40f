"""The other timers, built from this folder and pinned to the CPU that we measure on."""

import json
import subprocess
from pathlib import Path

from bench.machine import CPU, timed

SOURCES = Path(__file__).parent
# As in work.h: the param, and the cycles where they are known.
WORK = {
    "chain_add_16": (0, 16),
    "chain_crc32_30": (0, 90),
    "stores": (100, None),
    "mem_copy": (4096, None),
    "sys_getpid": (0, None),
}
PAPER_SAMPLES = 10**8
PAPER_SHARE = 0.01


class Peers:
    def __init__(self, folder):
        self._loops, self._gbench = folder / "loops", folder / "gbench"
        flags = ["-O2", "-Wall", "-Wextra", "-Werror", "-o"]
        subprocess.run(["cc", *flags, self._loops, SOURCES / "loops.c"], check=True)
        subprocess.run(
            ["c++", *flags, self._gbench, SOURCES / "gbench.cc", "-lbenchmark"], check=True
        )

    def _pinned(self, *command):
        return subprocess.check_output(
            ["taskset", "-c", str(CPU), *map(str, command)], stderr=subprocess.DEVNULL
        )

    def bare_seconds(self, work, windows):
        return float(self._pinned(self._loops, "bare", work, windows))

    def paper(self, work):
        """The least ticks in a share of its run, and the seconds for the whole."""
        seconds, ticks = self._pinned(
            self._loops, "paper", work, round(PAPER_SAMPLES * PAPER_SHARE)
        ).split()
        return int(ticks), float(seconds) / PAPER_SHARE

    def google(self, work):
        """Nanoseconds for an iteration, and seconds for the command, with its defaults."""
        output, seconds = timed(
            self._pinned, self._gbench, f"--benchmark_filter=^{work}$", "--benchmark_format=json"
        )
        (result,) = json.loads(output)["benchmarks"]
        return result["cpu_time"], seconds

"""Memory for a run of the paper's size, for which the paper needs 800 MB."""

import re
import subprocess
from pathlib import Path

from bench.goal import Goal
from support.shell import DEBUGFS, booted
from tscbench.targets import kernels, native
from tscbench.targets.qemu import Hardware

LINE = "empty ensembles=1000 samples=100000"
# In KiB. MemFree leaves out the free pages that each CPU keeps at hand.
FREE = "awk '/MemFree/ {k+=$2} / count:/ {k+=4*$2} END {print k}' /proc/meminfo /proc/zoneinfo"


def _peak_mib(process):
    return int(re.search(r"VmHWM:\s*(\d+)", Path("/proc", process, "status").read_text())[1]) / 1024


def _collector():
    """The parent and a set's process together, read while the run goes on."""
    command = [native.collector(), "--target", "user", "run", LINE]
    peak = 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout:
            if (
                b'"role":"canary"' in line
                and int(re.search(rb'"round":(\d+)', line)[1]) % 125 == 60
            ):
                children = subprocess.check_output(["pgrep", "-P", str(process.pid)], text=True)
                peak = max(peak, sum(map(_peak_mib, [str(process.pid), *children.split()])))
    assert process.returncode == 0
    return peak


def _module():
    """All that the guest loses from before insmod, through netlink, collector included."""
    with booted(kernels.find(None), Hardware(icount=False, cpus=2), load=False) as shell:
        before = int(shell(FREE))
        shell("insmod /tscbench.ko irq_budget_ms=1000")
        shell(f"{{ /tscbench-collect run '{LINE}' > /dev/null; touch /tmp/done; }} &")
        watched = shell(f"until [ -e /tmp/done ]; do {FREE}; sleep 0.5; done; {FREE}", 1800)
        assert "total_samples: 100000000\n" in shell(f"cat {DEBUGFS}/last/summary")
    return (before - min(map(int, watched.split()))) / 1024


def measure(folder):
    return [
        Goal("1,000 x 100,000 in the user-mode collector, MiB", _collector(), 32),
        Goal("the same in the module and its collector (emulated), MiB", _module(), 32),
    ]

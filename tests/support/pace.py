"""What the module spends between two windows, under icount and with tests/snippets/driver.c."""

MOST = 60
_PARAMETERS = "/sys/module/tscbench_driver/parameters"


def instructions_outside_a_window(shell):
    """For each sample: the loop, the IRQ handling, the histogram and the timer's interrupts."""
    shell.read("calibration")
    window = int(shell.run("stopwatch plain=1 ensembles=2 samples=100000")["min_ticks"])
    elapsed, calls = map(int, shell(f"cd {_PARAMETERS}; cat elapsed laps; cd /").split())
    return elapsed / calls - window

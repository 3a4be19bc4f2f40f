"""What the module spends between two windows, under icount and with tests/snippets/driver.c."""

MOST = 60
_PARAMETERS = "/sys/module/tscbench_driver/parameters"


def _measure(shell):
    window = int(shell.run("stopwatch plain=1 ensembles=2 samples=100000")["min_ticks"])
    elapsed, laps = map(int, shell(f"cat {_PARAMETERS}/elapsed {_PARAMETERS}/laps").split())
    return elapsed / laps - window


def instructions_outside_a_window(shell):
    """Returns the cost per sample of the loop, IRQ handling, histogram and timer interrupts."""
    # The kernel's own threads share the CPU, most of all just after booting.
    shell("sleep 5")
    return min(_measure(shell), _measure(shell))

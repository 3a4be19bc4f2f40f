"""Plain tables and numbers, the same in a terminal, a pipe and a commit message."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

from tscbench.model.interval import Interval
from tscbench.model.records import Machine
from tscbench.targets.target import named

if TYPE_CHECKING:
    from tscbench.analysis.estimate.paoloni import Totals

UNAVAILABLE = "n/a"
PARTIAL = "partial: the measurement was cut short"
TOTALS_HEADINGS = ["spurious", "total var", "max dev", "var of var", "var of min"]


def printable(text: str) -> str:
    """Replaces control characters, so that a file or a snippet cannot send terminal escapes."""
    return "".join(c if c.isprintable() or c in "\n\t" else "?" for c in text)


def number(value: float | None, decimals: int = 0) -> str:
    return UNAVAILABLE if value is None else f"{value:z.{decimals}f}"


def significant(value: float | None) -> str:
    if value is None:
        return UNAVAILABLE
    return f"{value:z.4g}" if abs(value) < 1000 else f"{value:.0f}"


def bounds_of(interval: Interval, decimals: int) -> str:
    if interval.low == interval.high:
        return ""
    return f"[{number(interval.low, decimals)}, {number(interval.high, decimals)}]"


def one_line(text: str) -> str:
    return printable(" ".join(text.split()))


def totals_cells(totals: "Totals | None") -> list[str]:
    if totals is None:
        return [UNAVAILABLE] * len(TOTALS_HEADINGS)
    return [str(value) if value < 10**8 else f"{value:.1e}" for value in vars(totals).values()]


def table(rows: Sequence[Sequence[str]], left: Sequence[int] = (0,)) -> list[str]:
    """Columns are aligned right, but for those in `left`. Rows may be short."""
    widths = [max(len(row[i]) for row in rows if i < len(row)) for i in range(len(rows[0]))]
    return [
        "  ".join(
            cell.ljust(widths[i]) if i in left else cell.rjust(widths[i])
            for i, cell in enumerate(row)
        ).rstrip()
        for row in rows
    ]


def target_line(target: str, machine: Machine) -> str:
    return f"target: {target}, {named(target).place}" + " (emulated)" * machine.emulated


def heading(target: str, machine: Machine, partial: bool) -> list[str]:
    lines = [target_line(target, machine), f"machine: {machine.model}, Linux {machine.kernel}"]
    return lines + [PARTIAL] * partial

"""Measurements that other tools printed, as they were read."""

from array import array
from dataclasses import dataclass, field
from typing import NamedTuple

from tscbench.model.unit import Unit

# The label of each total in the log, as Paoloni's paper words it.
TOTALS = {
    "spurious_minimums": "total number of spurious min values",
    "total_variance": "total variance",
    "absolute_max_deviation": "absolute max deviation",
    "variance_of_variances": "variance of variances",
    "variance_of_minimums": "variance of minimum values",
}


class Row(NamedTuple):
    """One ensemble of Paoloni's log."""

    number: int
    variance: int
    max_deviation: int
    minimum: int


@dataclass
class PaoloniRun:
    rows: list[Row] = field(default_factory=list)
    # The totals that the log printed, under the keys of TOTALS.
    totals: dict[str, int] = field(default_factory=dict)


@dataclass(frozen=True)
class Loop:
    """One line of time_bench."""

    name: str
    step: int
    ticks: float
    ns: float
    # This is None for time_bench's short form of line, which also rounds the ticks down.
    calls: int | None


@dataclass(frozen=True)
class Column:
    name: str
    unit: Unit
    values: "array[float]"


@dataclass
class Log:
    runs: list[PaoloniRun] = field(default_factory=list)
    loops: list[Loop] = field(default_factory=list)
    # There are several columns only if it is not evident which one holds the samples.
    columns: list[Column] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

"""What `tscbench.load()` gives. Names here are only ever added to."""

from collections.abc import Iterator
from dataclasses import dataclass, field
from os import PathLike
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from tscbench import reading
from tscbench.analysis.cost import Interval
from tscbench.analysis.summary import Result


@dataclass(frozen=True, eq=False)
class Measurement:
    """One result. The arrays are gross, and empty where the file has nothing for them."""

    snippet: str
    param: int
    method: str
    context: str
    cpu: int | None
    batch: int
    cache: str
    module: str
    cost: Interval
    counters: dict[str, Interval]
    warnings: list[str] = field(repr=False)
    samples: NDArray[Any] = field(repr=False)
    traces: list[NDArray[Any]] = field(repr=False)
    histogram_values: NDArray[np.float64] = field(repr=False)
    histogram_counts: NDArray[np.int64] = field(repr=False)
    minimums: NDArray[np.float64] = field(repr=False)
    variances: NDArray[np.float64] = field(repr=False)
    max_deviations: NDArray[np.float64] = field(repr=False)
    round_costs: NDArray[np.float64] = field(repr=False)
    counted_samples: dict[str, NDArray[np.int64]] = field(repr=False)
    usual_cost: Interval = field(repr=False)
    mean_cost: Interval = field(repr=False)
    at_most: bool = field(repr=False)


@dataclass(frozen=True, eq=False)
class Measurements:
    target: str
    unit: str
    sample_unit: str
    partial: bool
    machine: dict[str, str | None] = field(repr=False)
    warnings: list[str] = field(repr=False)
    results: list[Measurement]

    def __len__(self) -> int:
        return len(self.results)

    def __iter__(self) -> Iterator[Measurement]:
        return iter(self.results)

    def __getitem__(self, key: int | str) -> Measurement:
        """By place, or by a name that only one result has."""
        if not isinstance(key, str):
            return self.results[key]
        found = [result for result in self.results if result.snippet == key]
        if len(found) != 1:
            raise KeyError(f"{len(found)} results are named {key!r}; choose from .results")
        return found[0]


def _measurement(result: Result) -> Measurement:
    histogram, by_round = result.gross.histogram, result.cost.by_round
    _, variances, deviations, minimums = np.array(result.rows, dtype=float).reshape(-1, 4).T
    samples = np.concatenate(result.traces) if result.traces else np.empty(0, np.int64)
    ends = np.cumsum([len(trace) for trace in result.traces], dtype=np.int64)
    return Measurement(
        **result.identity._asdict(),
        cost=result.cost.net,
        usual_cost=result.paths.usual,
        mean_cost=result.paths.mean,
        at_most=result.cost.at_most,
        counters={name: count.net for name, count in result.counts.items()},
        counted_samples={
            name: np.concatenate(count.samples, axis=1)
            for name, count in result.counts.items()
            if count.samples
        },
        warnings=result.warnings,
        samples=samples,
        traces=np.split(samples, ends)[:-1],
        histogram_values=histogram.values if histogram else np.empty(0),
        histogram_counts=histogram.counts if histogram else np.empty(0, np.int64),
        minimums=minimums,
        variances=variances,
        max_deviations=deviations,
        round_costs=np.empty(0) if by_round is None else by_round,
    )


def load(path: str | PathLike[str], column: str | None) -> Measurements:
    summary = reading.results_in(Path(path), column, all_samples=True)
    return Measurements(
        summary.target, summary.unit, summary.gross_unit, summary.partial, summary.setup,
        summary.warnings, [_measurement(result) for result in summary.results],
    )  # fmt: skip

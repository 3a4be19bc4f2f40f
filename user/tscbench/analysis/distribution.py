"""The gross samples of a result, outliers included, in ticks."""

import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from tscbench.result import Ensemble

# With more than this share missing from the histograms, p99 could be far off.
_TOLERABLE_OVERFLOW = 0.001


@dataclass(frozen=True)
class Distribution:
    count: int
    outliers: int
    minimum: int
    mean: float
    deviation: float
    p99: int | None


def describe(ensembles: Sequence[Ensemble]) -> Distribution:
    count = sum(e.count for e in ensembles)
    total = sum(int(e.sum) for e in ensembles)
    squares = sum(int(e.squares) for e in ensembles)
    bins: Counter[int] = Counter()
    for ensemble in ensembles:
        for ticks, times in ensemble.histogram:
            bins[ticks] += times
    p99 = None
    if bins.total() >= count * (1 - _TOLERABLE_OVERFLOW):
        p99 = int(np.quantile(list(bins), 0.99, weights=list(bins.values()), method="inverted_cdf"))
    return Distribution(
        count=count,
        outliers=count - sum(e.inliers for e in ensembles),
        minimum=min(e.min for e in ensembles),
        mean=total / count,
        deviation=math.sqrt(max(count * squares - total * total, 0)) / count,
        p99=p99,
    )

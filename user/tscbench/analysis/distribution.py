"""The gross samples of a result, outliers included, in ticks."""

import math
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from tscbench.analysis.rounds import Floats, Integers
from tscbench.result import Ensemble

# With more than this share missing from the histograms, p99 could be far off.
_TOLERABLE_OVERFLOW = 0.001
# Rarer outliers than this may be interrupts, or a host that stalls a guest.
_MOST_INTERRUPTED_SHARE = 0.005
# A slow path has this many times the outliers of chance, and adds this share to the mean.
_TIMES_CHANCE, _LEAST_OUTLIERS, _NOTABLE_SHARE = 5, 10, 0.03


@dataclass(frozen=True)
class Histogram:
    # Ascending.
    values: Floats
    counts: Integers

    def quantile(self, share: float) -> float:
        return float(np.quantile(self.values, share, weights=self.counts, method="inverted_cdf"))


@dataclass(frozen=True)
class Distribution:
    """Other tools' logs leave much of it unknown."""

    count: int | None = None
    outliers: int | None = None
    minimum: float | None = None
    mean: float | None = None
    deviation: float | None = None
    p99: float | None = None
    histogram: Histogram | None = None


def pool(ensembles: Iterable[Ensemble]) -> Histogram | None:
    bins: Counter[int] = Counter()
    for ensemble in ensembles:
        for ticks, times in ensemble.bins():
            bins[ticks] += times
    if not bins:
        return None
    values = sorted(bins)
    counts = [min(bins[value], 2**48) for value in values]
    return Histogram(np.array(values, dtype=float), np.array(counts))


def describe(ensembles: Sequence[Ensemble]) -> Distribution:
    count = sum(e.count for e in ensembles)
    total = sum(int(e.sum) for e in ensembles)
    squares = sum(int(e.squares) for e in ensembles)
    histogram, p99 = pool(ensembles), None
    if histogram and histogram.counts.sum() >= count * (1 - _TOLERABLE_OVERFLOW):
        p99 = int(histogram.quantile(0.99))
    return Distribution(
        count=count,
        outliers=_outliers(ensembles),
        minimum=min(e.min for e in ensembles),
        mean=total / count,
        deviation=math.sqrt(max(count * squares - total * total, 0)) / count,
        p99=p99,
        histogram=histogram,
    )


def outlier_limit(median: float, step: float) -> float:
    return median + abs(median) + 10 * step


def are_the_bodys_own(outliers: int, count: int) -> bool:
    return outliers >= _MOST_INTERRUPTED_SHARE * count


def _outliers(ensembles: Sequence[Ensemble]) -> int:
    return sum(e.count - e.inliers for e in ensembles)


def slow_path_ticks(ensembles: Sequence[Ensemble], twins: Sequence[Ensemble]) -> float | None:
    """What outliers add to the mean, if the twin's rate of them cannot account for it."""
    usual_time = sum(int(e.inlier_sum) for e in ensembles)
    twin_time = sum(int(e.inlier_sum) for e in twins)
    # An interrupt is as likely in one tick as in another.
    by_chance = _outliers(twins) * usual_time / twin_time if twin_time else 0
    usual = usual_time / sum(e.inliers for e in ensembles)
    added = sum(int(e.sum) for e in ensembles) / sum(e.count for e in ensembles) - usual
    frequent = _outliers(ensembles) >= _TIMES_CHANCE * by_chance + _LEAST_OUTLIERS
    return added if frequent and added > _NOTABLE_SHARE * usual else None

"""Real code has several paths: the cost of the usual one, and the mean over them all."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from tscbench.analysis.estimate import distribution
from tscbench.analysis.estimate.cost import FLOOR_SHARE, Cost, estimate_of
from tscbench.analysis.estimate.estimator import across_calls
from tscbench.analysis.estimate.rounds import Floats, Rounds
from tscbench.model.interval import Interval
from tscbench.model.records import Ensemble
from tscbench.model.unit import FLOOR_CYCLES

# Outliers are the body's own if they are this much commoner than interrupts.
_TIMES_CHANCE, _LEAST_OUTLIERS = 5, 10
# The few longest samples of any run may have been preempted.
_LEAST_CAPPED = 3
# One path's samples fall on two or three steps of the TSC, and a long path's scatter further.
_STEPS_OF_A_PATH, _SHARE_OF_A_PATH = 1.5, 0.05


@dataclass(frozen=True)
class Paths:
    usual: Interval = field(default_factory=Interval)
    mean: Interval = field(default_factory=Interval)
    # Whether the two differ by enough that both should be shown.
    differ: bool = False


def _excess(ensemble: Ensemble, cap: float) -> float:
    """What an ensemble's outliers add to its mean, with each one limited to the cap."""
    if ensemble.count == ensemble.inliers:
        return 0
    capped = sum((ticks - cap) * times for ticks, times in ensemble.bins() if ticks > cap)
    added = (int(ensemble.sum) - capped) / ensemble.count - ensemble.inlier_mean
    return max(added, 0)


def own_outlier_ticks(ensembles: Sequence[Ensemble], twins: Sequence[Ensemble]) -> Floats:
    """What each ensemble's outliers add to its mean, less the part that interrupts explain."""
    usual_time, twin_time = (sum(int(e.inlier_sum) for e in some) for some in (ensembles, twins))
    # An interrupt is as likely in one tick as in another.
    by_chance = distribution.outliers(twins) * usual_time / twin_time if twin_time else 0
    outliers = distribution.outliers(ensembles)
    histogram = None
    if outliers >= _TIMES_CHANCE * by_chance + _LEAST_OUTLIERS:
        histogram = distribution.pool(e for e in ensembles if e.inliers < e.count)
    if histogram is None:
        return np.zeros(len(ensembles))
    # One preemption can outweigh all the body's slow calls, so cap the longest few samples.
    cap = histogram.quantile(max(1 - (2 * by_chance + _LEAST_CAPPED) / histogram.counts.sum(), 0))
    return np.array([_excess(e, cap) * (1 - by_chance / outliers) for e in ensembles])


def _usual_less_inliers(ensemble: Ensemble, step: float) -> float:
    reach = max(_STEPS_OF_A_PATH * step, _SHARE_OF_A_PATH * ensemble.median)
    near = [(t, n) for t, n in ensemble.bins() if abs(t - ensemble.median) <= reach]
    count = sum(n for _, n in near)
    return sum(t * n for t, n in near) / count - ensemble.inlier_mean if count else 0


def _moved(cost: Interval, shift: float, margin: float | None = 0) -> Interval:
    assert cost.value is not None
    if cost.low is None or cost.high is None or margin is None:
        return Interval(cost.value + shift)
    return Interval(cost.value + shift, cost.low + shift - margin, cost.high + shift + margin)


def in_cycles(rounds: Rounds, twins: Sequence[Ensemble], cost: Cost, step: float) -> Paths:
    """The usual path's cost and the mean over all paths, each found as a shift from `cost`."""
    if cost.net.value is None or cost.used is None:
        return Paths()
    used, ticks_a_unit = cost.used, cost.ticks_a_unit * rounds.batch
    least = max(FLOOR_CYCLES, FLOOR_SHARE * abs(cost.net.value))

    shifts = np.array([_usual_less_inliers(e, step) for e in rounds.snippets]) / ticks_a_unit
    shift = estimate_of(shifts, rounds, used).value
    # Ignore a small shift: the references have such jitter too, so the cost is already net of it.
    usual = _moved(cost.net, shift if abs(shift) > FLOOR_CYCLES else 0)

    excess = own_outlier_ticks(rounds.snippets, twins) / ticks_a_unit
    added = across_calls(excess[used], rounds.sets[used], rounds.counts[used])
    mean = _moved(cost.net, added.value, added.margin if added.value else 0)
    return Paths(usual, mean, abs(added.value - shift) > least)

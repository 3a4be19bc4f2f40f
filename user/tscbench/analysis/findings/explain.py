"""Says in words what a careful analyst would notice about a result."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from itertools import compress

import numpy as np
from numpy.typing import NDArray

from tscbench.analysis.estimate import instructions
from tscbench.analysis.estimate.cost import Cost
from tscbench.analysis.estimate.distribution import Distribution, Histogram, outlier_limit, pool
from tscbench.analysis.estimate.rounds import Floats, Integers, Series, complete_rounds
from tscbench.analysis.findings import modes, patterns
from tscbench.model.unit import Unit

# The sampler pauses after this many samples to fill its histogram, which can slow the next one. A
# period of this length is therefore not the body's.
_CHUNK = 512
_RARE = 0.001
_LEAST_SHIFT = 2.0


@dataclass(frozen=True)
class Finding:
    kind: str
    text: str
    figures: dict[str, object] = field(default_factory=dict)

    @property
    def surprising(self) -> bool:
        """Whether this kind of finding is unusual. The other kinds appear in most results."""
        return self.kind in ("period", "modes", "warm_up", "drift", "cause", "regression")


@dataclass(frozen=True)
class _Scale:
    """The units and factors that turn a gross window into the cost of one execution."""

    unit: Unit
    gross_unit: Unit
    step: float
    gross_a_unit: float = 1
    calls: str = "calls"
    # How far apart the window itself can put two samples of one path, beyond the clock's step.
    jitter: float = 0


def _size(value: float) -> str:
    return f"{value:z.4g}" if abs(value) < 100 else f"{value:.0f}"


def _modes(histogram: Histogram, scale: _Scale, factors: tuple[str, ...] = ()) -> Iterator[Finding]:
    if len(found := modes.find(histogram, scale.step + scale.jitter)) > 1:
        shares = ", ".join(f"{mode.share:.0%} near {_size(mode.median)}" for mode in found)
        cause = (
            f"the cost varies with {' and '.join(factors)}"
            if factors
            else "look for a hidden cause"
        )
        yield Finding(
            "modes",
            f"{'two' if len(found) == 2 else len(found)} modes: {shares} {scale.gross_unit}, "
            f"gross; {cause}",
            {"modes": [asdict(mode) for mode in found]},
        )


def _period(period: patterns.Period, cost: float, scale: _Scale, in_cost: bool) -> Finding:
    extra = (period.slow - period.usual) / scale.gross_a_unit
    amortized = cost if in_cost else cost + extra / period.calls
    usual = amortized - extra / period.calls
    return Finding(
        "period",
        f"slow once in {period.calls} {scale.calls}: that one costs {usual + extra:.1f} "
        f"{scale.unit} and the others {usual:.1f}, so the amortized mean is {amortized:.1f}",
        {"period": period.calls, "slow": usual + extra, "usual": usual, "amortized": amortized},
    )


def _warm_up(shift: patterns.Shift | None, what: str, unit: str) -> Iterator[Finding]:
    if shift:
        yield Finding(
            "warm_up",
            f"warm-up: the first {shift.length} {what} take {_size(shift.start)} {unit}, "
            f"and later ones {_size(shift.end)}",
            asdict(shift),
        )


def _drift(values: Floats, least: float, unit: Unit) -> Iterator[Finding]:
    if shift := patterns.find_drift(values, least):
        yield Finding(
            "drift",
            f"drift: the cost goes from {_size(shift.start)} to {_size(shift.end)} {unit} as "
            "the calls go on, so it depends on how long one measures",
            asdict(shift),
        )


def _rare_minimum(histogram: Histogram, scale: _Scale) -> Iterator[Finding]:
    lowest, total = float(histogram.values[0]), int(histogram.counts.sum())
    times = int(histogram.counts[histogram.values <= lowest + scale.step / 2].sum())
    if times < _RARE * total:
        yield Finding(
            "rare_minimum",
            f"the minimum of {_size(lowest)} {scale.gross_unit} is rare: {times} of {total} "
            f"samples, against a median of {_size(histogram.quantile(0.5))}; "
            "the cost does not rest on it",
            {"count": times},
        )


def _outliers(gross: Distribution, in_cost: bool = False) -> Iterator[Finding]:
    if gross.outliers and gross.count:
        yield Finding(
            "outliers",
            f"outliers: {gross.outliers} of {gross.count} samples lie far above the median; "
            "they are in the file, "
            + ("and in the cost unless interrupted" if in_cost else "but not in the cost"),
            {"count": gross.outliers},
        )


def _resolution(cost: Cost, step: float) -> Iterator[Finding]:
    if cost.net.low is not None and cost.net.low <= 0:
        yield Finding(
            "unresolved",
            "the cost is below what this timer resolves: its interval includes an empty body",
        )
    elif cost.ticks.value is not None and cost.ticks.value < step:
        yield Finding(
            "below_step",
            f"the cost is below one step of the TSC ({step:.3g} ticks), which a single sample "
            "cannot resolve; it comes from averaging",
        )


def _of_traces(
    traces: Sequence[Integers | Floats], cost: float | None, scale: _Scale
) -> Iterator[Finding]:
    period = patterns.find_period(traces, scale.step + scale.jitter)
    if period and cost is not None:
        # A cost in instructions is the usual path's here, so it never includes the slow calls.
        # Other costs are means, which include them unless they are outliers.
        in_cost = not scale.unit.is_exact and period.slow <= outlier_limit(period.usual, scale.step)
        yield _period(period, cost, scale, in_cost)


def _findings_from_rounds(series: Series, cost: Cost, scale: _Scale) -> Iterator[Finding]:
    rounds = complete_rounds(series)
    if rounds is None or cost.by_round is None or cost.used is None:
        return
    if histogram := pool(compress(rounds.snippets, cost.used)):
        yield from _modes(histogram, scale, tuple(cost.notable_spreads))
    quiet = {id(ensemble) for ensemble in compress(rounds.snippets, cost.used)}
    starts = [t.ticks for t in series.traces if not t.ensemble.round and id(t.ensemble) in quiet]
    by_sample = patterns.find_warm_up(starts, 1.5 * scale.step)
    yield from _warm_up(by_sample, "samples", f"{scale.gross_unit}, gross")
    in_a_set = _course_of_a_set(cost.by_round, rounds.sets, cost.used)
    by_round = None if by_sample else patterns.find_warm_up([in_a_set], _LEAST_SHIFT, shortest=1)
    yield from _warm_up(by_round, "ensembles after each setup", scale.unit)
    drift = list(_drift(cost.by_round[cost.used], _LEAST_SHIFT, scale.unit))
    # Each set has a fresh setup, so a state that grows shows as drift only within a set.
    yield from drift or _drift(in_a_set, _LEAST_SHIFT, scale.unit)


def _course_of_a_set(costs: Floats, sets: Integers, used: NDArray[np.bool_]) -> Floats:
    """The median cost of the sets' first round, second round and so on, while most were quiet."""
    places = np.arange(len(sets)) - np.searchsorted(sets, sets)
    quiet = np.bincount(places, used)
    known = int(np.argmin([*(quiet >= max(3, (sets[-1] + 1) / 2)), False]))
    return np.array([np.median(costs[used & (places == at)]) for at in range(min(known, 1000))])


def of_series(
    series: Series, cost: Cost, gross: Distribution, unit: Unit, step: float
) -> list[Finding]:
    batch, exact = series.identity.batch, unit.is_exact
    gross_unit, value = unit.gross, cost.net.value
    if value is None:
        unit, value = gross_unit, cost.ticks.value
    elif exact and (rounds := complete_rounds(series)):
        value = instructions.usual_path(rounds)
    gross_a_unit = cost.ticks_a_unit * batch
    jitter = 2 * cost.figure.window_error * gross_a_unit if cost.figure else 0
    calls = "batches" if batch > 1 else "calls"
    scale = _Scale(unit, gross_unit, step, gross_a_unit, calls, jitter)
    periods = _of_traces([trace.ticks for trace in series.traces], value, scale)
    return [
        *(one for one in periods if exact or one.figures["period"] != _CHUNK),
        *_findings_from_rounds(series, cost, scale),
        *(_rare_minimum(gross.histogram, scale) if gross.histogram else ()),
        *(() if exact or batch > 1 else _resolution(cost, step)),
        *_outliers(gross, exact),
    ]


def of_uncounted_turns(extra: float) -> Finding:
    """Stands in for the patterns in the samples, whose figures would not match the cost."""
    return Finding(
        "uncounted_turns",
        f"the gross figures are the guest's TSC, which counts {extra:.1f} more an execution than "
        "the cost does: each turn of a rep, and any time asleep",
        {"extra": extra},
    )


def of_samples(
    samples: Floats, cost: float, gross: Distribution, unit: Unit, step: float
) -> list[Finding]:
    assert gross.histogram
    scale = _Scale(unit, unit, step)
    warm_up = patterns.find_warm_up([samples], 1.5 * step)
    return [
        *_of_traces([samples], cost, scale),
        *_modes(gross.histogram, scale),
        *_warm_up(warm_up, "samples", unit),
        *_drift(samples[warm_up.length if warm_up else 0 :], step / 4, unit),
        *_rare_minimum(gross.histogram, scale),
        *_outliers(gross),
    ]

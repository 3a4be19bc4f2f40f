"""The net cost of one execution, with its 95% interval."""

from dataclasses import dataclass, field, replace

import numpy as np
from numpy.typing import NDArray

from tscbench.analysis import core
from tscbench.analysis.estimate import Estimate, across_calls, across_sets
from tscbench.analysis.figure import Crowding, Figure
from tscbench.analysis.rounds import Floats, Rounds
from tscbench.result import Machine

GOAL_CYCLES, GOAL_SHARE = 0.25, 0.005
# What differs between runs, and sets of one run do not show.
FLOOR_CYCLES, FLOOR_SHARE = 0.5, 0.03
# A body whose last result the anchor does not consume reads this much low.
ANCHOR_CYCLES = 1.0
# A batch subtracts its loop, which the core may have run in the body's shadow.
_LOOP_CYCLES = 2.0
# The range of this many figures holds their median at least 95% of the time.
_SETS_TO_BRACKET_A_MEDIAN = 6
_LEAST_BUSY_ROUNDS = 16
_NOTABLE_SPREAD_CYCLES, _NOTABLE_SPREAD_SHARE = 2.0, 0.1


@dataclass(frozen=True)
class Interval:
    value: float | None = None
    low: float | None = None
    high: float | None = None

    def times(self, factor: float) -> "Interval":
        return Interval(
            *(None if x is None else x * factor for x in (self.value, self.low, self.high))
        )


@dataclass(frozen=True)
class Cost:
    # In core cycles, or in instructions if that is what the clock counts.
    net: Interval = Interval()
    ticks: Interval = Interval()
    ns: Interval = Interval()
    # The interval's statistical part, in the unit of net.
    margin: float | None = None
    precise: bool = False
    warnings: list[str] = field(default_factory=list)
    # What a comparison needs.
    figure: Figure | None = None
    # For each complete round: its net cost, and whether the estimate rests on it.
    by_round: Floats | None = None
    used: NDArray[np.bool_] | None = None
    ticks_a_unit: float = 1
    varies_with_alignment: bool = False


def in_instructions(rounds: Rounds) -> Cost:
    net = rounds.net(rounds.medians)
    by_set = [float(np.median(net[rounds.sets == one])) for one in np.unique(rounds.sets)]
    value, low, high = float(np.median(by_set)), min(by_set), max(by_set)
    if rounds.calls is not None:
        value = float(np.quantile(net, 0.5, weights=rounds.calls, method="inverted_cdf"))
    figure = Figure.of(by_set, value) if low != high else Figure(value, 0, 1, by_set)
    cost = Cost(figure=figure, by_round=net, used=np.full(len(net), True))
    if low != high and len(by_set) < _SETS_TO_BRACKET_A_MEDIAN:
        return replace(cost, net=Interval(value), warnings=[_few_sets(len(by_set))])
    return replace(
        cost, net=Interval(value, low, high), margin=(high - low) / 2, precise=low == high
    )


def in_cycles(rounds: Rounds, machine: Machine) -> Cost:
    net = rounds.net(rounds.means)
    cycle = None if machine.emulated else core.ticks_per_cycle(rounds)
    if cycle is None:
        ticks = _widen(_estimate(net, rounds, np.full(len(rounds), True)), rounds.batch)
        cause = (
            "this CPU is emulated; use --target vm to count instructions"
            if machine.emulated
            else "the reference chains do not behave as on a real core; run again on a quiet CPU"
        )
        warning = f"core cycles are unavailable: {cause}"
        return Cost(ticks=ticks, ns=ticks.times(1e9 / machine.tsc_hz), warnings=[warning])

    # Live calls happen at other times than the canary, and each of them counts.
    live = rounds.calls is not None
    quiet = core.Quiet(np.full(len(rounds), True)) if live else core.find_quiet(rounds, cycle)
    used = quiet.rounds
    estimate = _estimate(net / cycle, rounds, used)
    cycles = _widen(estimate, rounds.batch)
    ticks = cycles.times(float(cycle[used].mean()))
    return Cost(
        net=cycles,
        ticks=ticks,
        ns=ticks.times(1e9 / machine.tsc_hz),
        margin=estimate.margin,
        precise=quiet.enough
        and not quiet.always_slow
        and estimate.sets >= core.LEAST_SETS
        and estimate.margin is not None
        and estimate.margin <= max(GOAL_CYCLES, GOAL_SHARE * abs(estimate.value)),
        warnings=_doubts(estimate, quiet, machine),
        figure=Figure(
            estimate.value, estimate.error, len(estimate.parts) - 1, estimate.parts,
            _crowding(net / cycle, quiet, estimate),
        ),
        by_round=net / cycle,
        used=used,
        ticks_a_unit=float(cycle[used].mean()),
        varies_with_alignment=bool(_notable_spread(estimate)),
    )  # fmt: skip


def _crowding(values: Floats, quiet: core.Quiet, estimate: Estimate) -> Crowding | None:
    if quiet.busy is None:
        return None
    exposure = None
    if quiet.busy.sum() >= _LEAST_BUSY_ROUNDS:
        exposure = abs(float(np.quantile(values[quiet.busy], 0.75)) - estimate.value)
    return Crowding(quiet.nop, quiet.add, quiet.always_slow or not quiet.enough, exposure)


def _estimate(values: Floats, rounds: Rounds, used: NDArray[np.bool_]) -> Estimate:
    if rounds.calls is None:
        return across_sets(values[used], rounds.sets[used], rounds.alignments[used])
    return across_calls(values, rounds.sets, rounds.calls)


def _widen(estimate: Estimate, batch: int) -> Interval:
    value = estimate.value
    if estimate.margin is None:
        return Interval(value)
    margin = max(estimate.margin, FLOOR_CYCLES, FLOOR_SHARE * abs(value))
    return Interval(
        value, value - margin, value + margin + (_LOOP_CYCLES if batch > 1 else ANCHOR_CYCLES)
    )


def _few_sets(count: int) -> str:
    return (
        f"a sound interval needs {core.LEAST_SETS} sets, and this has {count}; "
        f"take at least {core.LEAST_SETS} ensembles"
    )


def _doubts(estimate: Estimate, quiet: core.Quiet, machine: Machine) -> list[str]:
    doubts = []
    if machine.cpuinfo.get("vendor_id") == "AuthenticAMD" and "rdtscp" not in machine.methods:
        doubts.append(
            "without RDTSCP, costs on Zen cores can be 8 cycles off, which the interval does not "
            "hold; give this guest a CPU model that has it"
        )
    if estimate.sets < core.LEAST_SETS:
        doubts.append(_few_sets(estimate.sets))
    if quiet.always_slow:
        doubts.append(
            "the canary or the add chain was slow throughout, so the cost may be high: the SMT "
            "sibling was always busy, or this core is narrow; idle the sibling or try another --cpu"
        )
    elif not quiet.enough:
        doubts.append(
            f"only {quiet.share:.0%} of the rounds were quiet, so the cost may be high: "
            "the SMT sibling was busy; idle it or try another --cpu"
        )
    if spread := _notable_spread(estimate):
        doubts.append(
            f"the cost goes from {spread[0]:.1f} to {spread[1]:.1f} cycles with the code's "
            "alignment; the figure is the mean over alignments"
        )
    return doubts


def _notable_spread(estimate: Estimate) -> tuple[float, float] | None:
    low, high = estimate.by_alignment or (0, 0)
    notable = high - low > max(_NOTABLE_SPREAD_CYCLES, _NOTABLE_SPREAD_SHARE * estimate.value)
    return (low, high) if notable else None

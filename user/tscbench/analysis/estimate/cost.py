"""The net cost of one execution, with its 95% interval."""

from dataclasses import dataclass, field, replace

import numpy as np

from tscbench.analysis.estimate import known_chain, references
from tscbench.analysis.estimate.estimator import Estimate, across_calls, across_sets, midmean
from tscbench.analysis.estimate.figure import Crowding, Figure
from tscbench.analysis.estimate.known_chain import NOTABLE_SPREAD_CYCLES, KnownChain
from tscbench.analysis.estimate.rounds import Flags, Floats, Rounds
from tscbench.analysis.estimate.zero import Zero, net_ticks
from tscbench.model.interval import Interval
from tscbench.model.records import Machine
from tscbench.model.unit import FLOOR_CYCLES

GOAL_CYCLES, GOAL_SHARE = 0.25, 0.005
# Two runs differ by this share of a cost, which the sets of one run do not show.
FLOOR_SHARE = 0.03
# A body whose last result is not in a general register, or whose zero is the twin, reads low.
ANCHOR_CYCLES = 1.0
# A batch's twin is an empty loop. The real loop may overlap the body, so a cost that is net of the
# twin can be this many cycles too low.
_LOOP_CYCLES = 2.0
# A very short body competes with the anchor for the ALUs, and can read this much high.
_CONTENTION_CYCLES = 1.0
_LEAST_BUSY_ROUNDS = 16
# If a smaller share of the rounds is quiet, even those are suspect: the canary is brief, and misses
# a sibling that comes and goes within a round.
_SHARE_TO_TRUST_QUIET_ROUNDS = 0.5
_NOTABLE_SPREAD_SHARE = 0.1
_FACTORS = {
    "alignment": "the code's alignment and the stack's offset",
    "placement": "where its data lies",
}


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
    used: Flags | None = None
    ticks_a_unit: float = 1
    # The lowest and highest cost by alignment and by placement, where they really differ.
    spreads: dict[str, tuple[float, float]] = field(default_factory=dict)
    # True if an empty window takes about as long, so that the cost is only an upper bound.
    at_most: bool = False

    @property
    def notable_spreads(self) -> dict[str, tuple[float, float]]:
        least = max(NOTABLE_SPREAD_CYCLES, _NOTABLE_SPREAD_SHARE * (self.net.value or 0))
        least += 2 * self.figure.window_error if self.figure else 0
        return {name: ends for name, ends in self.spreads.items() if ends[1] - ends[0] > least}


def _in_ticks(rounds: Rounds, machine: Machine, zero: Zero) -> Cost:
    net = net_ticks(rounds, zero, None)
    ticks = _widen(estimate_of(net, rounds, np.full(len(rounds), True)), rounds, zero)
    cause = (
        "this CPU is emulated; use --target vm to count instructions"
        if machine.emulated
        else "the reference chains do not behave as on a real core; run again on a quiet CPU"
    )
    warning = f"core cycles are unavailable: {cause}"
    return Cost(ticks=ticks, ns=ticks.times(1e9 / machine.tsc_hz), warnings=[warning])


def in_cycles(rounds: Rounds, machine: Machine, zero: Zero) -> Cost:
    clock = None if machine.emulated else references.clock_of(rounds)
    if clock is None:
        return _in_ticks(rounds, machine, zero)

    # A probe's calls do not happen when the canary runs, so all its rounds are used.
    live = rounds.calls is not None
    quiet = (
        references.Quiet(np.full(len(rounds), True))
        if live
        else references.find_quiet(rounds, clock)
    )
    used, by_round = quiet.rounds, net_ticks(rounds, zero, clock) / clock.cycle
    estimate = estimate_of(by_round, rounds, used)
    known = KnownChain() if live or zero == "itself" else known_chain.check(rounds, clock, used)
    window_error = known.window_error / rounds.batch
    cycles = _widen(estimate, rounds, zero, known.doubt_about(estimate.value), window_error)
    floor = midmean(clock.cycles(rounds.means["twin"])[used])
    at_most = zero == "chain" and estimate.value <= floor + _CONTENTION_CYCLES + GOAL_CYCLES
    if at_most and cycles.low is not None:
        cycles = replace(cycles, low=min(cycles.low, 0))
    ticks_a_cycle = float(clock.cycle[used].mean())
    ticks = cycles.times(ticks_a_cycle)
    cost = Cost(
        net=cycles,
        ticks=ticks,
        ns=ticks.times(1e9 / machine.tsc_hz),
        margin=estimate.margin,
        precise=quiet.enough
        and not (quiet.always_slow or known.miss)
        and estimate.sets >= references.LEAST_SETS
        and estimate.margin is not None
        and estimate.margin <= max(GOAL_CYCLES, GOAL_SHARE * abs(estimate.value)),
        figure=Figure(
            estimate.value, estimate.error, len(estimate.parts) - 1, estimate.parts,
            _crowding(by_round, quiet, estimate), window_error=window_error,
        ),
        by_round=by_round,
        used=used,
        ticks_a_unit=ticks_a_cycle,
        spreads=estimate.spreads,
        at_most=at_most,
    )  # fmt: skip
    warnings = _doubts(estimate, quiet, machine)
    if known.miss:
        warnings.append(
            f"a known chain of {known.cycles} cycles read {known.cycles + known.miss:.1f} in the "
            "same rounds, so the interval is widened by that error; idle the SMT sibling, and run "
            "'tscbench calibrate'"
        )
    if window_error > max(FLOOR_CYCLES, FLOOR_SHARE * abs(estimate.value)):
        warnings.append(
            "this core's window is only good to a few cycles, as a known chain shows, so the "
            "interval is wider; --batch is finer"
        )
    warnings += [
        f"the cost goes from {low:.1f} to {high:.1f} cycles with {_FACTORS[name]}; "
        f"the figure is the mean over {name}s"
        for name, (low, high) in cost.notable_spreads.items()
    ]
    return replace(cost, warnings=warnings)


def _crowding(values: Floats, quiet: references.Quiet, estimate: Estimate) -> Crowding | None:
    if quiet.busy is None:
        return None
    sibling_effect = None
    if quiet.busy.sum() >= _LEAST_BUSY_ROUNDS:
        sibling_effect = abs(float(np.quantile(values[quiet.busy], 0.75)) - estimate.value)
    hidden_sibling_effect = 0.0
    if quiet.share < _SHARE_TO_TRUST_QUIET_ROUNDS:
        # A sibling only ever adds, so the cheapest sets are the likeliest to have escaped it.
        hidden_sibling_effect = max(estimate.value - float(np.quantile(estimate.parts, 0.1)), 0)
    return Crowding(
        quiet.nop,
        quiet.add,
        quiet.always_slow or not quiet.enough,
        sibling_effect,
        hidden_sibling_effect,
    )


def estimate_of(values: Floats, rounds: Rounds, used: Flags) -> Estimate:
    if rounds.calls is not None:
        return across_calls(values, rounds.sets, rounds.calls)
    places = {"alignment": rounds.alignments[used], "placement": rounds.placements[used]}
    return across_sets(values[used], rounds.sets[used], **places)


def _widen(
    estimate: Estimate, rounds: Rounds, zero: Zero, doubt: float = 0, window_error: float = 0
) -> Interval:
    value = estimate.value
    if zero == "itself":
        return Interval(0, 0, 0)
    if estimate.margin is None:
        return Interval(value)
    margin = max(estimate.margin, FLOOR_CYCLES + window_error, FLOOR_SHARE * abs(value)) + doubt
    if rounds.batch == 1:
        return Interval(value, value - margin, value + margin + ANCHOR_CYCLES)
    return Interval(value, value - margin, value + margin + _LOOP_CYCLES * (zero == "twin"))


def _few_sets(count: int) -> str:
    return (
        f"a sound interval needs {references.LEAST_SETS} sets, and this has {count}; "
        f"take at least {references.LEAST_SETS} ensembles"
    )


def _doubts(estimate: Estimate, quiet: references.Quiet, machine: Machine) -> list[str]:
    doubts = []
    if machine.cpuinfo.get("vendor_id") == "AuthenticAMD" and "rdtscp" not in machine.methods:
        doubts.append(
            "without RDTSCP, costs on Zen cores can be 8 cycles off, which the interval does not "
            "hold; give this guest a CPU model that has it"
        )
    if estimate.sets < references.LEAST_SETS:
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
    return doubts

"""All that is reported about each result of a recording."""

from collections.abc import Iterable
from dataclasses import dataclass

from tscbench.analysis import core, cost, distribution, paoloni
from tscbench.analysis.rounds import Identity, Series, complete_rounds, group
from tscbench.result import Machine, Recording, Run, StopReason


@dataclass(frozen=True)
class Result:
    identity: Identity
    unit: str
    ensembles: int
    cost: cost.Cost
    gross: distribution.Distribution
    # The twin's minimum.
    offset: int | None
    totals: paoloni.Totals
    stopped: StopReason
    warnings: list[str]


@dataclass(frozen=True)
class Summary:
    target: str
    machine: Machine
    unit: str
    partial: bool
    results: list[Result]


def summarize(recording: Recording) -> Summary:
    results = results_of(recording.trusted_runs(), recording)
    return Summary(
        target=recording.target,
        machine=recording.machine,
        unit=results[0].unit if results else _usual_unit(recording),
        partial=recording.partial,
        results=results,
    )


def results_of(runs: Iterable[Run], recording: Recording) -> list[Result]:
    return [_result(series, recording) for series in group(runs)]


def _usual_unit(recording: Recording) -> str:
    return "instructions" if recording.target == "vm" else "cycles"


def net_cost(series: Series, recording: Recording) -> tuple[str, cost.Cost]:
    rounds = complete_rounds(series)
    if rounds is None:
        warning = "there is no net cost, as no round with a twin was completed"
        return _usual_unit(recording), cost.Cost(warnings=[warning])
    if recording.target == "vm" or core.counts_instructions(rounds):
        return "instructions", cost.in_instructions(rounds)
    return "cycles", cost.in_cycles(rounds, recording.machine)


def _result(series: Series, recording: Recording) -> Result:
    ensembles = series.of_role("snippet")
    unit, net = net_cost(series, recording)
    gross = distribution.describe(ensembles)
    last = series.runs[-1]
    warnings = list(net.warnings)
    if unit == "cycles" and series.identity.method in paoloni.METHODS:
        warnings.append(
            f"with the method {series.identity.method} a body can overlap the reads and seem "
            "cheaper than the interval allows; prefer lfence"
        )
    if added := distribution.slow_path_ticks(ensembles, series.of_role("twin")):
        warnings.append(
            f"one sample in {gross.count / gross.outliers:.0f} is an outlier, more than "
            f"interrupts explain; the cost leaves them out, and they add {added:.1f} "
            f"{'ticks' if unit == 'cycles' else unit} to the mean"
        )
    return Result(
        identity=series.identity,
        unit=unit,
        ensembles=len(ensembles),
        cost=net,
        gross=gross,
        offset=min((twin.min for twin in series.of_role("twin")), default=None),
        totals=paoloni.totals(ensembles),
        stopped=last.stop or ("count" if last.complete and recording.closed else "interrupted"),
        warnings=warnings,
    )

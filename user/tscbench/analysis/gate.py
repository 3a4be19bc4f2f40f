"""Whether a comparison stays within a limit, for CI."""

from dataclasses import replace

from tscbench.amount import Amount
from tscbench.analysis.comparison import Comparison, Gate, Outcome, Pair
from tscbench.analysis.cost import FLOOR_CYCLES


def _outcome(pair: Pair, limit: Amount) -> Outcome:
    if pair.change.low is None or pair.change.high is None:
        return "undecided"
    most = limit.of(pair.before.value or 0)
    before, after = pair.slow_paths or (0, 0)
    if pair.change.high + max(after - before, 0) <= most:
        return "passed"
    return "failed" if pair.change.low > most and pair.verdict == "slower" else "undecided"


def with_gate(comparison: Comparison, limit: Amount | None) -> Comparison:
    if limit is None:
        return comparison
    if comparison.unit == "cycles":
        limit = replace(limit, absolute=max(limit.absolute, FLOOR_CYCLES))
    vanished = any(place == 0 for place, _ in comparison.unpaired)
    gate = Gate(limit, "undecided" if comparison.incomplete or vanished else "passed", [])
    outcomes: tuple[Outcome, ...] = ("undecided", "failed")
    for outcome in outcomes:
        if pairs := [pair for pair in comparison.pairs if _outcome(pair, limit) == outcome]:
            gate = Gate(limit, outcome, pairs)
    return replace(comparison, gate=gate)

"""The net cost of a series, in whichever unit its clock counts."""

from tscbench.analysis.estimate import cost, instructions, references, zero
from tscbench.analysis.estimate.rounds import Series, complete_rounds
from tscbench.model.recording import Recording
from tscbench.model.unit import Unit
from tscbench.targets import target


def net_cost(series: Series, recording: Recording) -> tuple[Unit, cost.Cost]:
    rounds, usual_unit = complete_rounds(series), target.named(recording.target).unit
    if rounds is None:
        warning = "there is no net cost, as no round with a twin was timed"
        return usual_unit, cost.Cost(warnings=[warning])
    if usual_unit.is_exact or references.counts_instructions(rounds):
        irqs_off = series.identity.context == "irq-off"
        twins = series.of_role("twin")
        return Unit.INSTRUCTIONS, instructions.cost(rounds, twins, irqs_off, recording.guest)
    its_zero = zero.choose(series.identity, rounds, recording.format, series.empty_body)
    return Unit.CYCLES, cost.in_cycles(rounds, recording.machine, its_zero)

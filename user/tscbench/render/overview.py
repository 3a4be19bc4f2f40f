"""One row for each result, for pages that have no limit on their width."""

from tscbench.analysis.summary import Result, Summary
from tscbench.render.labels import at_most, named
from tscbench.render.text import UNAVAILABLE, bounds_of, number, significant
from tscbench.words import each_once


def caption(summary: Summary) -> str:
    if summary.machine is None:
        return f"Imported from another tool's log, in {summary.unit}, with nothing subtracted."
    return (
        f"Target {summary.target}{' (emulated)' * summary.emulated} on {summary.machine.model}, "
        f"Linux {summary.machine.kernel}. The cost is net, of one execution; the minimum, mean, "
        f"standard deviation and 99th percentile are gross, in {summary.gross_unit}."
        + " The measurement was cut short."
        * summary.partial
    )


def rows(summary: Summary) -> list[list[str]]:
    found = [["snippet", summary.unit, "95% interval", "ns", "samples", "min", "mean", "sd", "p99"]]
    for label, result in named(summary.results):
        net, gross = result.cost.net, result.gross
        exact = net.low is not None and net.low == net.high
        value = significant(net.value) if exact or not summary.machine else number(net.value, 2)
        found.append([
            label, at_most(result) + value,
            "exact" if exact else bounds_of(net, 2) or UNAVAILABLE,
            number(result.cost.ns.value, 2), number(gross.count),
            *map(significant, (gross.minimum, gross.mean, gross.deviation, gross.p99)),
        ])  # fmt: skip
    return found


def warnings_of(results: list[Result]) -> list[str]:
    return each_once((label, result.warnings) for label, result in named(results))


def warnings(summary: Summary) -> list[str]:
    return summary.warnings + warnings_of(summary.results)

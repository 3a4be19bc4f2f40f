"""The tables of `run`, `probe` and `show`."""

import math
from collections import Counter

from tscbench.analysis.cost import GOAL_CYCLES, GOAL_SHARE, Interval
from tscbench.analysis.rounds import Identity
from tscbench.analysis.summary import Result, Summary
from tscbench.analysis.sweep import Line
from tscbench.render.text import TOTALS_HEADINGS, heading, number, table, totals_cells

_SETTINGS = ("method", "context", "cpu", "batch", "cache")
_EVENT_HEADINGS = {
    "nmis": "NMIs",
    "smis": "SMIs",
    "interrupts": "interrupts",
    "context_switches": "switches",
    "migrations": "migrations",
}
_REASONS = {
    "precision": f"precise to {GOAL_CYCLES} cycle or {GOAL_SHARE:.1%}",
    "time": "at the time limit",
    "count": "at the ensembles planned",
    "interrupted": "interrupted",
}


def labels(identities: list[Identity]) -> list[str]:
    """Each name with as much of its identity as tells it from the others."""
    modules = Counter(name for name, _ in {(one.snippet, one.module) for one in identities})
    swept = {one.snippet for one in identities if one.param}
    varying = [key for key in _SETTINGS if len({getattr(one, key) for one in identities}) > 1]
    return [
        (f"{one.module}:" if modules[one.snippet] > 1 else "")
        + one.snippet
        + (f"({one.param})" if one.snippet in swept else "")
        + "".join(f" {_setting(one, key)}" for key in varying)
        for one in identities
    ]


def _setting(identity: Identity, key: str) -> str:
    value = getattr(identity, key)
    return f"{key} {'any' if value is None else value}" if key in ("cpu", "batch") else str(value)


def _named(results: list[Result]) -> list[tuple[str, Result]]:
    return list(zip(labels([result.identity for result in results]), results, strict=True))


def warnings(results: list[Result]) -> list[str]:
    return [f"{label}: {text}" for label, result in _named(results) for text in result.warnings]


def _bounds(interval: Interval, decimals: int) -> str:
    if interval.low == interval.high:
        return ""
    return f"[{number(interval.low, decimals)}, {number(interval.high, decimals)}]"


def _gross_unit(summary: Summary) -> str:
    return "instructions" if summary.unit == "instructions" else "ticks"


def _what_is_timed(results: list[Result]) -> str:
    if results[0].probe:
        return "one live call, less the probe's own"
    if batches := {str(r.identity.batch) for r in results if r.identity.batch > 1}:
        return f"each execution in a batch of {'/'.join(sorted(batches))} (throughput)"
    return "one execution alone (latency)"


def _costs(summary: Summary) -> list[str]:
    timed = summary.unit != "instructions"
    units = [summary.unit, "ticks", "ns"] if timed else [summary.unit]
    rows = [["snippet", *units, "min", "mean", "sd", "p99"]]
    for label, result in _named(summary.results):
        costs = [result.cost.net, result.cost.ticks, result.cost.ns][: len(units)]
        size = abs(result.cost.net.value or result.cost.ticks.value or 0)
        decimals = int(size < 1000 if timed else size % 1 != 0)
        gross = result.gross
        rows.append([
            label, *(number(cost.value, decimals) for cost in costs), str(gross.minimum),
            number(gross.mean, 1), number(gross.deviation, 1), number(gross.p99),
        ])  # fmt: skip
        if any(bounds := [_bounds(cost, decimals) for cost in costs]):
            rows.append(["", *bounds])
    return [
        f"Net cost [95% interval] of {_what_is_timed(summary.results)},",
        f"then whole windows, gross, in {_gross_unit(summary)}:",
        *table(rows),
    ]


def _line(line: Line) -> str:
    fixed = f"{number(line.fixed.value, 1)} {_bounds(line.fixed, 1)}".strip()
    slope = abs(line.per_unit.value or 0)
    decimals = 2 if slope >= 1 or not slope else min(2 - math.floor(math.log10(slope)), 9)
    each = f"{number(line.per_unit.value, decimals)} {_bounds(line.per_unit, decimals)}".strip()
    return f"param {line.first} to {line.last}: {fixed} fixed, {each} a unit"


def _sweeps(summary: Summary) -> list[str]:
    lines = []
    names = labels([sweep.identity for sweep in summary.sweeps])
    for name, sweep in zip(names, summary.sweeps, strict=True):
        verdict = "one line fits" if sweep.fits_all else "no single line fits"
        lines.append(f"Sweep of {name}, in {summary.unit} ({verdict}):")
        entries = [(line.first, _line(line)) for line in sweep.lines or [sweep.line]]
        entries += [
            (
                cliff.before,
                f"cliff from param {cliff.before} to {cliff.after}: "
                f"{cliff.cost_before:.1f} to {cliff.cost_after:.1f}",
            )
            for cliff in sweep.cliffs
        ]
        lines += [f"  {text}" for _, text in sorted(entries, key=lambda entry: entry[0])]
    return lines


def _paper(summary: Summary) -> list[str]:
    rows = [["snippet", "net min", "offset", *TOTALS_HEADINGS]]
    for label, result in _named(summary.results):
        net = None if result.offset is None else result.gross.minimum - result.offset
        rows.append([label, number(net), number(result.offset), *totals_cells(result.totals)])
    return [f"Paoloni's figures, in {_gross_unit(summary)}:", *table(rows)]


def _events(summary: Summary) -> list[str]:
    results = summary.results
    shown = [
        name
        for name in _EVENT_HEADINGS
        if name in ("nmis", "smis") or any(r.events[name] is not None for r in results)
    ]
    rows = [["snippet", "first", *(_EVENT_HEADINGS[name] for name in shown)]] + [
        [label, number(result.first), *(number(result.events[name]) for name in shown)]
        for label, result in _named(results)
    ]
    return [
        f"The very first execution, gross, in {_gross_unit(summary)}; events during the run:",
        *table(rows),
    ]


def _calls(summary: Summary) -> list[str]:
    rows = [["function", "calls", "missed", "migrated", "first", "probe"]] + [
        [
            label, str(result.gross.count), number(probe.missed_calls),
            number(probe.migrated_calls), number(result.first), number(probe.overhead_ticks),
        ]
        for label, result in _named(summary.results)
        if (probe := result.probe)
    ]  # fmt: skip
    title = f"Calls; the first, gross, and the probe's own cost, in {_gross_unit(summary)}:"
    return [title, *table(rows)]


def _sampling(summary: Summary) -> list[str]:
    rows = [["snippet", "samples", "statistical", "stopped"]]
    for label, result in _named(summary.results):
        margin = ("" if result.cost.margin is None else "±") + number(result.cost.margin, 2)
        rows.append([label, str(result.gross.count), margin, _REASONS[result.stopped]])
    title = f"Sampling, and the interval's statistical part in {summary.unit}:"
    return [title, *table(rows, left=(0, 3))]


def as_text(summary: Summary) -> str:
    identities = [result.identity for result in summary.results]
    settings = ", ".join(
        f"{key} " + "/".join(dict.fromkeys(_setting(one, key).split()[-1] for one in identities))
        for key in ("method", "context", "cpu", "cache")
    )
    live = all(result.probe for result in summary.results)
    sections = [
        [*heading(summary.target, summary.machine, summary.partial), f"settings: {settings}"],
        *(
            section(summary)
            for section in (_costs, _sweeps, _paper, *([_calls] if live else [_events, _sampling]))
        ),
    ]
    return "\n\n".join("\n".join(lines) for lines in sections if lines)

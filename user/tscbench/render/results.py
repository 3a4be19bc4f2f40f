"""The output of `run` and `show`."""

from collections import Counter
from dataclasses import asdict

from tscbench.analysis.cost import GOAL_CYCLES, GOAL_SHARE, Interval
from tscbench.analysis.summary import Result, Summary
from tscbench.render.text import TOTALS_HEADINGS, heading, number, table, totals_cells

_REASONS = {
    "precision": f"precise to {GOAL_CYCLES} cycle or {GOAL_SHARE:.1%}",
    "time": "at the time limit",
    "count": "at the ensembles planned",
    "interrupted": "interrupted",
}


def labels(results: list[Result]) -> list[str]:
    """Each name with as much of its identity as tells it from the others."""
    identities = [result.identity for result in results]
    modules = Counter(name for name, _ in {(one.snippet, one.module) for one in identities})
    swept = {one.snippet for one in identities if one.param}
    varying = [
        key for key in ("method", "cpu") if len({getattr(one, key) for one in identities}) > 1
    ]
    return [
        (f"{one.module}:" if modules[one.snippet] > 1 else "")
        + one.snippet
        + (f"({one.param})" if one.snippet in swept else "")
        + "".join(f" {key}={getattr(one, key)}" for key in varying)
        for one in identities
    ]


def warnings(results: list[Result]) -> list[str]:
    return [
        f"{label}: {warning}"
        for label, result in zip(labels(results), results, strict=True)
        for warning in result.warnings
    ]


def _bounds(interval: Interval, decimals: int) -> str:
    if interval.low is None:
        return ""
    return f"[{number(interval.low, decimals)}, {number(interval.high, decimals)}]"


def _cost_table(summary: Summary) -> list[str]:
    timed = summary.unit != "instructions"
    units = [summary.unit, "ticks", "ns"] if timed else [summary.unit]
    rows = [["snippet", *units, "min", "mean", "sd", "p99"]]
    for label, result in zip(labels(summary.results), summary.results, strict=True):
        costs = [result.cost.net, result.cost.ticks, result.cost.ns][: len(units)]
        size = abs(result.cost.net.value or result.cost.ticks.value or 0)
        decimals = int(size < 1000 if timed else size % 1 != 0)
        gross = result.gross
        rows.append([
            label, *(number(cost.value, decimals) for cost in costs), str(gross.minimum),
            number(gross.mean, 1), number(gross.deviation, 1), number(gross.p99),
        ])  # fmt: skip
        if any(cost.low != cost.high for cost in costs):
            rows.append(["", *(_bounds(cost, decimals) for cost in costs)])
    gross_unit = "ticks" if timed else "instructions"
    return [f"Net cost [95% interval], then the gross samples in {gross_unit}:", *table(rows)]


def as_text(summary: Summary) -> str:
    results = summary.results
    named = list(zip(labels(results), results, strict=True))
    settings = ", ".join(
        f"{key} " + "/".join(dict.fromkeys(str(getattr(r.identity, key)) for r in results))
        for key in ("method", "context", "cpu", "cache")
    )
    paper = [["snippet", "net min", "offset", *TOTALS_HEADINGS]] + [
        [
            label,
            number(None if result.offset is None else result.gross.minimum - result.offset),
            number(result.offset),
            *totals_cells(result.totals),
        ]
        for label, result in named
    ]
    sampling = [["snippet", "samples", "statistical", "stopped"]] + [
        [
            label,
            str(result.gross.count),
            ("" if result.cost.margin is None else "±") + number(result.cost.margin, 2),
            _REASONS[result.stopped],
        ]
        for label, result in named
    ]
    unit = "instructions" if summary.unit == "instructions" else "ticks"
    return "\n".join([
        *heading(summary.target, summary.machine, summary.partial), f"settings: {settings}", "",
        *_cost_table(summary), "",
        f"Paoloni's figures, in {unit}:", *table(paper), "",
        f"Sampling, and the interval's statistical part in {summary.unit}:",
        *table(sampling, left=(0, 3)),
    ])  # fmt: skip


def result_as_json(result: Result) -> dict[str, object]:
    return result.identity._asdict() | {
        "ensembles": result.ensembles,
        "total_samples": result.gross.count,
        "cost": asdict(result.cost.net),
        "cost_ticks": asdict(result.cost.ticks),
        "cost_ns": asdict(result.cost.ns),
        "statistical_margin": result.cost.margin,
        "stopped": result.stopped,
        "min_ticks": result.gross.minimum,
        "mean_ticks": result.gross.mean,
        "stddev_ticks": result.gross.deviation,
        "p99_ticks": result.gross.p99,
        "outliers": result.gross.outliers,
        "offset_ticks": result.offset,
        "totals": asdict(result.totals),
        "counters": {},
        "warnings": result.warnings,
    }


def as_json(summary: Summary) -> dict[str, object]:
    return {
        "target": summary.target,
        "unit": summary.unit,
        "emulated": summary.machine.emulated,
        "partial": summary.partial,
        "results": [result_as_json(result) for result in summary.results],
    }

"""The JSON of `run`, `probe` and `show`."""

from dataclasses import asdict

from tscbench.analysis.counters import Count
from tscbench.analysis.distribution import Distribution
from tscbench.analysis.summary import Result, Summary
from tscbench.analysis.sweep import Sweep


def _sweep(sweep: Sweep) -> dict[str, object]:
    identity = {key: value for key, value in sweep.identity._asdict().items() if key != "param"}
    return (
        identity
        | asdict(sweep.line)
        | {
            "fits_all": sweep.fits_all,
            "lines": [asdict(line) for line in sweep.lines],
            "cliffs": [asdict(cliff) for cliff in sweep.cliffs],
        }
    )


def _count(count: Count) -> dict[str, object]:
    return asdict(count.net) | {
        "median": count.median,
        "mad": count.mad,
        "deterministic": count.deterministic,
        "unavailable": count.unavailable,
    }


def _result(result: Result) -> dict[str, object]:
    gross = result.gross
    # A column of samples may be in a unit of time.
    ticks = gross if result.unit in ("cycles", "instructions", "ticks") else Distribution()
    return result.identity._asdict() | {
        "description": result.description,
        "run": result.run,
        "ensembles": len(result.rows) or None,
        "total_samples": gross.count,
        "cost": asdict(result.cost.net),
        "usual_cost": asdict(result.paths.usual),
        "mean_cost": asdict(result.paths.mean),
        "at_most": result.cost.at_most,
        "spreads": {
            name: {"low": low, "high": high} for name, (low, high) in result.cost.spreads.items()
        },
        "cost_ticks": asdict(result.cost.ticks),
        "cost_ns": asdict(result.cost.ns),
        "statistical_margin": result.cost.margin,
        "stopped": result.stopped,
        "min_ticks": ticks.minimum,
        "mean_ticks": ticks.mean,
        "stddev_ticks": ticks.deviation,
        "p99_ticks": ticks.p99,
        "outliers": gross.outliers,
        "offset_ticks": result.offset,
        "totals": asdict(result.totals) if result.totals else None,
        "first_ticks": result.first,
        "events": result.events,
        "seed": result.seed,
        "probe": asdict(result.probe) if result.probe else None,
        "counters": {name: _count(count) for name, count in result.counts.items()},
        "ratios": {name: asdict(ratio) for name, ratio in result.ratios.items()},
        "findings": [
            {"kind": finding.kind, "text": finding.text} | finding.figures
            for finding in result.findings
        ],
        "warnings": result.warnings,
    }


def as_json(summary: Summary) -> dict[str, object]:
    return {
        "target": summary.target,
        "unit": summary.unit,
        "emulated": summary.emulated,
        "partial": summary.partial,
        "machine": summary.setup,
        "warnings": summary.warnings,
        "results": [_result(result) for result in summary.results],
        "correlations": [asdict(correlation) for correlation in summary.correlations],
        "sweeps": [_sweep(sweep) for sweep in summary.sweeps],
    }

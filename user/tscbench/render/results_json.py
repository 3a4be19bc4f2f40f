"""The JSON of `run`, `probe` and `show`."""

from dataclasses import asdict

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


def _result(result: Result) -> dict[str, object]:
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
        "first_ticks": result.first,
        "events": result.events,
        "seed": result.seed,
        "probe": asdict(result.probe) if result.probe else None,
        "counters": {},
        "warnings": result.warnings,
    }


def as_json(summary: Summary) -> dict[str, object]:
    return {
        "target": summary.target,
        "unit": summary.unit,
        "emulated": summary.machine.emulated,
        "partial": summary.partial,
        "results": [_result(result) for result in summary.results],
        "sweeps": [_sweep(sweep) for sweep in summary.sweeps],
    }

"""Prints analyses. NumPy and SciPy load only here, so `list` and `--help` are spared them."""

import json
from collections.abc import Iterable
from typing import TYPE_CHECKING, NamedTuple

import click

from tscbench.amount import Amount
from tscbench.render.text import printable
from tscbench.result import Recording

if TYPE_CHECKING:
    from tscbench.analysis.comparison import Comparison
    from tscbench.analysis.summary import Summary

_GATE_CODES = {"passed": 0, "failed": 3, "undecided": 4}


class Judging(NamedTuple):
    threshold: Amount | None = None
    limit: Amount | None = None


def warn(warnings: Iterable[str]) -> None:
    for warning in warnings:
        click.echo(f"warning: {printable(warning)}", err=True)


def emit(output: str | dict[str, object], warnings: Iterable[str] = ()) -> None:
    click.echo(printable(output) if isinstance(output, str) else json.dumps(output, indent=2))
    warn(warnings)


def exit_code(comparison: "Comparison") -> int:
    return _GATE_CODES[comparison.gate.outcome] if comparison.gate else 0


def print_calibration(recording: Recording, as_json: bool) -> bool:
    """Returns whether it is one."""
    from tscbench.analysis.calibration import calibrate
    from tscbench.render import calibration, overview

    if not recording.is_calibration or not (found := calibrate(recording)).methods:
        return False
    emit(
        calibration.as_json(found) if as_json else calibration.as_text(found),
        overview.warnings_of([chain.result for chain in found.chains]),
    )
    return True


def print_summary(summary: "Summary", as_json: bool, judging: Judging, drawing: bool) -> int:
    """Returns the exit code."""
    from tscbench.analysis.comparison import within_run
    from tscbench.analysis.gate import with_gate
    from tscbench.render import (
        comparison,
        comparison_json,
        explanation,
        imported,
        overview,
        results,
        results_json,
    )

    compared = with_gate(within_run(summary, judging.threshold), judging.limit)
    warnings = overview.warnings(summary) + comparison.warnings(compared)
    has_variants = compared.pairs or compared.unpaired
    if as_json:
        verdicts = comparison_json.as_json(compared) if has_variants else {}
        emit(verdicts | results_json.as_json(summary), warnings)
    else:
        sections = [
            results.as_text(summary) if summary.machine else imported.as_text(summary),
            explanation.in_full(summary) if drawing else explanation.surprises(summary),
            comparison.as_text(compared) if has_variants else "",
        ]
        emit("\n\n".join(filter(None, sections)), warnings)
    return exit_code(compared)


def print_recording(recording: Recording, as_json: bool, judging: Judging) -> int:
    """Of a measurement that has just ended. Returns the exit code."""
    from tscbench.analysis.summary import summarize

    if print_calibration(recording, as_json):
        return 0
    return print_summary(summarize(recording), as_json, judging, drawing=False)

import json
from pathlib import Path

import click

from tscbench.cli.options import json_option
from tscbench.errors import TscbenchError
from tscbench.formats import result_file
from tscbench.render.text import printable
from tscbench.result import Recording


def print_recording(recording: Recording, as_json: bool) -> None:
    # NumPy and SciPy take a third of a second to load, which `list` and `--help` are spared.
    from tscbench.analysis.calibration import calibrate
    from tscbench.analysis.summary import summarize
    from tscbench.render import calibration, results, results_json

    if recording.is_calibration and (found := calibrate(recording)).methods:
        output = calibration.as_json(found) if as_json else calibration.as_text(found)
        warnings = results.warnings([chain.result for chain in found.chains])
    else:
        summary = summarize(recording)
        output = results_json.as_json(summary) if as_json else results.as_text(summary)
        warnings = results.warnings(summary.results)
    click.echo(printable(output) if isinstance(output, str) else json.dumps(output, indent=2))
    for warning in warnings:
        click.echo(f"warning: {printable(warning)}", err=True)


@click.command(epilog="Example: tscbench show stores.jsonl")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@json_option
def show(file: Path, as_json: bool) -> None:
    """Print a result file again, as `run` or `calibrate` did."""
    recording = result_file.read(file)
    failures = "; ".join(recording.failures)
    if not recording.has_samples:
        raise TscbenchError(
            f"{file} holds no measurement: {failures or 'no ensemble was finished'}"
        )
    print_recording(recording, as_json)
    if failures:
        click.echo(f"warning: a run failed: {printable(failures)}", err=True)

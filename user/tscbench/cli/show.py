from pathlib import Path

import click

from tscbench.cli.options import column_option, json_option, verbose_option
from tscbench.cli.printing import Printer, warn
from tscbench.model.recording import Recording


@click.command("show", epilog="Example: tscbench show stores.jsonl")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@column_option
@verbose_option
@json_option
def command(file: Path, column: str | None, verbose: bool, as_json: bool) -> None:
    """Print a file's results, draw their distributions, and say what stands out.

    FILE is a result file, a log of Paoloni's or of time_bench, or a column of samples.
    """
    from tscbench import reading

    content, printer = reading.read(file, column), Printer(as_json, verbose, drawing=True)
    if isinstance(content, Recording) and printer.calibration(content):
        warn(reading.warnings_about(content))
    else:
        printer.summary(reading.summary_of(content))

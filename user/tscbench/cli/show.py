from pathlib import Path

import click

from tscbench.cli.options import column_option, json_option
from tscbench.cli.printing import Judging, print_calibration, print_summary, warn
from tscbench.result import Recording


@click.command(epilog="Example: tscbench show stores.jsonl")
@click.argument("file", type=click.Path(path_type=Path, readable=False))
@column_option
@json_option
def show(file: Path, column: str | None, as_json: bool) -> None:
    """Print a file's results, draw their distributions, and say what stands out.

    FILE is a result file, a log of Paoloni's or of time_bench, or a column of samples.
    """
    from tscbench import reading

    content = reading.read(file, column)
    if isinstance(content, Recording) and print_calibration(content, as_json):
        warn(reading.warnings_about(content))
    else:
        print_summary(reading.summary_of(content), as_json, Judging(), drawing=True)

import click

from tscbench.cli.options import json_option, options_for
from tscbench.cli.printing import Printer
from tscbench.cli.watching import watching
from tscbench.model.request import CalibrationRequest


@click.command("calibrate", epilog="Example: tscbench calibrate --method lfence")
@options_for(CalibrationRequest)
@json_option
def command(as_json: bool, **given: object) -> None:
    """Test this machine's timer by Paoloni's procedure, and name the method to use.

    --ensembles and --samples size the runs of the empty body, --param A..B is the
    range of the store loop, and --method leaves the other methods out.
    """
    from tscbench.measure.calibration import measure_timer

    request, printer = CalibrationRequest.of(given), Printer(as_json)
    with watching(printer.recording) as observer:
        recording = measure_timer(request, observer)
    printer.recording(recording)

"""The `tscbench` command."""

import atexit
import gc
import os
import signal
import sys

# Nothing here uses BLAS, and its idle threads would spin beside a measurement.
os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")

import click

from tscbench.cli.calibrate import calibrate
from tscbench.cli.compare import compare
from tscbench.cli.doctor import doctor
from tscbench.cli.export import export
from tscbench.cli.list import list_snippets
from tscbench.cli.module import module
from tscbench.cli.probe import probe
from tscbench.cli.report import report
from tscbench.cli.run import run
from tscbench.cli.show import show
from tscbench.cli.tune import tune
from tscbench.errors import TscbenchError
from tscbench.render.text import printable
from tscbench.targets.collector import InterruptedRun

EXIT_ERROR = 1
EXIT_INTERRUPTED = 128 + signal.SIGINT


@click.group(
    commands=[
        calibrate,
        compare,
        doctor,
        export,
        list_snippets,
        module,
        probe,
        report,
        run,
        show,
        tune,
    ],
    context_settings={"help_option_names": ["-h", "--help"]},
    epilog="Example: tscbench run stores --param 10",
)
@click.version_option(package_name="tscbench", message="tscbench %(version)s")
def tscbench() -> None:
    """How many cycles does this piece of Linux code take, and how sure are we?"""


def _fail(message: str, code: int) -> None:
    click.echo(f"tscbench: {printable(message)}", err=True)
    sys.exit(code)


def main() -> None:
    # Collecting NumPy's and SciPy's objects on the way out would be a tenth of a short run.
    atexit.register(gc.freeze)
    # Like Ctrl-C, these must unload what we loaded.
    for number in (signal.SIGTERM, signal.SIGHUP):
        if signal.getsignal(number) != signal.SIG_IGN:
            signal.signal(number, signal.default_int_handler)
    try:
        sys.exit(tscbench(prog_name="tscbench", standalone_mode=False))
    except click.ClickException as error:
        error.show()
        sys.exit(error.exit_code)
    except (click.Abort, InterruptedRun):
        _fail("interrupted", EXIT_INTERRUPTED)
    except TscbenchError as error:
        _fail(str(error), EXIT_ERROR)
    except OSError as error:
        _fail(f"{error.filename}: {error.strerror}" if error.filename else str(error), EXIT_ERROR)

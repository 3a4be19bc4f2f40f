import re
import time
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import Any

import click

from tscbench.cli.options import Options, measuring_options, seconds_callback
from tscbench.cli.session import measure_and_print
from tscbench.errors import TscbenchError
from tscbench.render.progress import ProgressBar
from tscbench.result import Run
from tscbench.targets import kernel_source, kernels
from tscbench.targets.collector import Collector
from tscbench.targets.snippet_files import name_modules


def _explain_inlining(function: str, options: Options) -> None:
    header = None
    with suppress(TscbenchError):
        on_vm = options.target.name == "vm"
        kernel = kernels.find(options.kernel) if on_vm else kernels.running()
        header = kernel_source.inline_definition(kernel, function)
    if header:
        raise TscbenchError(
            f"'{function}' is inlined, from {header}, so there is no call to probe; "
            "probe a function that it calls, or time it in a snippet"
        )


def _require_calls(run: Run, own_tasks_only: bool) -> None:
    if run.of_role("snippet"):
        return
    lost = sum((r.missed_calls or 0) + (r.migrated_calls or 0) for r in run.reports)
    raise TscbenchError(
        f"no call of '{run.start.snippet}' was timed ({lost} were missed or migrated); "
        + ("if other tasks or interrupts call it, add --all-tasks" if own_tasks_only
           else "give a command or a --duration in which it is called")
        + (f". The command ended with status {run.command_status}" if run.command_status else "")
    )  # fmt: skip


@click.command(epilog="Example: sudo tscbench probe vfs_read -- head /etc/passwd")
@click.argument("function")
@click.argument("command", nargs=-1, metavar="[-- COMMAND...]")
@click.option(
    "--duration", type=float, callback=seconds_callback, metavar="SECONDS",
    help="End after this long. With no command either, Ctrl-C ends it.",
)  # fmt: skip
@click.option("--all-tasks", is_flag=True, help="Count every call, not only the command's.")
@click.option(
    "--load", "sources", multiple=True, type=click.Path(path_type=Path), metavar="FILE.c",
    help="Build this as a module and load it first.",
)  # fmt: skip
@measuring_options
def probe(
    function: str,
    duration: float | None,
    all_tasks: bool,
    sources: tuple[Path, ...],
    **given: Any,
) -> None:
    """Time the real calls of a kernel function, less the probe's own cost.

    --cpu counts only the calls on that CPU; --ensembles and --samples are ceilings.
    """
    if given["target_name"] == "user":
        raise click.UsageError("a probe needs the module; use --target kernel or vm")
    if given["kernel"] is None and given["cpu_model"] is None:
        given["target_name"] = given["target_name"] or "kernel"
    options = replace(Options(**given), probing=True)
    if not re.fullmatch(r"(\w{1,55}:)?[\w.]{1,70}", function, re.ASCII):
        raise click.UsageError(f"{function!r} is no function's name; write NAME or MODULE:NAME")
    if options.params:
        raise click.UsageError("a probe times calls as they happen; leave --param out")
    if options.target.name == "vm" and not (options.command or duration):
        raise click.UsageError("on --target vm, give a command after -- or a --duration")

    def measure(collector: Collector, bar: ProgressBar) -> None:
        start = time.monotonic()
        settings = options.settings(collector.recording) | {
            "probe": 1,
            "ensembles": options.ensembles,
            "samples": options.samples,
            "duration_ms": duration and max(round(duration * 1000), 1),
            "children_of": 0 if all_tasks else None,
        }

        def show_progress(rounds: int) -> None:
            if duration and not options.command:
                bar.show(function, (time.monotonic() - start) / duration)

        try:
            run = collector.run(function, settings, show_progress)
        except TscbenchError as error:
            if "unknown function" in str(error) or "was inlined" in str(error):
                _explain_inlining(function, options)
            raise
        collector.relay_output()
        _require_calls(run, bool(options.command) and not all_tasks)

    measure_and_print(options, name_modules(list(sources)), measure)

"""A collector for the length of one command, and what remains when it is cut short."""

import signal
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, contextmanager
from importlib import import_module

from tscbench.cli.options import Options
from tscbench.cli.printing import Judging, print_recording
from tscbench.errors import TscbenchError
from tscbench.formats import output_file
from tscbench.render.progress import ProgressBar
from tscbench.result import Recording
from tscbench.targets.collector import Collector, InterruptedRun
from tscbench.targets.launch import launch
from tscbench.targets.snippet_files import SnippetFile


@contextmanager
def _deferring_signals(collector: Collector) -> Iterator[None]:
    def interrupt(number: int, frame: object) -> None:
        collector.interrupted = True

    before = {
        number: signal.signal(number, interrupt)
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)
        if signal.getsignal(number) != signal.SIG_IGN or number == signal.SIGINT
    }
    try:
        yield
    finally:
        for number, handler in before.items():
            signal.signal(number, handler)


@contextmanager
def connect(
    options: Options, files: list[SnippetFile], recording: Recording
) -> Iterator[Collector]:
    with (
        output_file.writing(options.output, lambda: recording.has_samples) as store,
        launch(options.target, files) as (link, notes),
    ):
        collector = Collector(link, recording, store, options.timeout)
        with _deferring_signals(collector):
            collector.start()
            for note in notes:
                collector.note(note)
            yield collector
            collector.finish()


def measure_and_print(
    options: Options,
    files: list[SnippetFile],
    measure: Callable[[Collector, ProgressBar], None],
    judging: Judging | None = None,
) -> int:
    """Returns the exit code."""
    recording = Recording()
    try:
        with (
            ThreadPoolExecutor() as background,
            connect(options, files, recording) as collector,
            closing(ProgressBar()) as bar,
        ):
            if options.target.name == "vm":
                # Nothing can disturb a count, so the slow imports need not wait for it.
                background.submit(import_module, "tscbench.analysis.summary")
            measure(collector, bar)
    except (TscbenchError, InterruptedRun):
        if recording.has_samples:
            print_recording(recording, options.as_json, Judging())
        raise
    return print_recording(recording, options.as_json, judging or Judging())

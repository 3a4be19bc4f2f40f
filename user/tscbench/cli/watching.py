"""Follows a measurement in the terminal."""

import signal
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager

from tscbench.measure.session import Observer
from tscbench.model.recording import Recording
from tscbench.render.progress import ProgressBar


@contextmanager
def watching(print_partial: Callable[[Recording], object] = lambda _: None) -> Iterator[Observer]:
    # A shell starts a background job with SIGINT ignored, yet 'kill -INT' is how to end a probe.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    with closing(ProgressBar()) as bar:

        def cut_short(recording: Recording) -> None:
            bar.close()
            print_partial(recording)

        yield Observer(bar.show, cut_short, stderr=None)

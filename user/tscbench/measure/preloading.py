"""Imports NumPy and SciPy during the first samples, since loading takes as long as sampling."""

import os
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from importlib import import_module

from tscbench.machine.view import View
from tscbench.model.recording import Recording
from tscbench.targets.target import Target


def _import_on(cpus: set[int]) -> None:
    # On Linux, pid 0 means the calling thread, so the main thread keeps its affinity.
    os.sched_setaffinity(0, cpus)
    import_module("tscbench.analysis.summary")


@contextmanager
def analysis(target: Target, measured: tuple[int, ...], recording: Recording) -> Iterator[None]:
    """Imports the analysis in the background, if there is a core that is not being measured."""
    spare, view = os.sched_getaffinity(0), View(recording.facts)
    if not target.in_guest:
        spare = spare.difference(measured, *map(view.siblings, measured)) if measured else set()
    with ThreadPoolExecutor() as background:
        if spare:
            background.submit(_import_on, spare)
        yield

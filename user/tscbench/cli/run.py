from functools import partial
from typing import Any

import click

from tscbench.cli import selection
from tscbench.cli.options import Options, measuring_options
from tscbench.cli.sampling import sample
from tscbench.cli.session import measure_and_print
from tscbench.errors import TscbenchError
from tscbench.render.progress import ProgressBar
from tscbench.result import Snippet
from tscbench.targets.collector import Collector


def _check_param(snippet: Snippet, param: int) -> None:
    """Before any run, so that a long list does not fail at its end."""
    most = snippet.param_max or 2**64 - 1
    if not snippet.param_min <= param <= most:
        raise TscbenchError(
            f"param={param} is outside what '{snippet.name}' accepts; "
            f"give {snippet.param_min} to {most}"
        )


@click.command(epilog="Example: tscbench run 'chain_add_*' stores")
@click.argument("words", nargs=-1, required=True, metavar="(NAME | GLOB | FILE.c)...")
@measuring_options
def run(words: tuple[str, ...], **given: Any) -> None:
    """Measure snippets: built in, in loaded modules, or in your own file.

    Without --ensembles, each is sampled until the statistical part of its interval
    is within 0.25 cycle or 0.5%, or for 2 seconds.
    """
    options = Options(**given)
    files = selection.files_among(words)

    def measure(collector: Collector, bar: ProgressBar) -> None:
        jobs = [
            (snippet, param)
            for snippet in selection.select(words, files, collector.snippets)
            for param in options.params or [snippet.param_default]
        ]
        for snippet, param in jobs:
            _check_param(snippet, param)

        def show_progress(index: int, share: float) -> None:
            bar.show(jobs[index][0].name, (index + share) / len(jobs))

        for index, (snippet, param) in enumerate(jobs):
            settings = options.settings() | {"param": param}
            sample(collector, snippet.full_name, settings, options, partial(show_progress, index))

    measure_and_print(options, files, measure)

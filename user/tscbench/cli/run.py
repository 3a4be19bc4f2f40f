import tempfile
from functools import partial
from pathlib import Path
from typing import Any

import click

from tscbench.cli import selection
from tscbench.cli.options import Options, measuring_options
from tscbench.cli.sampling import sample
from tscbench.cli.session import measure_and_print
from tscbench.errors import TscbenchError
from tscbench.render.progress import ProgressBar
from tscbench.result import Snippet
from tscbench.targets import inline_asm
from tscbench.targets.collector import Collector, UnsuitedSnippet

CONTEXTS = ["irq-off", "preempt-off", "softirq", "task"]
MOST_IN_A_BATCH = 1_000_000


def _check_param(snippet: Snippet, param: int) -> None:
    """Before any run, so that a long list does not fail at its end."""
    most = snippet.param_max or 2**64 - 1
    if not snippet.param_min <= param <= most:
        raise TscbenchError(
            f"param={param} is outside what '{snippet.name}' accepts; "
            f"give {snippet.param_min} to {most}"
        )


def _run(words: tuple[str, ...], options: Options, settings: dict[str, object]) -> None:
    files = selection.files_among(words)

    def measure(collector: Collector, bar: ProgressBar) -> None:
        chosen = selection.select(words, files, collector.snippets)
        demanded = selection.select(
            [word for word in words if not selection.is_glob(word)], files, collector.snippets
        )
        jobs = [(s, param) for s in chosen for param in options.params or [s.param_default]]
        for snippet, param in jobs:
            _check_param(snippet, param)

        def show_progress(index: int, share: float) -> None:
            bar.show(jobs[index][0].name, (index + share) / len(jobs))

        for index, (snippet, param) in enumerate(jobs):
            its = options.settings() | settings | {"param": param}
            try:
                if snippet in chosen:
                    sample(
                        collector, snippet.full_name, its, options, partial(show_progress, index)
                    )
            except UnsuitedSnippet as reason:
                chosen.remove(snippet)
                if snippet in demanded or not chosen:
                    raise
                click.echo(f"warning: left out: {reason}", err=True)

    measure_and_print(options, files, measure)


@click.command(epilog="Example: tscbench run mem_copy --param 64..4096x2")
@click.argument("words", nargs=-1, metavar="(NAME | GLOB | FILE.c)...")
@click.option(
    "--asm", "texts", multiple=True, metavar="TEXT",
    help="Instructions in AT&T syntax. RAX is param, and RSI points to 4 KiB.",
)  # fmt: skip
@click.option(
    "--repeat", type=click.IntRange(1, inline_asm.MOST_REPEATS), metavar="N",
    help="Copies of each --asm, in a row.",
)  # fmt: skip
@click.option("--context", type=click.Choice(CONTEXTS), help="Default: the snippet's own.")
@click.option(
    "--batch", type=click.IntRange(1, MOST_IN_A_BATCH), metavar="N",
    help="Executions in one window: throughput, not latency.",
)  # fmt: skip
@click.option("--cold", is_flag=True, help="Flush the code and declared data before each sample.")
@click.option(
    "--seed", type=click.IntRange(0, 2**63), default=1, metavar="N",
    help="For tscbench_random(). Default: 1.",
)  # fmt: skip
@measuring_options
def run(
    words: tuple[str, ...],
    texts: tuple[str, ...],
    repeat: int | None,
    context: str | None,
    batch: int | None,
    cold: bool,
    **given: Any,
) -> None:
    """Measure snippets: built in, in loaded modules, or in your own file.

    Without --ensembles, each is sampled until the statistical part of its interval
    is within 0.25 cycle or 0.5%, or for 2 seconds.
    """
    if not words and not texts:
        raise click.UsageError("name a snippet, a glob or a FILE.c, or give --asm")
    if repeat and not texts:
        raise click.UsageError("--repeat is for --asm; to repeat a snippet, use --batch")
    options = Options(**given)
    with tempfile.TemporaryDirectory(prefix="tscbench-") as folder:
        if texts:
            words += (str(inline_asm.write(texts, repeat or 1, Path(folder))),)
        _run(words, options, {"context": context, "batch": batch, "cold": 1 if cold else None})

import tempfile
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import click

from tscbench.amount import Amount
from tscbench.cli import selection
from tscbench.cli.counting import count, counters_option
from tscbench.cli.options import Options, gate_option, measuring_options, threshold_option
from tscbench.cli.printing import Judging
from tscbench.cli.sampling import interleave, sample
from tscbench.cli.session import measure_and_print
from tscbench.errors import TscbenchError
from tscbench.render.progress import ProgressBar
from tscbench.result import Job, Snippet, Variants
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


def _show_progress(bar: ProgressBar, label: str, index: int, count: int, share: float) -> None:
    bar.show(label, (index + share) / count)


def _in_turn(
    collector: Collector,
    jobs: list[Job],
    optional: set[str],
    settings: dict[str, object],
    options: Options,
    bar: ProgressBar,
) -> None:
    """A snippet that only a glob named is left out if it does not suit the context."""
    left_out: set[str] = set()

    for index, job in enumerate(jobs):
        name = job.full_name
        try:
            if name not in left_out:
                its = settings | {"param": job.param}
                progress = partial(_show_progress, bar, job.snippet, index, len(jobs))
                sample(collector, name, its, options, progress)
                count(collector, name, its, options)
        except UnsuitedSnippet as reason:
            left_out.add(name)
            if name not in optional or len(left_out) == len({job.full_name for job in jobs}):
                raise
            click.echo(f"warning: left out: {reason}", err=True)


def _run(
    words: tuple[str, ...],
    assembly: Path | None,
    options: Options,
    given: dict[str, object],
    judging: Judging | None,
) -> int:
    words += (str(assembly),) if assembly else ()
    files = [
        replace(file, alias=file.path.name) if file.path == assembly else file
        for file in selection.files_among(words)
    ]

    def measure(collector: Collector, bar: ProgressBar) -> None:
        settings = options.settings(collector.recording) | given
        chosen = selection.select(words, files, collector.snippets, as_written=judging is not None)
        demanded = selection.select(
            [word for word in words if not selection.is_glob(word)], files, collector.snippets
        )
        jobs = []
        for snippet in chosen:
            collector.note(snippet)
            for param in options.params or [snippet.param_default]:
                _check_param(snippet, param)
                jobs.append(Job(snippet.module, snippet.name, param))
        if judging is None:
            optional = {snippet.full_name for snippet in chosen if snippet not in demanded}
            _in_turn(collector, jobs, optional, settings, options, bar)
            return
        groups = selection.variants(jobs, files, bool(options.params))
        for index, variants in enumerate(groups):
            collector.note(Variants(variants))
            group = [job for job in variants if job]
            interleave(
                collector, group, settings, options,
                partial(_show_progress, bar, group[0].snippet, index, len(groups)),
            )  # fmt: skip
            for job in group:
                count(collector, job.full_name, settings | {"param": job.param}, options)

    return measure_and_print(options, files, measure, judging)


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
@click.option(
    "--compare", "comparing", is_flag=True,
    help="Interleave the snippets, and judge each against the first.",
)  # fmt: skip
@counters_option
@threshold_option
@gate_option
@measuring_options
def run(
    words: tuple[str, ...],
    texts: tuple[str, ...],
    repeat: int | None,
    context: str | None,
    batch: int | None,
    cold: bool,
    comparing: bool,
    threshold: Amount | None,
    limit: Amount | None,
    **given: Any,
) -> int:
    """Measure snippets: built in, in loaded modules, or in your own file.

    Without --ensembles, each is sampled until the statistical part of its interval
    is within 0.25 cycle or 0.5%, or for 2 seconds.
    """
    if not words and not texts:
        raise click.UsageError("name a snippet, a glob or a FILE.c, or give --asm")
    if repeat and not texts:
        raise click.UsageError("--repeat is for --asm; to repeat a snippet, use --batch")
    if (threshold or limit) and not comparing:
        raise click.UsageError("--threshold and --fail-above judge a comparison; add --compare")
    options = Options(**given, batch=batch, timing_files=True)
    settings: dict[str, object] = {"context": context, "batch": batch, "cold": 1 if cold else None}
    with tempfile.TemporaryDirectory(prefix="tscbench-") as folder:
        assembly = inline_asm.write(texts, repeat or 1, Path(folder)) if texts else None
        judging = Judging(threshold, limit) if comparing else None
        return _run(words, assembly, options, settings, judging)

"""Decides how long to sample one snippet."""

import time
from collections.abc import Callable

from tscbench.cli.options import MOST_RAW_SAMPLES, Options
from tscbench.result import Run, Stop, StopReason
from tscbench.targets.collector import Collector

SECONDS_A_SNIPPET = 2.0
_SETS_A_BATCH = 8
# Twice through the alignments.
_ROUNDS_A_SET = 32
_LEAST_BATCHES = 2
_LONGEST_SET_SECONDS = 0.06
# Instruction counts do not vary by chance, so one round a set is enough.
_ENSEMBLES_ON_VM = 8


def sample(
    collector: Collector,
    snippet: str,
    settings: dict[str, object],
    options: Options,
    progress: Callable[[float], None],
    seconds: float = SECONDS_A_SNIPPET,
) -> None:
    ensembles = options.ensembles or (_ENSEMBLES_ON_VM if options.target.name == "vm" else None)
    settings = settings | {"samples": options.samples, "seed": options.seed}
    reason: StopReason = "count"
    if ensembles:
        settings["ensembles"] = ensembles
        run = collector.run(snippet, settings, lambda rounds: progress(rounds / ensembles))
    else:
        run, reason = _until_precise(collector, snippet, settings, options, progress, seconds)
    collector.note(Stop(run.start.run, reason))


def _until_precise(
    collector: Collector,
    snippet: str,
    settings: dict[str, object],
    options: Options,
    progress: Callable[[float], None],
    seconds: float,
) -> tuple[Run, StopReason]:
    from tscbench.analysis.rounds import group
    from tscbench.analysis.summary import net_cost

    start = time.monotonic()

    def share_spent() -> float:
        return min((time.monotonic() - start) / seconds, 1)

    batch_size = _SETS_A_BATCH * _ROUNDS_A_SET
    if options.raw and options.samples:
        batch_size = min(
            batch_size, MOST_RAW_SAMPLES // options.samples // max(len(options.cpus), 1)
        )
    runs: list[Run] = []
    next_look = _LEAST_BATCHES
    while True:
        set_seconds = min((1 - share_spent()) * seconds / _SETS_A_BATCH, _LONGEST_SET_SECONDS)
        batch = {
            "seed": options.seed + len(runs),
            "sets": _SETS_A_BATCH,
            "ensembles": batch_size,
            "set_ms": max(round(set_seconds * 1000), 1),
        }
        runs.append(collector.run(snippet, settings | batch, lambda _: progress(share_spent())))
        progress(share_spent())
        out_of_time = share_spent() == 1
        if len(runs) >= next_look or out_of_time:
            # Each look costs time, and is a chance to stop on a lucky interval.
            next_look += next_look // 2
            if all(net_cost(series, collector.recording)[1].precise for series in group(runs)):
                return runs[-1], "precision"
        if out_of_time:
            return runs[-1], "time"

"""Decides how long to sample, and in what order."""

import time
from collections.abc import Callable

from tscbench.cli.options import MOST_RAW_SAMPLES, Options
from tscbench.result import Job, Run, Stop, StopReason
from tscbench.targets.collector import Collector

SECONDS_A_SNIPPET = 2.0
# Once through the placements of the data.
_SETS_A_BATCH = 8
# Once through the alignments.
_ROUNDS_A_SET = 16
_LEAST_BATCHES = 4
_LONGEST_SET_SECONDS = 0.03
# 50 million instructions, so that all but very long bodies get the same number of executions.
_LONGEST_ENSEMBLE_US_ON_VM = 50_000


def sample(
    collector: Collector,
    snippet: str,
    settings: dict[str, object],
    options: Options,
    progress: Callable[[float], None],
) -> None:
    ensembles = options.fixed_ensembles
    settings = settings | {"samples": options.samples, "seed": options.seed}
    if options.target.name == "vm" and not options.samples:
        settings["ensemble_us"] = _LONGEST_ENSEMBLE_US_ON_VM
    reason: StopReason = "count"
    if ensembles:
        settings["ensembles"] = ensembles
        run = collector.run(snippet, settings, lambda rounds: progress(rounds / ensembles))
    else:
        run, reason = _until_precise(collector, snippet, settings, options, progress)
    collector.note(Stop(run.start.run, reason))


def _precise(runs: list[Run], collector: Collector) -> bool:
    from tscbench.analysis.rounds import group
    from tscbench.analysis.summary import net_cost

    return all(net_cost(series, collector.recording)[1].precise for series in group(runs))


def _until_precise(
    collector: Collector,
    snippet: str,
    settings: dict[str, object],
    options: Options,
    progress: Callable[[float], None],
) -> tuple[Run, StopReason]:
    start = time.monotonic()

    def share_spent() -> float:
        return min((time.monotonic() - start) / SECONDS_A_SNIPPET, 1)

    batch_size = _SETS_A_BATCH * _ROUNDS_A_SET
    if options.raw and options.samples:
        batch_size = min(
            batch_size, MOST_RAW_SAMPLES // options.samples // max(len(options.cpus), 1)
        )
    runs: list[Run] = []
    next_look = _LEAST_BATCHES
    while True:
        seconds_left = (1 - share_spent()) * SECONDS_A_SNIPPET
        set_seconds = min(seconds_left / _SETS_A_BATCH, _LONGEST_SET_SECONDS)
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
            if _precise(runs, collector):
                return runs[-1], "precision"
        if out_of_time:
            return runs[-1], "time"


def interleave(
    collector: Collector,
    jobs: list[Job],
    settings: dict[str, object],
    options: Options,
    progress: Callable[[float], None],
    seconds_each: float = SECONDS_A_SNIPPET,
) -> None:
    """One set of each in turn, there and back, so that the machine's moods fall on all alike."""
    if options.target.name == "vm":
        # A guest has no moods, and each run starts from the same state.
        for job in jobs:
            sample(collector, job.full_name, settings | {"param": job.param}, options, progress)
        return
    ensembles = options.fixed_ensembles
    sets = min(ensembles or _SETS_A_BATCH, _SETS_A_BATCH)
    runs: list[Run] = []
    start, next_look = time.monotonic(), _LEAST_BATCHES * _SETS_A_BATCH
    reason: StopReason | None = None
    while reason is None:
        turn = len(runs) // len(jobs)
        one_set = settings | {"samples": options.samples, "seed": options.seed + turn, "sets": 1}
        if ensembles:
            one_set["ensembles"] = len(range(turn, ensembles, sets))
        else:
            one_set |= {"ensembles": _ROUNDS_A_SET, "set_ms": round(_LONGEST_SET_SECONDS * 1000)}
        for job in jobs[:: -1 if turn % 2 else 1]:
            runs.append(
                collector.run(job.full_name, one_set | {"param": job.param}, lambda _: None)
            )
        spent = (time.monotonic() - start) / seconds_each / len(jobs)
        progress((turn + 1) / sets if ensembles else min(spent, 1))
        if ensembles:
            reason = "count" if turn + 1 == sets else None
        elif spent >= 1 and turn + 1 >= sets:
            reason = "time"
        elif turn + 1 >= next_look:
            next_look += next_look // 2
            reason = "precision" if _precise(runs, collector) else None
    for run in runs[-len(jobs) :]:
        collector.note(Stop(run.start.run, reason))

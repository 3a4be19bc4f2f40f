"""The same work under each timer, in turns, so that all meet the same machine."""

from statistics import median

from bench.goal import Goal
from bench.machine import LOADS, run, timed, under
from bench.peers import WORK, Peers
from tscbench.render.text import table

TURNS = 3
BATCH = 1000
BARE_WINDOWS = 10**6
TIMERS = ["tscbench", "the paper", "bare loop", f"--batch {BATCH}", "Google Benchmark"]


def _ours(work, *options):
    output, seconds = timed(run, work, "--param", WORK[work][0], *options)
    return output["results"][0], seconds


def _turn(peers, work):
    """Cycles and seconds by timer. The peers' ticks and nanoseconds go by our reference."""
    result, seconds = _ours(work)
    a_ns = result["cost"]["high"] / result["cost_ns"]["high"]
    batched, batch_seconds = _ours(work, "--batch", BATCH)
    google_ns, google_seconds = peers.google(work)
    bare, empty = (peers.bare_seconds(name, BARE_WINDOWS) for name in (work, "empty"))
    return result["cost"]["high"] / result["cost_ticks"]["high"], {
        "tscbench": (result["cost"]["value"], seconds),
        "bare loop": ((bare - empty) / BARE_WINDOWS * 1e9 * a_ns, bare),
        f"--batch {BATCH}": (batched["cost"]["value"], batch_seconds),
        "Google Benchmark": (google_ns * a_ns, google_seconds),
    }


def _rows(peers, load, turns):
    offset, _ = peers.paper("empty")
    for work, (_, known) in WORK.items():
        cycles_a_tick, its = zip(*(_turn(peers, work) for _ in range(TURNS)), strict=True)
        turns += its
        cells = {
            name: [*map(median, zip(*(one[name] for one in its), strict=True))] for name in its[0]
        }
        ticks, seconds = peers.paper(work)
        cells["the paper"] = (ticks - offset) * median(cycles_a_tick), seconds
        yield [
            work,
            load,
            str(known or ""),
            *("{:.1f} ({:.2f} s)".format(*cells[name]) for name in TIMERS),
        ]


def measure(folder):
    peers, rows, goals = Peers(folder), [["work", "other core", "known", *TIMERS]], []
    for load in LOADS:
        turns = []
        with under(load):
            rows += _rows(peers, load, turns)
        ours, theirs = (median(turn[name][1] for turn in turns) for name in (TIMERS[0], TIMERS[-1]))
        goals += [
            Goal(f"whole command, {load}: median seconds", ours),
            Goal(f"whole command, {load} / Google Benchmark's", ours / theirs, 1),
        ]
    print("\nCore cycles for one execution (and the time to answer). The first three timers")
    print("give its latency, the last two its throughput:", *table(rows, (0, 1)), sep="\n")
    return goals

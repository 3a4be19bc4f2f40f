"""Verdicts with the default thresholds, where the truth is known."""

from collections import Counter

from bench import peers
from bench.goal import Goal
from bench.machine import HERE, LOADS, run, under
from support.project import tscbench, tscbench_json

ADDS = ["chain_add_16", "chain_add_17"]
TRIALS = 20
TURNS = 2 * TRIALS // len(peers.WORK)


def _count(title, outputs):
    found = Counter(pair["verdict"] for output in outputs for pair in output["comparisons"])
    print(f"{title:<44}{dict(found)}")
    return found


def _between_runs(folder, before, after):
    for name, arguments in (("before", before), ("after", after)):
        tscbench("run", *arguments, *HERE, "-o", folder / name)
    return tscbench_json("compare", folder / "before", folder / "after")


def _alike_within_a_run(folder):
    """Two files with the same bodies, which land at different addresses."""
    copies = [folder / "one.c", folder / "other.c"]
    for copy in copies:
        copy.write_text(f'#include "{peers.SOURCES}/snippets.c"\n')
    return (run(*copies, "--compare") for _ in range(TURNS))


def _alike_between_runs(folder):
    for work, (param, _) in list(peers.WORK.items()) * TURNS:
        yield _between_runs(folder, *[[work, "--param", param]] * 2)


def measure(folder):
    print()
    goals = []
    for where, outputs in (
        ("within a run", _alike_within_a_run),
        ("between runs", _alike_between_runs),
    ):
        alike = _count(f"each work against itself, {where}", outputs(folder))
        goals += [
            Goal(f"of 40 alike, {where}: faster or slower", alike["faster"] + alike["slower"], 2),
            Goal("of those 40: same", alike["same"], least=24),
        ]
    for load in LOADS:
        with under(load):
            title = f"16 against 17 add, within a run, {load}"
            found = _count(title, (run(*ADDS, "--compare") for _ in range(TRIALS)))
        goals.append(Goal(f"{title}: slower, of 20", found["slower"], least=19))
    before, after = (["--asm", "add %rax,%rax", "--repeat", links] for links in (16, 17))
    title = "16 against 17 add, between runs"
    found = _count(title, (_between_runs(folder, before, after) for _ in range(TRIALS)))
    return [*goals, Goal(f"{title}: slower, of 20", found["slower"], least=19)]

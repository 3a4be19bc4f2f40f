"""Chains of known cost that are not the reference, with default settings."""

from collections import defaultdict
from dataclasses import dataclass, replace
from statistics import mean

from bench.goal import Goal
from bench.machine import LOADS, run, under

LATENCIES = {"add": 1, "crc32": 3}
LINKS = range(1, 31)
# By how deep the anchor's tree is from them. RAX and RSI are param and state.
LEAVES = ["rbx", "rcx", "rdx", "rdi", "r8", "r9"]
SHALLOW, SHALLOWEST = ["r10", "r11", "r12", "r13"], ["r14"]
# Where a chain starts: its declaration, and its register. Loading the constant takes a cycle.
STARTS = {
    "param": ("", "param"),
    "constant": ("unsigned long x = 5;", "x"),
    "state": ("", "state"),
} | {
    name: (f'register unsigned long x asm("{name}"); asm volatile("" : "=r"(x));', "x")
    for name in LEAVES + SHALLOW + SHALLOWEST
}
FEW_LINKS = (1, 8, 30)


def _write(path):
    lines = ["#include <tscbench/snippet.h>"]
    for start, (declaration, variable) in STARTS.items():
        for instruction in LATENCIES:
            for links in LINKS if start == "param" else FEW_LINKS:
                code = f".rept {links}; {instruction} %0, %0; .endr"
                body = f'{declaration} asm volatile("{code}" : "+r"({variable}));'
                lines.append(f"TSCBENCH({start}_{instruction}_{links:02}) {{ {body} }}")
    path.write_text("\n".join(lines))


@dataclass
class Chain:
    error: float
    known: int
    in_interval: bool
    warned: bool

    @property
    def exact(self):
        return abs(self.error) <= max(0.25, self.known / 200)

    @property
    def close(self):
        return abs(self.error) <= 1


def _by_start(results):
    found = defaultdict(list)
    for result in results:
        start, instruction, links = result["snippet"].split("_")
        known = int(links) * LATENCIES[instruction] + (start == "constant")
        cost = result["cost"]
        inside = cost["low"] <= known <= cost["high"]
        found[start].append(Chain(cost["value"] - known, known, inside, bool(result["warnings"])))
    return found


def _goals(chains, load):
    def percent(quality, starts):
        return 100 * mean(getattr(chain, quality) for start in starts for chain in chains[start])

    def worst(*starts):
        return max(abs(chain.error) for start in starts for chain in chains[start])

    elsewhere = ["constant", "state", *LEAVES]
    silent = sum(not (chain.exact or chain.warned) for chain in chains["param"])
    relative = max(abs(chain.error) / max(0.5, chain.known / 100) for chain in chains["param"])
    goals = [
        Goal("from param: % within 0.25 cycle or 0.5%", percent("exact", ["param"]), least=95),
        Goal("from param: outside that with no warning", silent),
        Goal("from param: worst error, cycles", worst("param")),
        Goal("from param: worst error / (0.5 cycle or 1%)", relative, 1),
        Goal("from elsewhere but R10-R14: % within 1 cycle", percent("close", elsewhere), least=95),
        Goal("in R10-R14: % within 1 cycle", percent("close", SHALLOW + SHALLOWEST)),
        Goal("in all but R14: worst error, cycles", worst(*elsewhere, *SHALLOW), 1.5),
        Goal("% of intervals that hold the known cost", percent("in_interval", STARTS), least=90),
    ]
    return [replace(goal, what=f"{load}, {goal.what}") for goal in goals]


def measure(folder):
    _write(folder / "chains.c")
    goals = []
    print(f"\n{'chains from':<20}{'count':>6}  errors, core cycles")
    for load in LOADS:
        with under(load):
            found = _by_start(run(folder / "chains.c")["results"])
        for start, chains in found.items():
            low, *_, high = sorted(chain.error for chain in chains)
            print(f"{f'{start}, {load}':<20}{len(chains):6}  {low:+.2f} to {high:+.2f}")
        goals += _goals(found, load)
    return goals

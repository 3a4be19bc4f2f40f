"""Chains of known cost that are not the reference, with default settings."""

from collections import defaultdict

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


def _errors(results):
    """By start: each chain's error, its known cost, and whether the interval holds that."""
    found = defaultdict(list)
    for result in results:
        start, instruction, links = result["snippet"].split("_")
        known = int(links) * LATENCIES[instruction] + (start == "constant")
        cost = result["cost"]
        found[start].append((cost["value"] - known, known, cost["low"] <= known <= cost["high"]))
    return found


def _goals(errors, load):
    def share(starts, test):
        chains = [chain for start in starts for chain in errors[start]]
        return 100 * sum(test(*chain) for chain in chains) / len(chains)

    def worst(*starts):
        return max(abs(error) for start in starts for error, _, _ in errors[start])

    exact = share(["param"], lambda error, known, _: abs(error) <= max(0.25, known / 200))
    elsewhere = ["constant", "state", *LEAVES]

    def close(starts):
        return share(starts, lambda error, *_: abs(error) <= 1)

    return [
        Goal(f"{load}, from param: % within 0.25 cycle or 0.5%", exact, least=95),
        Goal(f"{load}, from param: worst error, cycles", worst("param"), 0.5),
        Goal(f"{load}, from elsewhere but R10-R14: % within 1 cycle", close(elsewhere), least=95),
        Goal(f"{load}, in R10-R14: % within 1 cycle", close(SHALLOW + SHALLOWEST)),
        Goal(f"{load}, in all but R14: worst error, cycles", worst(*elsewhere, *SHALLOW), 1.5),
        Goal(
            f"{load}: % of intervals that hold the known cost",
            share(STARTS, lambda *chain: chain[2]),
            least=90,
        ),
    ]


def measure(folder):
    _write(folder / "chains.c")
    goals = []
    print(f"\n{'chains from':<20}{'count':>6}  errors, core cycles")
    for load in LOADS:
        with under(load):
            errors = _errors(run(folder / "chains.c")["results"])
        for start, chains in errors.items():
            low, *_, high = sorted(error for error, _, _ in chains)
            print(f"{f'{start}, {load}':<20}{len(chains):6}  {low:+.2f} to {high:+.2f}")
        goals += _goals(errors, load)
    return goals

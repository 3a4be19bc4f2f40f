"""Chains of known cost that are not the reference, with default settings."""

from bench.goal import Goal
from support.project import tscbench_json

LATENCIES = {"add": 1, "crc32": 3}
LINKS = range(1, 31)
# Where a chain starts: its declaration, and its register. Loading the constant takes a cycle.
STARTS = {
    "param": ("", "param"),
    "constant": ("unsigned long x = 5;", "x"),
    "state": ("", "state"),
} | {
    name: (f'register unsigned long x asm("{name}"); asm volatile("" : "=r"(x));', "x")
    for name in ("rbx", "r8", "r13")
}
FEW_LINKS = (1, 8, 30)


def _write(path):
    lines = ["#include <tscbench/snippet.h>"]
    for start, (declaration, variable) in STARTS.items():
        for instruction in LATENCIES:
            for links in LINKS if start in ("param", "constant") else FEW_LINKS:
                code = f".rept {links}; {instruction} %0, %0; .endr"
                body = f'{declaration} asm volatile("{code}" : "+r"({variable}));'
                lines.append(f"TSCBENCH({start}_{instruction}_{links:02}) {{ {body} }}")
    path.write_text("\n".join(lines))


def measure(folder):
    _write(folder / "chains.c")
    results = tscbench_json("run", folder / "chains.c", "--target", "user")["results"]
    errors = {start: [] for start in STARTS}
    paper_errors = []
    print(f"\n{'chain':<20}{'known':>6}{'ours':>8}{'error':>7}{'the paper':>11}  (core cycles)")
    for result in results:
        start, instruction, links = result["snippet"].split("_")
        known, cost = int(links) * LATENCIES[instruction], result["cost"]
        cycles_a_tick = cost["high"] / result["cost_ticks"]["high"]
        paper = (result["min_ticks"] - result["offset_ticks"]) * cycles_a_tick
        error = cost["value"] - known
        errors[start].append((abs(error), max(0.5, known / 100)))
        paper_errors.append(abs(paper - known))
        print(
            f"{result['snippet']:<20}{known:6}{cost['value']:8.2f}{error:+7.2f}{paper:11.1f}"
            + ("  (warned)" if result["warnings"] else "")
        )

    def worst(*starts):
        return max(error for start in starts for error, _ in errors[start])

    return [
        Goal("from param: worst error, cycles", worst("param")),
        Goal(
            "from param: worst error / (0.5 cycle or 1%)", max(e / t for e, t in errors["param"]), 1
        ),
        Goal("from a constant or state: worst error, cycles", worst("constant", "state"), 1.5),
        Goal("in RBX or R8: worst error, cycles", worst("rbx", "r8"), 1.5),
        Goal("in R13, which the anchor does not consume: worst error, cycles", worst("r13")),
        Goal("the paper's estimator: worst error, cycles", max(paper_errors)),
    ]

"""Assembly from the command line, the cache levels, cold loads and batches."""

from itertools import pairwise

from bench.goal import Goal
from bench.machine import run

# Neighbouring sizes within this ratio are a plateau, and plateaus this far apart are levels.
FLAT, STEP = 1.2, 1.4


def _costs(*arguments):
    results = run(*arguments)["results"]
    return {result["param"]: result["cost"]["value"] for result in results}


def _cost(*arguments):
    (cost,) = _costs(*arguments).values()
    return cost


def measure(folder):
    chase = _costs("mem_chase", "--param", "4K..256Mx2")
    print(f"\n{'working set, KiB':<18}{'cycles':>8}")
    for size, cost in chase.items():
        print(f"{size >> 10:<18}{cost:8.1f}")
    levels = []
    for smaller, larger in pairwise(chase.values()):
        if max(smaller, larger) < FLAT * min(smaller, larger) and smaller > STEP * max(
            levels, default=0
        ):
            levels.append(smaller)
    imul = ["--asm", "imul %rax,%rax", "--repeat", 16]
    hot, cold = _cost("mem_load"), _cost("mem_load", "--cold")
    return [
        Goal("16 imul through --asm: distance from 48 cycles", abs(_cost(*imul) - 48), 0.5),
        Goal("the same in batches of 1,000, cycles each", _cost(*imul, "--batch", 1000)),
        Goal("levels in the pointer chase", len(levels), least=3),
        Goal("a hot load, cycles", hot),
        Goal("a cold load / a hot one", cold / hot, least=10),
    ]

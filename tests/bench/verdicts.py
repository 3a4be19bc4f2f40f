"""Verdicts between separate runs, where the truth is known."""

from collections import Counter

from bench.goal import Goal
from support.project import tscbench, tscbench_json

ALIKE = {
    "a chain": ["chain_crc32_30"],
    "a store loop": ["stores", "--param", 100],
    "a 4 KiB copy": ["mem_copy", "--param", 4096],
    "a system call": ["sys_getpid"],
}
IMULS = ["--asm", "imul %rax,%rax", "--repeat"]


def _verdicts(folder, title, before, after, count):
    found = Counter()
    for _ in range(count):
        for name, arguments in (("before", before), ("after", after)):
            tscbench("run", *arguments, "--target", "user", "-o", folder / name)
        (pair,) = tscbench_json("compare", folder / "before", folder / "after")["comparisons"]
        found[pair["verdict"]] += 1
    print(f"{title:<24}{dict(found)}")
    return found


def measure(folder):
    print()
    alike = sum((_verdicts(folder, title, a, a, 10) for title, a in ALIKE.items()), Counter())
    longer = _verdicts(folder, "16 against 17 imul", [*IMULS, 16], [*IMULS, 17], 20)
    return [
        Goal(
            "of 40 snippets against themselves, faster or slower",
            alike["faster"] + alike["slower"],
            3,
        ),
        Goal("of those 40, same", alike["same"], least=24),
        Goal("of 20 times 16 against 17 imul, slower", longer["slower"], least=18),
    ]

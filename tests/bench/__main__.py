import sys
import tempfile
from pathlib import Path

from bench import accuracy, memory, paths, reading, speed, verdicts
from support.project import tscbench

PARTS = {
    "accuracy": accuracy.measure,
    "paths": paths.measure,
    "speed": speed.measure,
    "memory": memory.measure,
    "verdicts": verdicts.measure,
    "reading": reading.measure,
}


def main():
    names = sys.argv[1:] or list(PARTS)
    if unknown := set(names) - PARTS.keys():
        sys.exit(f"unknown part {unknown.pop()}; BENCH takes {', '.join(PARTS)}")
    print(*tscbench("calibrate", "--target", "user").stdout.splitlines()[1:3], sep="\n")
    goals = []
    for name in names:
        with tempfile.TemporaryDirectory() as folder:
            goals += PARTS[name](Path(folder))
    print()
    for goal in goals:
        print(goal)
    sys.exit(not all(goal.met for goal in goals))


main()

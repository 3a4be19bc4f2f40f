"""`show` and `report` on a run of the paper's size, and on ten times that."""

from bench import large
from bench.goal import Goal

LIMITS = {"seconds": 10, "mib": 500}


def measure(folder):
    paths = [large.run(folder, *size)[0] for size in ([1000], [1000, "--raw"], [10_000])]
    growth = round(paths[2].stat().st_size / paths[0].stat().st_size, 1)
    goals = []
    for command, *options in (["show"], ["report", "-o", folder / "report.html"]):
        costs = [large.cost_of(command, path, *options) for path in paths]
        for unit, most in LIMITS.items():
            usual, raw, tenfold = (getattr(cost, unit) for cost in costs)
            goals += [
                Goal(f"{command}, 1,000 x 100,000, {unit}", usual, most),
                Goal(f"{command}, the same with --raw, {unit}", raw, most),
                Goal(f"{command}, growth of {unit} at ten times", tenfold / usual, growth),
            ]
    return goals

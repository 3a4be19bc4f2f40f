"""The table of events."""

from tscbench.analysis.summary import Summary
from tscbench.model.interval import Interval
from tscbench.render.labels import named
from tscbench.render.text import one_line, significant, table

CAPTION = "Events for each execution, net, from passes of their own:"
_ANSWERS = {True: "yes", False: "no", None: ""}


def _with_bounds(interval: Interval) -> list[str]:
    bounds = f"[{significant(interval.low)}, {significant(interval.high)}]"
    return [significant(interval.value), bounds * (interval.low != interval.high)]


def rows(summary: Summary) -> list[list[str]]:
    found = [["snippet", "counter", "mean", "95% interval", "median", "MAD", "deterministic"]]
    for label, result in named(summary.results):
        found += [
            [
                label, one_line(name), *_with_bounds(count.net), significant(count.median),
                significant(count.mad), _ANSWERS[count.deterministic],
            ]
            for name, count in result.counts.items()
        ]  # fmt: skip
        found += [
            [label, name, *_with_bounds(one), "", "", ""] for name, one in result.ratios.items()
        ]
    return found


def correlations(summary: Summary) -> list[str]:
    return [
        f"{one.first} against the {one.second}: r = {one.r:.3f} over {one.count} results"
        for one in summary.correlations
    ]


def section(summary: Summary) -> list[str]:
    counted = rows(summary)
    return [CAPTION, *table(counted, (0, 1)), *correlations(summary)] if counted[1:] else []

"""Reads what time_bench, of Jesper Dangaard Brouer's prototype-kernel, prints."""

import re
from collections import Counter
from itertools import pairwise

from tscbench.errors import TscbenchError
from tscbench.formats.prefixes import Unwrapped, label_pattern
from tscbench.model.logs import Log, Loop
from tscbench.words import list_briefly

SIGNATURE = re.compile(r"Per\s+elem|time_bench:|cycles\(tsc\)")

# A label follows each number, so a line break inside the number is unambiguous.
_DIGITS = r"(\d[\d\s]{0,24})"
_START = re.compile(label_pattern("Type:"))
_TICKS = re.compile(rf"{_DIGITS}{label_pattern('cycles(tsc)')}")
_NS = re.compile(rf"{_DIGITS}\.\s*{_DIGITS}{label_pattern('ns')}")
_STEP = re.compile(rf"{label_pattern('(step:')}{_DIGITS}\)")
_CALLS = re.compile(rf"{label_pattern('invoke count:')}{_DIGITS}")
_INTERVAL = re.compile(rf"{label_pattern('tsc_interval:')}{_DIGITS}\)")
_LONG_FORM = re.compile(r"\(\s*(meas|invoke)|tsc_interval")
_LONGEST_RECORD = 4000


def _integer(digits: str) -> int:
    return int("".join(digits.split()))


def _name(text: str) -> str:
    """The result's name. If it was wrapped, its end is on the line that has 'Per elem'."""
    first, *others = text.strip().split("\n")
    return " ".join([*first.split(), *(others[-1].split() if len(others) == 1 else [])])


def _loop(record: str) -> Loop | None:
    head = re.search(label_pattern("Per elem:"), record)
    ticks = head and _TICKS.search(record, head.end())
    ns = ticks and _NS.search(record, ticks.end())
    if not (head and ticks and ns):
        return None
    step, calls, interval = (item.search(record, ns.end()) for item in (_STEP, _CALLS, _INTERVAL))
    whole = _integer(ticks[1])
    count = _integer(calls[1]) if calls else 0
    exact = _integer(interval[1]) / count if interval and count else None
    # If the exact and the rounded ticks disagree, they come from different records.
    if exact is not None and not whole <= exact < whole + 1:
        count, exact = 0, None
    return Loop(
        name=_name(record[: head.start()]),
        step=_integer(step[1]) if step else 0,
        ticks=whole if exact is None else exact,
        ns=float("".join(f"{ns[1]}.{ns[2]}".split())),
        calls=None if exact is None else count,
    )


def parse(log: Unwrapped, name: str) -> Log:
    starts = [(match.start(), match.end()) for match in _START.finditer(log.text)]
    loops, broken, clipped = [], [], []
    for (_, start), (end, _) in pairwise([*starts, (len(log.text), 0)]):
        record = log.text[start : min(end, start + _LONGEST_RECORD)]
        if loop := _loop(record):
            loops.append(loop)
            if loop.calls is None and _LONG_FORM.search(record):
                clipped.append(log.line_at(start))
        elif "Per" in record or end == len(log.text):
            broken.append(log.line_at(start))
    if not loops:
        raise TscbenchError(
            f"{name}, line {broken[0] if broken else 1}: no result of time_bench is whole; each "
            "needs 'Type:NAME Per elem: N cycles(tsc) N.N ns'"
        )
    notes = []
    if broken:
        notes.append(f"the results at line {list_briefly(broken)} are cut short, and left out")
    if clipped:
        notes.append(f"at line {list_briefly(clipped)}, tsc_interval is cut short or does not fit")
    distinct = list(dict.fromkeys(loops))
    if len(distinct) < len(loops):
        notes.append("results are repeated word for word, as in a reply; each counts once")
    if (runs := max(Counter((loop.name, loop.step) for loop in distinct).values())) > 1:
        notes.append(f"the log holds {runs} runs")
    return Log(loops=distinct, notes=notes)

"""Logs in other tools' formats, with figures of our own."""

import textwrap

from support import paper

ENSEMBLES = [[40 + 4 * (j // 2), 44 + 4 * j, 100 + 28 * j] for j in range(12)]
PAOLONI = paper.log(ENSEMBLES)
LOOPS = {"bare_loop": 81, "ring push+pop": 3388, "slow_path": 29988}


def time_bench(loops=LOOPS):
    """`loops` gives hundredths of a tick."""
    return "".join(
        f"time_bench: Type:{name} Per elem: {cost // 100} cycles(tsc) {cost / 300:.3f} ns (step:0)"
        f" - (measurement period time:{cost / 3000:.9f} sec time_interval:{cost * 333333})"
        f" - (invoke count:100000000 tsc_interval:{cost * 1000000})\n"
        for name, cost in loops.items()
    )


def _each(change):
    return lambda text: "".join(change(line) + "\n" for line in text.splitlines())


def _prefix(prefix):
    return _each(lambda line: prefix + line)


def _wrapped(width, prefix=""):
    return _each(
        lambda line: textwrap.fill(
            line, width, initial_indent=prefix, subsequent_indent=prefix,
            break_long_words=False, break_on_hyphens=False,
        )
    )  # fmt: skip


WAYS_TO_SAVE = {
    "crlf": lambda text: text.replace("\n", "\r\n"),
    "bom": lambda text: "\ufeff" + text,
    "title": lambda text: "Results on the test box, 12 March\n\n" + text,
    "empty rows": lambda text: text.replace("\n", "\n\n"),
    "unterminated": str.rstrip,
    "dmesg": _prefix("[ 1523.298424] "),
    "dmesg -r": _prefix("<6>[    5.000001][  T123] "),
    "dmesg -T": _prefix("[Tue Mar 12 10:11:12 2024] "),
    "kmsg": _prefix("6,812,5140900,-;"),
    "journal": _prefix("Mar 12 10:11:12 box-7 kernel: "),
    "iso journal": _prefix("2024-03-12T10:11:12+0100 box kernel: "),
    "mail": _prefix("> > "),
    "comment": lambda text: "/*\n" + _prefix(" * ")(text) + " */\n",
    "patch": _prefix("+// "),
    "tabs": _prefix("\t"),
}
WAYS_TO_SAVE_A_LOG = WAYS_TO_SAVE | {
    "wrapped": _wrapped(33),
    "wrapped in mail": _wrapped(48, "> "),
    "a word a line": _wrapped(4, " * "),
    "spacing": lambda text: text.replace(" ", "  ").replace(":", ": "),
    "other lines": _each(lambda line: f"{line}\n[ 3.5] usb 1-1: new device number 4"),
    "quoted in a reply": lambda text: _prefix("> ")(text) + "\nI get the same.\n",
}

"""Takes off what dmesg, the journal, mail and source comments put before a line."""

import re
from bisect import bisect_right
from collections.abc import Iterable
from itertools import accumulate

_CLOCK = r"\d\d:\d\d:\d\d(?:[.,]\d+)?"
_DAY = r"(?:[^\W\d]{3,4}\.? +){1,2}\d\d? "
_ISO_TIME = rf"\d{{4}}-\d\d-\d\d[T ]{_CLOCK}(?:Z|[+-]\d\d:?\d\d)?"
_PREFIX = re.compile(
    r"(?:[ \t\xa0]*+(?:"
    # Quoting, comments, and the lines that a patch adds.
    r"[>*#]|/[/*]|\+(?!\d)"
    # The journal and syslog.
    rf"|(?:{_DAY}{_CLOCK}|{_ISO_TIME}|\[ *\d+\.\d+\]) \S+ (?:kernel|[\w.-]+\[\d+\]):"
    # dmesg in its several forms, and /dev/kmsg.
    r"|<\d{1,3}>|\[[^\]\n]{0,40}\d[^\]\n]{0,40}\]"
    r"|[a-z]+ *:(?:emerg|alert|crit|err|warn|notice|info|debug) *:"
    rf"|{_ISO_TIME}(?= )|\d,\d+,\d+,[-c+][^;\n]{{0,40}};"
    r"))*+ ?"
)


def strip(line: str) -> str:
    match = _PREFIX.match(line)
    assert match
    return line[match.end() :]


def label_pattern(label: str) -> str:
    """A pattern for the label, however it is spaced or wrapped."""
    return r"\s*+".join(map(re.escape, label.replace(" ", ""))) + r"\s*+"


class Unwrapped:
    """A log as one text, so that a record can be found across lines."""

    def __init__(self, lines: Iterable[str]) -> None:
        bare, self._widths = [], []
        for line in lines:
            bare.append(strip(line))
            self._widths.append(len(line.rstrip("\n")))
        self.text = "".join(bare)
        self._ends = list(accumulate(map(len, bare)))
        self._widest = max(self._widths, default=0)

    def line_at(self, position: int) -> int:
        return min(bisect_right(self._ends, position) + 1, len(self._ends))

    def fills_its_line(self, position: int) -> bool:
        """Whether the line here is as wide as the widest, as a line that a terminal wrapped is."""
        return self._widths[self.line_at(position) - 1] == self._widest

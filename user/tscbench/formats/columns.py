"""Reads a column of samples from text or CSV."""

import csv
import math
import re
from array import array
from collections import Counter
from collections.abc import Iterable
from itertools import chain, islice, pairwise

from tscbench.errors import TscbenchError
from tscbench.formats import cells, prefixes
from tscbench.model.logs import Column, Log
from tscbench.model.unit import Unit
from tscbench.words import list_briefly

MOST_VALUES = 10_000_000
_LINES_TO_SNIFF = 200
_SAMPLES = re.compile(r"tick|cycle|tsc|latenc|duration|elapsed|delta", re.I)
_SUMMARY = re.compile(r"(grand )?(total|sum|mean|average)\W*", re.I)
_UNITS = {
    Unit.TICKS: "ticks?|cycles?",
    Unit.NS: "ns|nsecs?|nanoseconds?",
    Unit.US: "[uµμ]s|usecs?|microseconds?",
    Unit.MS: "ms|msecs?|milliseconds?",
    Unit.S: "s|secs?|seconds?",
    Unit.INSTRUCTIONS: "instructions?|insns?",
}
_UNIT_CELL = re.compile(rf"-*|%|[\[(].*|{'|'.join(_UNITS.values())}", re.I)


def _unit(words: str) -> Unit | None:
    for unit, spellings in _UNITS.items():
        if re.search(rf"(?<![^\W_])(?<!')({spellings})(?![^\W_])", words, re.I):
            return unit
    return None


class _Layout:
    """Where the numbers are, as the first lines show."""

    def __init__(self, head: list[tuple[int, str]], name: str) -> None:
        self.separator = cells.find_separator([line for _, line in head], name)
        rows = [cells.split(line, self.separator) for _, line in head]
        shapes = [tuple(i for i, cell in enumerate(row) if cells.is_numeric(cell)) for row in rows]
        self.places = max(reversed(shapes), key=lambda shape: bool(shape) * shapes.count(shape))
        data = [row for row in rows if self._has_numbers(row)]
        if not data or 2 * len(data) < len(rows) - 2:
            number, line = head[[self._has_numbers(row) for row in rows].index(False)]
            raise TscbenchError(
                f"{name}, line {number}: '{line[:40]}' belongs to nothing that tscbench reads; "
                "give a result file, a log of Paoloni's or of time_bench, or a column of "
                "samples, in UTF-8"
            )
        names = {tuple(cell for cell in row if not re.match(r"[\d+.#\[(-]", cell)) for row in data}
        # Rows that each have a name of their own are no series of samples.
        self.labelled = len(names) == len(data) > 2
        self._words = Counter(map(cells.words, reversed(data))).most_common(1)[0][0]
        self._width = Counter(map(len, reversed(data))).most_common(1)[0][0]
        first = next((i for i in range(len(rows)) if self._begins(rows[i : i + 2])), 0)
        self.first_line = head[first][0]
        # Lines above the data are reported as left out only if over two of them have numbers, since
        # a title or two may have one.
        self.skipped_lines = [number for number, _ in head[:first]] * (
            sum(map(self._has_numbers, rows[:first])) > 2
        )
        self._preamble = " ".join(line for _, line in head[:first])
        self._read_header(rows[:first], head[first - 1][1] if first else "")

    def _has_numbers(self, row: list[str]) -> bool:
        return any(place < len(row) and cells.is_numeric(row[place]) for place in self.places)

    def holds_data(self, row: list[str]) -> bool:
        """Whether the row is a sample. In free text, its words must match the usual row's."""
        words = cells.words(row)
        free_text = self.separator in ("", " ") and not self.labelled
        if words != self._words or self.labelled:
            return self._has_numbers(row) and not (free_text or any(map(_SUMMARY.fullmatch, words)))
        return self._has_numbers(row)

    def other_unit(self, row: list[str]) -> str | None:
        """The row's unit, if the row differs from the usual one only in having another unit."""
        words = cells.words(row)
        odd = [word for word, usual in zip(words, self._words, strict=False) if word != usual]
        alike = self._has_numbers(row) and len(words) == len(self._words) and len(odd) == 1
        return _unit(odd[0]) if alike and _unit(" ".join(self._words)) else None

    def _begins(self, rows: list[list[str]]) -> bool:
        """Whether the data begins at the first of these rows.

        A title may have a number too, but it has another width, or a header follows it.
        """
        header_follows = len(rows[-1]) == self._width and all(cells.words(rows[-1]) or [""])
        return (
            self.holds_data(rows[0])
            and len(rows[0]) == self._width
            and not (header_follows and not self._has_numbers(rows[-1]) and self.separator)
        )

    def _read_header(self, above: list[list[str]], line: str) -> None:
        full = [row for row in above[-2:] if len(row) == self._width and self.separator]
        has_units = len(full) == 2 and all(map(_UNIT_CELL.fullmatch, full[1]))
        self._units = full.pop() if has_units else [""] * self._width
        self.header = full[-1] if full else [line * (len(self.places) == 1)] * self._width

    def column(self, place: int, values: "array[float]") -> Column:
        title, unit = (row[place] if place < len(row) else "" for row in (self.header, self._units))
        usual = "samples" if len(self.places) == 1 else str(place + 1)
        beside = "" if self.labelled else " ".join(self._words)
        above = self._preamble * (len(self.places) == 1)
        return Column(
            title or usual, _unit(f"{title} {unit} {beside}") or _unit(above) or Unit.TICKS, values
        )


class _Numbers:
    """Collects the numbers of one column."""

    def __init__(self, name: str) -> None:
        self._name = name
        self.values = array("d")
        self.has_integers = self._has_decimals = False
        self._doubt: TscbenchError | None = None

    def add(self, cell: str, line: int) -> None:
        try:
            self.values.append(cells.number(cell) if cells.is_numeric(cell) else math.nan)
        except ValueError:
            raise cells.refuse(cell, f"{self._name}, line {line}") from None
        if cells.POINT_BEFORE_THREE.fullmatch(cell):
            self._doubt = self._doubt or cells.refuse(cell, f"{self._name}, line {line}")
        elif "." in cell:
            self._has_decimals = True
        else:
            self.has_integers = True

    def checked(self, separator: str) -> "array[float]":
        """Returns the values, unless one is ambiguous.

        Among integers, or where commas are decimal marks, 1.200 may well mean 1200.
        """
        if self._doubt and not self._has_decimals and (self.has_integers or separator == ";"):
            raise self._doubt
        return self.values


def _read(layout: _Layout, lines: Iterable[tuple[int, str]], name: str) -> Log:
    numbers, skipped = {place: _Numbers(name) for place in layout.places}, layout.skipped_lines
    first = numbers[layout.places[0]]
    bare = not layout.separator and layout.holds_data(["0", ""])
    for count, (number, line) in enumerate(lines):
        if count * len(numbers) >= MOST_VALUES:
            raise TscbenchError(f"{name} has over {MOST_VALUES} numbers; give fewer")
        if number < layout.first_line:
            continue
        if bare and len(line) < 19 and line.isascii() and line.isdigit():
            first.values.append(int(line))
            first.has_integers = True
        elif layout.holds_data(row := cells.split(line, layout.separator)):
            for place, column in numbers.items():
                column.add(row[place] if place < len(row) else "", number)
        elif (unit := layout.other_unit(row)) is not None:
            raise TscbenchError(
                f"{name}, line {number}: this sample is in {unit}, unlike the rest; "
                "give them all in one unit"
            )
        else:
            skipped.append(number)
    if not first.values:
        raise TscbenchError(f"{name} has no sample from line {layout.first_line} on; give some")
    return Log(
        columns=[layout.column(at, one.checked(layout.separator)) for at, one in numbers.items()],
        notes=[f"line {list_briefly(skipped)} holds no sample, and is left out"] * bool(skipped),
    )


def _counts_up(values: "array[float]") -> bool:
    starts = {value - place for place, value in enumerate(values[:1000]) if not math.isnan(value)}
    return len(values) > 3 and len(starts) == 1


def _only_rises(values: "array[float]") -> bool:
    return len(values) > 3 and all(a < b for a, b in pairwise(values[:1000]))


def _choose(columns: list[Column], wanted: str | None, labelled: bool, name: str) -> list[Column]:
    names = list_briefly((one.name for one in columns), 12)
    if wanted is not None:
        chosen = [one for one in columns if one.name.casefold() == wanted.casefold()]
        if len(chosen) != 1:
            raise TscbenchError(
                f"{name} has no single column of numbers named '{wanted}'; "
                f"give --column one of: {names}"
            )
        return chosen
    candidates = [one for one in columns if not _counts_up(one.values)]
    if not candidates and (len(columns) > 1 or not (_SAMPLES.search(names) or names == "samples")):
        raise TscbenchError(
            f"{name} has no column of plain numbers but {names}, which counts the rows; "
            "put the samples beside it without units, or choose it with --column"
        )
    # A column that only rises holds timestamps or a histogram's bins, not samples.
    evident = [
        one for one in candidates if _SAMPLES.search(one.name) and not _only_rises(one.values)
    ]
    return evident if len(evident) == 1 and not labelled else candidates or columns


def parse(lines: Iterable[str], name: str, wanted: str | None) -> Log:
    bare = (
        (number, text)
        for number, line in enumerate(lines, 1)
        if (text := prefixes.strip(line).strip(" \n")).strip(cells.SEPARATORS + '"')
    )
    head = list(islice(bare, _LINES_TO_SNIFF))
    if not head:
        raise TscbenchError(f"{name} is empty from line 1 on; give a file that has measurements")
    try:
        layout = _Layout(head, name)
        log = _read(layout, chain(head, bare), name)
    except csv.Error as error:
        raise TscbenchError(f"{name} is no table: {error}; give a column of samples") from error
    log.columns = _choose(log.columns, wanted, layout.labelled, name)
    return log

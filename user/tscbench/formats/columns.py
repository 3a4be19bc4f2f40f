"""Reads a column of samples from text or CSV."""

import csv
import math
import re
from array import array
from collections import Counter
from collections.abc import Callable, Iterable
from itertools import chain, islice

from tscbench.errors import TscbenchError
from tscbench.formats import prefixes
from tscbench.logs import Column, Log
from tscbench.words import list_briefly

MOST_VALUES = 20_000_000
_LINES_TO_SNIFF = 200
_SEPARATORS = "\t;|, "
_NUMBER = re.compile(r"[+-]?(\d+\.?\d*|\.\d+)([eE][+-]?\d{1,2})?", re.ASCII)
_DECIMAL_COMMA = re.compile(r"[+-]?\d+,(\d{1,2}|\d{4,})", re.ASCII)
_LOOKS_NUMERIC = re.compile(r"[+-]?\.?\d[\d.,'_ \xa0\u202f]*([eE][+-]?\d+)?")
_GROUPED = re.compile(r"[1-9]\d{0,2}([,'_ \xa0\u202f]\d{3})+(\.\d+)?")
_LABELLED = re.compile(r"(\D*[\s:=])?(\d[\d.,]*)( ?[^\W\d]+)?")
_SAMPLES = re.compile(r"tick|cycle|tsc|latenc|duration|elapsed|delta", re.I)
_INDEX = re.compile(r"|#|i|n|nr|no\.?|id|idx|index|row|run|iter\w*|sample|time ?stamp", re.I)
_UNITS = {
    "ns": "ns|nsecs?|nanoseconds?",
    "us": "[uµμ]s|usecs?|microseconds?",
    "ms": "ms|msecs?|milliseconds?",
    "s": "s|secs?|seconds?",
    "instructions": "instructions?|insns?",
}
_LARGEST = 2.0**63


def _split(line: str, separator: str) -> list[str]:
    if not separator:
        return [line.strip(' \t"')]
    if separator == " ":
        return line.split()
    return [cell.strip() for cell in next(csv.reader([line], delimiter=separator))]


def _is_numeric(cell: str) -> bool:
    return bool(_LOOKS_NUMERIC.fullmatch(cell))


def _has_columns(cells: list[str]) -> bool:
    filled = sum(map(bool, cells))
    return any(map(_is_numeric, cells)) and (filled > 1 or (len(cells) > 1 and not cells[-1]))


def _words(cells: list[str]) -> tuple[str, ...]:
    return tuple(cell for cell in cells if not _is_numeric(cell))


def _separator(lines: list[str], name: str) -> str:
    """The first that most lines with digits have. Empty for a lone column."""
    data = [line for line in lines if re.search(r"\d", line)]
    for separator in _SEPARATORS:
        rows = [_split(line, separator) for line in data]
        if 2 * sum(map(_has_columns, rows)) <= len(rows):
            continue
        named = any(len(_split(line, separator)) > 1 for line in lines if line not in data)
        one_number = _GROUPED if separator == " " else re.compile(r"\d+(,\d+)?")
        if separator not in ", " or named or not all(one_number.fullmatch(x) for x in data[1:]):
            return separator
        if len({len(row) for row in rows[1:]}) == 1 and lines[0] in data:
            raise TscbenchError(
                f"{name}: '{data[-1]}' could be one number or two columns; "
                "put a header above, or write plain numbers such as 1234.5"
            )
        break
    return ""


def _number(cell: str, place: str) -> float:
    if _DECIMAL_COMMA.fullmatch(cell):
        cell = cell.replace(",", ".")
    elif _GROUPED.fullmatch(cell) and not re.fullmatch(r"\d+,\d{3}", cell):
        cell = re.sub(r"[^\d.]", "", cell)
    if not _NUMBER.fullmatch(cell) or not abs(value := float(cell)) < _LARGEST:
        raise TscbenchError(
            f"{place}: '{cell[:40]}' is not one plain number; write it as in 1234.5, "
            "with no mark between the thousands"
        )
    return value


def _unit(words: str) -> str:
    for unit, spellings in _UNITS.items():
        if re.search(rf"(?<![^\W_])(?<!')({spellings})(?![^\W_])", words, re.I):
            return unit
    return "ticks"


def _counts_up(values: "array[float]") -> bool:
    return len(values) > 2 and all(value == values[0] + i for i, value in enumerate(values[:1000]))


def _choose(columns: list[Column], wanted: str | None, labelled: bool, name: str) -> list[Column]:
    if wanted is not None:
        chosen = [one for one in columns if one.name.casefold() == wanted.casefold()]
        if len(chosen) != 1:
            raise TscbenchError(
                f"{name} has no single column of numbers named '{wanted}'; "
                f"give --column one of: {list_briefly((one.name for one in columns), 12)}"
            )
        return chosen
    if len(columns) > 1:
        columns = [
            one for one in columns if not (_counts_up(one.values) and _INDEX.fullmatch(one.name))
        ] or columns
    if len(columns) > 1:
        columns = [one for one in columns if not _counts_up(one.values)] or columns
    evident = [one for one in columns if _SAMPLES.search(one.name)]
    # Rows that each have a name of their own are no series of samples.
    return evident if len(evident) == 1 and not labelled else columns


class _Table:
    def __init__(self, head: list[tuple[int, str]], name: str) -> None:
        self._name = name
        self.separator = _separator([line for _, line in head], name)
        rows = [self.cells(line) for _, line in head]
        shapes = Counter(
            shape
            for row in rows
            if (shape := tuple(i for i, x in enumerate(row) if _is_numeric(x)))
        )
        self.places, count = shapes.most_common(1)[0] if shapes else ((), 0)
        if 2 * count < len(rows) - 2 or not count:
            number, line = next(
                (pair for pair, row in zip(head, rows, strict=True) if not self.holds_data(row)),
                head[0],
            )
            raise TscbenchError(
                f"{name}, line {number}: '{line[:40]}' belongs to nothing that tscbench reads; "
                "give a result file, a log of Paoloni's or of time_bench, or a column of "
                "samples, in UTF-8"
            )
        data = [row for row in rows if self.holds_data(row)]
        names = {tuple(cell for cell in row if not re.match(r"[\d+.-]", cell)) for row in data}
        self.labelled = len(names) == len(data) > 2
        self.words = Counter(map(_words, reversed(data))).most_common(1)[0][0]
        # A title may have a number too, but not where the rows have theirs.
        data = [
            row
            for row in data
            if self._is_like_the_rest(row)
            and all(place < len(row) and not row[place].isalpha() for place in self.places)
        ] or data
        first = rows.index(data[0])
        self.first_line = head[first][0]
        headed = first and (len(rows[first - 1]) == len(data[0]) or len(self.places) == 1)
        self.header = rows[first - 1] if headed else []
        if headed and len(self.header) != len(data[0]):
            self.header = [head[first - 1][1]] * len(data[0])

    def cells(self, line: str) -> list[str]:
        cells = _split(line, self.separator)
        if not self.separator and (match := _LABELLED.fullmatch(cells[0])):
            return [match[2], (match[1] or "") + (match[3] or "")]
        return cells + [""] * (not self.separator)

    def holds_data(self, cells: list[str]) -> bool:
        return any(place < len(cells) and _is_numeric(cells[place]) for place in self.places)

    def column(self, place: int, values: "array[float]") -> Column:
        title = self.header[place] if self.header else ""
        usual = "samples" if len(self.places) == 1 else str(place + 1)
        beside = "" if self.labelled else " ".join(self.words)
        return Column(title or usual, _unit(f"{title} {beside}"), values)

    def read(self, lines: Iterable[tuple[int, str]], skip: Callable[[int], None]) -> list[Column]:
        columns = {place: array("d") for place in self.places}
        for count, (number, line) in enumerate(lines):
            if count * len(columns) >= MOST_VALUES:
                raise TscbenchError(f"{self._name} has over {MOST_VALUES} numbers; give fewer")
            if number < self.first_line:
                continue
            if not self.separator and line.isascii() and line.isdigit() and len(line) < 19:
                columns[0].append(int(line))
            elif self._is_like_the_rest(cells := self.cells(line)):
                for place, values in columns.items():
                    cell = cells[place] if place < len(cells) else ""
                    at = f"{self._name}, line {number}"
                    values.append(_number(cell, at) if _is_numeric(cell) else math.nan)
            else:
                skip(number)
        return [self.column(place, values) for place, values in columns.items()]

    def _is_like_the_rest(self, cells: list[str]) -> bool:
        """In plain text, other words around a number make it another message."""
        words = _words(cells)
        free_text = self.separator in ("", " ") and not self.labelled
        summary = words and re.match(r"(total|sum|mean|average)\b", words[0], re.I)
        return self.holds_data(cells) and (words == self.words or not (free_text or summary))


def parse(lines: Iterable[str], name: str, wanted: str | None) -> Log:
    bare = (
        (number, text)
        for number, line in enumerate(lines, 1)
        if (text := prefixes.strip(line).strip(" \n")).strip(_SEPARATORS + '"')
    )
    head = list(islice(bare, _LINES_TO_SNIFF))
    if not head:
        raise TscbenchError(f"{name} is empty from line 1 on; give a file that has measurements")
    skipped: list[int] = []
    try:
        table = _Table(head, name)
        columns = table.read(chain(head, bare), skipped.append)
    except csv.Error as error:
        raise TscbenchError(f"{name} is no table: {error}; give a column of samples") from error
    notes = [f"line {list_briefly(skipped)} holds no sample, and is left out"] * bool(skipped)
    return Log(columns=_choose(columns, wanted, table.labelled, name), notes=notes)

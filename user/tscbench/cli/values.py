"""The lists and ranges that options take. Each raises ValueError with the remedy."""

import re

from tscbench.amount import Amount

MOST_PARAMS = 10_000
MOST_CPUS = 256
_PARAM_LIMIT = 2**64
_NUMBER = r"([0-9]{1,30})([kKMG]?)"
_SCALES = {"": 1, "k": 2**10, "K": 2**10, "M": 2**20, "G": 2**30}


def parse_params(text: str) -> tuple[int, ...]:
    values: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(rf"\s*{_NUMBER}(?:\.\.{_NUMBER}([x*]2)?)?\s*", part)
        if not match:
            raise ValueError(
                f"'{part}' is not a whole number or a range; write 64, 1,2,4, 0..9 or 64..4Kx2"
            )
        first = int(match[1]) * _SCALES[match[2]]
        last = int(match[3]) * _SCALES[match[4]] if match[3] else first
        if last < first:
            raise ValueError(f"{part} runs backwards; put the smaller value first")
        if last >= _PARAM_LIMIT:
            raise ValueError(f"{last} does not fit 64 bits; give at most {_PARAM_LIMIT - 1}")
        if match[5] and not first:
            raise ValueError(f"{part} would double 0; write 0,1..{last}x2")
        count = (last // first).bit_length() if match[5] else last - first + 1
        if len(values) + count > MOST_PARAMS:
            raise ValueError(
                f"{text} has too many values; give at most {MOST_PARAMS}, or double with A..Bx2"
            )
        values += (first << i if match[5] else first + i for i in range(count))
    return tuple(dict.fromkeys(values))


def parse_cpus(text: str) -> tuple[int, ...]:
    cpus: list[int] = []
    for part in text.split(","):
        match = re.fullmatch(r"\s*([0-9]{1,9})(?:-([0-9]{1,9}))?\s*", part)
        these = range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
        if not these:
            raise ValueError(f"'{part}' is not a CPU or a range of them; write 3, 1,2 or 4-7")
        if len(cpus) + len(these) > MOST_CPUS:
            raise ValueError(f"{text} has too many CPUs; give at most {MOST_CPUS}")
        cpus += these
    return tuple(dict.fromkeys(cpus))


def parse_amount(text: str) -> Amount:
    match = re.fullmatch(r"\s*\+?([0-9]{1,12}(?:\.[0-9]*)?|\.[0-9]+)\s*(%?)\s*", text)
    if not match:
        raise ValueError(
            f"'{text}' is not an amount; write a share such as 2%, "
            "or a number of cycles or instructions such as 1.5"
        )
    return Amount(share=float(match[1]) / 100) if match[2] else Amount(absolute=float(match[1]))

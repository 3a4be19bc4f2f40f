"""What tests/snippets/placed.c must print in a run of 8 sets of 16 rounds."""

import re


def data_of(text):
    """For each set: the page offsets of two tscbench_alloc(), and the address of a malloc()."""
    return [tuple(map(int, found)) for found in re.findall(r"data at (\d+) (\d+) (\d+)", text)]


def check(text):
    first, second, _ = zip(*data_of(text), strict=True)
    assert sorted(offset // 512 for offset in first) == list(range(8))
    assert set(first) == set(second)
    assert len({(b - a) % 4096 for a, b in zip(first, second, strict=True)} - {0}) >= 6
    assert re.findall(r"stacks seen (\d+)", text) == ["16"] * 8

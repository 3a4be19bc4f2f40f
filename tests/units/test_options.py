import re

import pytest
from hypothesis import given
from hypothesis import strategies as st

from tscbench.cli.values import parse_cpus, parse_params
from tscbench.targets import qemu


@given(st.lists(st.tuples(st.integers(0, 2**64 - 10), st.integers(0, 9)), min_size=1, max_size=5))
def test_params_are_the_union_of_their_ranges(ranges):
    text = ",".join(f"{first}..{first + more}" if more else str(first) for first, more in ranges)
    values = parse_params(text)
    assert sorted(values) == sorted({a + i for a, more in ranges for i in range(more + 1)})


@pytest.mark.parametrize(
    "text", ["", "-1", "1..", "3..1", "1,,2", "1e3", str(2**64), "0..10000", "0..8x2", "1..8x3"]
)
def test_bad_params_are_refused(text):
    with pytest.raises(ValueError, match=r"give|write|put"):
        parse_params(text)


def test_doubling_ranges_and_suffixes():
    assert parse_params("3..24x2,1K..4095*2,1M") == (3, 6, 12, 24, 1024, 2048, 2**20)


def test_lists_of_cpus():
    assert parse_cpus("3,8-10,3") == (3, 8, 9, 10)
    for text in ("", "2-1", "a", "0-256"):
        with pytest.raises(ValueError, match=r"give|write"):
            parse_cpus(text)


@pytest.mark.parametrize("icount", [True, False])
def test_qemu_always_emulates_and_has_no_network(icount):
    command = " ".join(qemu.machine_options(qemu.Hardware(icount=icount)))
    assert re.search("-accel tcg(,thread=single)? -nic none", command)
    assert "kvm" not in command

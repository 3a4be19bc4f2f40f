"""What is in the window, and the warning for a body that the compiler folded."""

import pytest

from support.project import tscbench, tscbench_json

SOURCE = """#include <tscbench/snippet.h>
static __attribute__((noipa)) void helper(void) { asm volatile(""); }
TSCBENCH(calling) { helper(); asm volatile("lfence; rdtsc; nop" ::: "eax", "edx"); }
TSCBENCH(rarely) { if (__builtin_expect(param == 7, 0)) asm volatile("pause; pause; pause"); }
TSCBENCH(nothing) { }
TSCBENCH(summed) { long sum = 0; for (int i = 0; i < 1000; i++) sum += 3; tscbench_keep(sum); }
TSCBENCH(zeroed) { tscbench_keep(param - param, 5); }
TSCBENCH(hidden) { tscbench_keep(tscbench_opaque(1000) * 3); }
"""
FEW = ["--ensembles", 1, "--samples", 10]


@pytest.mark.parametrize("target", ["user", "vm"])
@pytest.mark.parametrize("method", ["lfence", "cpuid"])
def test_the_window_is_shown_and_a_folded_body_warns(tmp_path, target, method):
    (tmp_path / "own.c").write_text(SOURCE)
    arguments = ["--target", target, "--method", method, "--disassemble", "-o", tmp_path / "r"]
    output = tscbench_json("run", tmp_path / "own.c", *FEW, *arguments)
    code = {result["snippet"]: result["disassembly"] for result in output["results"]}
    assert code["calling"] == ["call helper", "lfence", "rdtsc", "nop"]
    assert code["rarely"].count("pause") == 3
    assert code["nothing"] == []
    assert code["summed"] == ["mov $0xbb8,%eax"]
    warned = {one["snippet"] for one in output["results"] if "folded" in "".join(one["warnings"])}
    assert warned == {"summed", "zeroed"}
    assert "In the window of summed:\n  +0x0  mov $0xbb8,%eax\n" in (
        tscbench("show", tmp_path / "r").stdout
    )


def test_no_built_in_snippet_is_folded_and_assembly_is_taken_as_meant():
    arguments = ["*", "--asm", "mov $1,%eax", "--target", "user", *FEW]
    results = tscbench_json("run", *arguments)["results"]
    assert len(results) > 30
    assert not [one["snippet"] for one in results if "folded" in "".join(one["warnings"])]
    assert results[0]["disassembly"] is None

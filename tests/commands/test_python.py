"""Measuring from Python."""

import json
import os
import re
import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

import tscbench
from support.project import ROOT, SNIPPETS, tscbench_json

QUICK = {"target": "user", "ensembles": 16, "samples": 50}
HEADER = "#include <tscbench/snippet.h>\n"


def assert_has(answer, keys):
    """Every key of the JSON is an attribute with the same value, at any depth."""
    if isinstance(keys, dict) and not isinstance(answer, dict):
        answer = {key: getattr(answer, key) for key in keys}
    if isinstance(keys, dict):
        assert answer.keys() == keys.keys()
        for key, value in keys.items():
            assert_has(answer[key], value)
    elif isinstance(keys, list):
        for one, its in zip(answer, keys, strict=True):
            assert_has(one, its)
    else:
        assert answer == keys


def test_a_sweep_in_a_guest(tmp_path, capfd):
    sweep = tscbench.run("stores", target="vm", param=[10, 20, 30], output=tmp_path / "r")
    assert capfd.readouterr() == ("", "")
    each = sweep.sweeps[0].per_unit.value
    assert (sweep.unit, sweep.labels) == (
        "instructions",
        ["stores(10)", "stores(20)", "stores(30)"],
    )
    assert each == round(each) > 0
    assert sweep["stores(30)"].cost.value - sweep[0].cost.value == 20 * each
    assert_has(sweep, tscbench_json("show", tmp_path / "r"))
    with pytest.raises(KeyError, match=r"3 results are named 'stores'; use one of: stores\(10\)"):
        sweep["stores"]


def test_a_verdict_between_two_runs(tmp_path):
    before, after = (
        tscbench.run(asm="nop", repeat=count, target="vm", output=tmp_path / str(count))
        for count in (10, 13)
    )
    verdicts = tscbench.compare(before, after, fail_above=2)
    (pair,) = verdicts
    assert (pair.verdict, pair.before.value, pair.change.value) == ("slower", 10, 3)
    assert (verdicts["asm"], verdicts.gate) == (pair, "failed")
    assert tscbench.compare([before, before], tmp_path / "10")["asm"].verdict == "same"
    files = tmp_path / "10", tmp_path / "13"
    assert_has(tscbench.compare(*files), tscbench_json("compare", *files))


def test_interleaved_variants_with_counters_and_raw_samples(tmp_path):
    found = tscbench.run(
        "chain_add_1", "chain_add_16", "chain_add_17", compare=True, counters="page-faults",
        raw=True, output=tmp_path / "r", **QUICK,
    )  # fmt: skip
    assert [len(one.samples) for one in found] == [800] * 3
    assert [pair.snippet for pair in found.comparisons] == ["chain_add_16", "chain_add_17"]
    assert_has(found, tscbench_json("show", tmp_path / "r"))


def test_a_probe(capfd):
    found = tscbench.probe("vfs_read", "dd if=/dev/zero of=/dev/null count=100", target="vm")
    assert found["vfs_read"].total_samples == 100
    assert capfd.readouterr() == ("", "")


def test_a_calibration(tmp_path):
    found = tscbench.calibrate(target="vm", method="lfence", param="0..9", output=tmp_path / "c")
    assert (found.recommended, found["chain_add_17"].cost.value) == ("lfence", 17)
    assert_has(found, tscbench_json("show", tmp_path / "c"))


def test_neither_the_compiler_nor_a_snippet_is_heard(tmp_path, capfd):
    (tmp_path / "loud.c").write_text(
        f'#warning loud\n#include <stdio.h>\n{HEADER}TSCBENCH(loud) {{ puts("loud"); }}'
    )
    assert tscbench.run(tmp_path / "loud.c", **QUICK)["loud"].total_samples == 800
    assert capfd.readouterr() == ("", "")


def test_it_works_in_a_thread_and_leaves_the_process_as_it_was():
    before = signal.getsignal(signal.SIGINT), os.sched_getaffinity(0)
    with ThreadPoolExecutor() as threads:
        assert threads.submit(tscbench.run, "empty", **QUICK).result()[0].cost.value == 0
    tscbench.run("empty", **QUICK)
    assert (signal.getsignal(signal.SIGINT), os.sched_getaffinity(0)) == before


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: tscbench.run(), "name a snippet"),
        (lambda: tscbench.run("emty"), "the nearest is 'empty'"),
        (lambda: tscbench.run("empty", target="cloud"), "unknown target 'cloud'"),
        (lambda: tscbench.run("empty", counters=["bogus"]), "bogus"),
        (lambda: tscbench.run(SNIPPETS / "faulty.c", **QUICK), "killed by SIGSEGV"),
        (lambda: tscbench.probe("vfs_read", target="user"), "needs the module"),
        (lambda: tscbench.probe("vfs_read", "echo 'x"), "cannot split"),
        (lambda: tscbench.calibrate(cpu=[0, 1]), "one CPU at a time"),
        (lambda: tscbench.compare("nowhere", "nothing"), "nowhere: No such file"),
        (lambda: tscbench.compare([], 5), "before is []"),
    ],
)
def test_every_failure_is_our_error(call, message, capfd):
    with pytest.raises(tscbench.TscbenchError, match=re.escape(message)):
        call()
    assert capfd.readouterr() == ("", "")


def descendants(pid):
    children = subprocess.run(["pgrep", "-P", str(pid)], capture_output=True, text=True).stdout
    return [one for child in children.split() for one in (child, *descendants(child))]


def name_of(pid):
    """Nothing for a process that has ended."""
    listing = subprocess.run(["ps", "-o", "stat=,comm=", "-p", pid], capture_output=True, text=True)
    return "" if listing.stdout.startswith("Z") else listing.stdout


@pytest.mark.parametrize(
    ("target", "body", "awaited"),
    [
        ("user", "", "tscbench-collec"),
        ("vm", "", "qemu-system"),
        # The assembler is a grandchild, and waits for ever on this pipe.
        ("user", 'asm(".include \\"PIPE\\"");', " as\n"),
    ],
    ids=["measuring", "in a guest", "building"],
)
def test_ctrl_c_leaves_no_process(tmp_path, target, body, awaited):
    os.mkfifo(tmp_path / "pipe")
    source = tmp_path / "endless.c"
    source.write_text(f"{HEADER}TSCBENCH(endless) {{ {body} }}".replace("PIPE", f"{tmp_path}/pipe"))
    program = f"""import signal, sys, tscbench
signal.signal(signal.SIGINT, signal.default_int_handler)
try:
    tscbench.run("{source}", target="{target}", ensembles=1000000)
except KeyboardInterrupt:
    print("interrupted", flush=True)
    sys.stdin.read()
"""
    pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
    with subprocess.Popen([sys.executable, "-c", program], text=True, **pipes) as script:
        started = []
        while not any(awaited in name_of(pid) for pid in started):
            assert script.poll() is None
            time.sleep(0.05)
            started = descendants(script.pid)
        script.send_signal(signal.SIGINT)
        assert script.stdout.readline() == "interrupted\n"
        left = [*descendants(script.pid), *filter(name_of, started)]
        assert (left, script.communicate()) == ([], ("", ""))


def test_the_calls_are_typed(tmp_path):
    (tmp_path / "script.py").write_text("""import tscbench
before = tscbench.run("stores", param=[10, 20], target="vm")
low: float | None = before["stores(10)"].cost.low
verdict: str = tscbench.compare(before, "after.jsonl", fail_above="2%")[0].verdict
tscbench.run("stores", sample=5)
tscbench.calibrate().tsc_hertz
""")
    command = [sys.executable, "-m", "mypy", "--strict", "--output=json", tmp_path / "script.py"]
    said = subprocess.run(command, cwd=ROOT, capture_output=True, text=True).stdout
    errors = [one for one in map(json.loads, said.splitlines()) if one["severity"] == "error"]
    assert [error["line"] for error in errors] == [5, 6]

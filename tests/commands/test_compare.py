"""Comparisons and findings through the real module, and of files."""

import re

import pytest

from support import logs, simulation
from support.project import SNIPPETS, records, tscbench, tscbench_json
from tscbench.model.records import Facts

CPUS = "/sys/devices/system/cpu"


def snippets(path, /, **counts):
    bodies = (
        f'TSCBENCH({name}) {{ asm volatile(".rept {count}; nop; .endr"); }}\n'
        for name, count in counts.items()
    )
    path.write_text("#include <tscbench/snippet.h>\n" + "".join(bodies))
    return path


def nops(folder, name, count):
    return snippets(folder / f"{name}.c", path=count)


@pytest.fixture(scope="module")
def counted(tmp_path_factory):
    folder = tmp_path_factory.mktemp("counted")
    for name, count, kernel in (("old", 500, "6.1"), ("new", 501, "6.12")):
        source = nops(folder, name, count)
        tscbench("run", source, SNIPPETS / "periodic.c", "--kernel", kernel, "-o", folder / name)
    return folder


def test_on_vm_one_instruction_trips_the_gate(counted):
    old, new = counted / "old", counted / "new"
    output = tscbench_json("compare", old, new, "--fail-above", "0", code=3)
    path, unchanged = output["comparisons"]
    assert (path["snippet"], path["verdict"]) == ("path", "slower")
    assert path["change"] == {"value": 1, "low": 1, "high": 1}
    assert unchanged["verdict"] == "same"
    assert output["geomean"] == pytest.approx((501 / 500) ** 0.5)
    assert "faster" in tscbench("compare", new, old, "--fail-above", "0").stdout
    tscbench("compare", old, new, "--fail-above", "0.21%")
    tscbench("compare", old, new, "--fail-above", "0.19%", code=3)


def test_real_kernels_differ(counted):
    differences = tscbench_json("compare", counted / "old", counted / "new")["differences"]
    assert [release.split(".")[1] for release in differences["kernel"]] == ["1", "12"]
    assert "CPU" not in differences
    machine = tscbench_json("show", counted / "new")["machine"]
    assert "gcc" in machine["compiler"]
    assert machine["debug options"] is not None


def test_a_snippet_that_is_slow_on_every_60th_call_is_reported_so(counted):
    assert "slow once in 60 calls" in tscbench("show", counted / "new").stdout
    path, sixtieth = tscbench_json("show", counted / "new")["results"]
    (period,) = (finding for finding in sixtieth["findings"] if finding["kind"] == "period")
    assert (period["period"], period["usual"], period["slow"]) == (60, 3, 1004)
    assert period["amortized"] == pytest.approx(3 + 1001 / 60)
    assert sixtieth["usual_cost"] == {"value": 3, "low": 3, "high": 3}
    assert sixtieth["cost"] == sixtieth["mean_cost"]
    assert sixtieth["mean_cost"]["value"] == pytest.approx(3 + 1001 / 60, rel=0.02)
    assert path["usual_cost"] == path["mean_cost"] == path["cost"]
    assert not path["findings"]
    assert "slow calls" not in tscbench("compare", counted / "old", counted / "new").stderr


def test_variants_in_one_run_on_vm(tmp_path):
    sources = [nops(tmp_path, name, count) for name, count in (("c", 10), ("b", 11), ("a", 10))]
    arguments = ["--target", "vm", "--compare", "--fail-above", "0", "-o", tmp_path / "r"]
    output = tscbench_json("run", *sources, *arguments, code=3)
    assert [one["verdict"] for one in output["comparisons"]] == ["slower", "same"]
    assert output["anova"][0]["p"] == 0
    assert tscbench_json("compare", tmp_path / "r")["comparisons"] == output["comparisons"]
    assert "not ok 4 " in tscbench("export", tmp_path / "r", "--format", "ktap").stdout


@pytest.mark.parametrize("target", ["user", "vm"])
def test_the_baseline_is_the_first_snippet_in_the_file(tmp_path, target):
    source = snippets(tmp_path / "three.c", middle=10, after=20, zeroth=5)
    output = tscbench_json("run", source, "--compare", "--target", target, "--ensembles", 2)
    pairs = [(pair["baseline"]["snippet"], pair["snippet"]) for pair in output["comparisons"]]
    assert pairs == [("middle", "after"), ("middle", "zeroth")]


def test_two_files_pair_by_name_and_the_rest_is_listed(tmp_path):
    old = snippets(tmp_path / "old.c", gone=1, kept=10)
    new = snippets(tmp_path / "new.c", added=99, kept=10)
    arguments = ["--compare", "--target", "vm", "--fail-above", "0", "-o", tmp_path / "r"]
    output = tscbench_json("run", old, new, *arguments, code=4)
    ((baseline, name, verdict),) = (
        (pair["baseline"]["module"], pair["snippet"], pair["verdict"])
        for pair in output["comparisons"]
    )
    assert (baseline, name, verdict) == ("tscbench_old", "kept", "same")
    assert [(one["variant"], one["snippet"]) for one in output["unpaired"]] == [
        (0, "gone"),
        (1, "added"),
    ]
    assert len(output["results"]) == 4
    assert "no partner: tscbench_new:added" in tscbench("show", tmp_path / "r").stdout


def test_two_files_with_no_name_in_common_get_no_verdict(tmp_path):
    old, new = snippets(tmp_path / "old.c", a=1, b=2), snippets(tmp_path / "new.c", c=3)
    done = tscbench("run", old, new, "--compare", "--ensembles", 8, "-o", tmp_path / "r")
    assert "no partner: tscbench_old:a, tscbench_old:b" in done.stdout
    output = tscbench_json("show", tmp_path / "r")
    assert (len(output["results"]), len(output["unpaired"]), output["comparisons"]) == (3, 3, [])


def test_variants_take_turns(tmp_path):
    arguments = ["stores", "--param", "1,2", "--compare", "--ensembles", 20, "-o", tmp_path / "r"]
    output = tscbench_json("run", *arguments)
    text = (tmp_path / "r").read_text()
    assert [run["param"] for run in records(text, "run")] == [1, 2, 2, 1] * 4
    assert [result["ensembles"] for result in output["results"]] == [20, 20]
    assert len({e["alignment"] for e in records(text, "ensemble")}) > 12
    assert tscbench_json("show", tmp_path / "r") == output


def test_wrong_use_is_named(tmp_path):
    assert "two snippets" in tscbench("run", "empty", "--compare", code=1).stderr
    assert "add --compare" in tscbench("run", "empty", "--fail-above", "1", code=2).stderr
    assert "'2x'" in tscbench("compare", "a", "b", "--fail-above", "2x", code=2).stderr
    (tmp_path / "log").write_text(logs.PAOLONI)
    assert "BEFORE and AFTER" in tscbench("compare", tmp_path / "log", code=2).stderr
    assert "No such file" in tscbench("compare", tmp_path / "log", "none", code=1).stderr


def test_ticks_are_not_compared_with_instructions(counted, tmp_path):
    (tmp_path / "log").write_text(logs.time_bench())
    assert (
        "different units" in tscbench("compare", counted / "old", tmp_path / "log", code=1).stderr
    )


def test_all_that_differs_between_two_machines_is_listed(tmp_path):
    for name, debug in (("a", {}), ("b", {"KASAN": "y", "LOCKDEP": "y"})):
        made = simulation.recording(lambda alignment, busy: 48)
        machine = made.machine
        machine.kernel, machine.collector_compiler = f"6.{name}", f"gcc-{name}"
        machine.hypervisor = "KVMKVMKVM" if debug else ""
        machine.cpuinfo = {"model name": f"CPU {name}", "microcode": f"0x{name}"}
        files = {
            f"{CPUS}/vulnerabilities/meltdown": "Mitigation: PTI" if debug else "Vulnerable",
            f"{CPUS}/vulnerabilities/mds": "Not affected",
            f"{CPUS}/cpu1/cpufreq/scaling_governor": "powersave" if debug else "performance",
        }
        made.facts = Facts(files, {}, debug)
        simulation.write(made, tmp_path / name)
    text = tscbench("compare", tmp_path / "a", tmp_path / "b").stdout
    assert re.findall(r"^(.*) differs", text, re.M) == [
        "CPU", "microcode", "kernel", "debug options", "governor", "hypervisor", "compiler",
        "mitigation meltdown",
    ]  # fmt: skip
    assert "none -> KASAN, LOCKDEP" in text


def test_one_figure_a_side_proves_nothing_and_several_files_do(tmp_path):
    for side, costs in (("before", (1944, 1950, 1941)), ("after", (2494, 2490, 2501))):
        (tmp_path / side).mkdir()
        for run, cost in enumerate(costs):
            (tmp_path / side / f"{run}.log").write_text(logs.time_bench({"fast_path": cost}))

    def compare(*sides, code):
        output = tscbench_json("compare", *sides, "--fail-above", "2%", code=code, cwd=tmp_path)
        return output["comparisons"][0]

    for sides in (["before/0.log", "after/0.log"], ["before/0.log,./before/0.log", "after"]):
        assert compare(*sides, code=4)["change"]["low"] is None
    found = compare("before", "after/*.log", code=3)
    assert (found["verdict"], found["change"]["value"]) == ("slower", pytest.approx(5.5))
    assert compare("before/0.log,before/1.log,before/2.log", "after", code=3) == found

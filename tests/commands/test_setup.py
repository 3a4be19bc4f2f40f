"""Installing, `make run`, and the examples of the docs that need no root."""

import os
import subprocess
import sys

import pytest

from support import docs
from support.project import ROOT, TSCBENCH


def shell(command, folder, **environment):
    done = subprocess.run(
        ["bash", "-o", "pipefail", "-c", command],
        cwd=folder, env=os.environ | environment, text=True,
        stdout=subprocess.PIPE, stderr=subprocess.STDOUT,
    )  # fmt: skip
    assert done.returncode == 0, f"{command}\n{done.stdout}"
    return done.stdout


def test_pip_install_gives_a_working_command(tmp_path):
    shell(f"{sys.executable} -m venv env && env/bin/pip install -q '{ROOT}'", tmp_path)
    (tmp_path / "mine.c").write_text((ROOT / "kmod/examples/portable.c").read_text())
    where = "env/bin/python -c 'from tscbench.targets import native; print(native.ROOT)'"
    assert shell(where, tmp_path).startswith(str(tmp_path))
    assert "cube" in shell("env/bin/tscbench run mine.c --target user --ensembles 8", tmp_path)
    assert "instructions" in shell("env/bin/tscbench run mine.c --target vm", tmp_path)
    assert "stores" in shell("env/bin/tscbench-collect list", tmp_path)


def test_make_run_does_the_main_job():
    output = shell("make run", ROOT)
    assert "recommended method" in output
    assert "alloc_free(64)" in output
    assert "copy(4096)" in output


@pytest.mark.parametrize("page", docs.pages_with("$"), ids=lambda page: page.name)
def test_the_examples(page, tmp_path):
    for name, text in docs.files(page).items():
        (tmp_path / name).write_text(text)
    path = f"{TSCBENCH.parent}:{os.environ['PATH']}"
    for example in docs.examples(page, "$"):
        example.check(shell(example.command, tmp_path, PATH=path))
    for program in docs.programs(page):
        subprocess.run([sys.executable, "-c", program], cwd=tmp_path, check=True)

"""A small kernel with every check on, built once from Debian's source."""

import hashlib
import os
import re
import shutil
from pathlib import Path

from tscbench.targets import cache, kernels, tools

SOURCE = "linux-source-6.12"
OPTIONS = Path(__file__).with_name("debug.config")
# These folders are most of the tree. They are deleted after the build, as modules need none.
BULK = ["Documentation", "drivers", "fs", "net", "sound"]


def _unpack(folder):
    (folder / "package").mkdir()
    kernels.unpack_packages([SOURCE], folder / "package")
    archive = folder / f"package/usr/src/{SOURCE}.tar.xz"
    tools.run("tar", "-I", "xz -T0", "-xf", archive, "-C", folder, failure=f"cannot open {archive}")
    shutil.rmtree(folder / "package")


def _build(folder):
    tools.announce("building the debug kernel, which takes some minutes")
    _unpack(folder)
    tree = folder / SOURCE

    def make(*targets):
        tools.run("make", "-s", f"-j{os.cpu_count()}", *targets, cwd=tree, failure="make failed")

    make("tinyconfig")
    with (tree / ".config").open("a") as config:
        config.write(OPTIONS.read_text())
    make("olddefconfig")
    wanted = set(re.findall(r"^CONFIG_.*", OPTIONS.read_text(), re.M))
    assert not (lost := wanted - set((tree / ".config").read_text().splitlines())), lost
    make("bzImage", "modules")
    for name in BULK:
        shutil.rmtree(tree / name)


def find():
    recipe = hashlib.sha256(OPTIONS.read_bytes()).hexdigest()[:16]
    return kernels.find(str(cache.entry(f"debug-{recipe}", _build) / SOURCE))
